package main

import (
	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
)

func newClusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster",
		Short: "Print a live cluster's version, APIs and installed operators",
		Long: `Print a request's cluster block, read from a live cluster: its versions, the APIs
that it serves, and what OLM has installed. Its text is YAML, and --cluster takes
the output in any format.`,
		Example: "  tenon cluster --context prod --namespace operators > prod.yaml",
		Args:    arguments(0, 0),
	}
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	var live liveFlags
	live.register(cmd.Flags())
	cmd.Flags().DurationVar(&live.options.Timeout, "timeout", 0, "give up on the cluster after this long (default 30s)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		facts, err := live.read(cmd)
		if err != nil {
			return err
		}
		if output.value == formatJSON {
			return render.JSON(cmd.OutOrStdout(), facts)
		}
		return render.YAML(cmd.OutOrStdout(), facts)
	}
	return cmd
}
