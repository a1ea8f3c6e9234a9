package main

import (
	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
)

func newClusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cluster",
		Short: "Print a cluster's version, APIs and installed packages",
		Long: `Print a request's cluster block, read from a live cluster or from its saved
objects: its versions, the APIs that it serves, and what is installed and asked for.
Its text is YAML, and --cluster takes the output in any format.`,
		Example: "  tenon cluster --context prod --namespace operators > prod.yaml",
		Args:    arguments(0, 0),
	}
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	var live scopeFlags
	live.register(cmd.Flags())
	cmd.Flags().DurationVar(&live.options.Timeout, "timeout", 0, "give up on the cluster after this long (default 30s)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		scope, err := live.read(cmd, &inputs{stdin: cmd.InOrStdin()})
		if err != nil {
			return err
		}
		printWarnings(cmd, scope.Warnings)
		if scope.NoNamespace {
			printMessage(cmd.ErrOrStderr(), "warning: "+noNamespace(scope.Namespace).Error())
		}
		if output.value == formatJSON {
			return render.JSON(cmd.OutOrStdout(), scope.Cluster)
		}
		return render.YAML(cmd.OutOrStdout(), scope.Cluster)
	}
	return cmd
}
