package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [CATALOG...]",
		Short: "Check that every bundle of a catalog can be installed",
		Long: `Ask of every bundle whether it can be installed by name, and look for faults such
as stranded bundles and broken channels. Without arguments, all catalogs are checked.

The exit status is 1 if a bundle that is not in the baseline cannot be installed.`,
		Example: `  tenon check --catalog main=./catalog -o json > baseline.json
  tenon check --catalog main=./catalog --baseline baseline.json`,
	}
	var (
		facts  clusterFlags
		target serviceFlags
	)
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	baseline := cmd.Flags().String("baseline", "", "pass what already failed in this `FILE`, an earlier check's JSON or YAML")
	facts.register(cmd.Flags())
	target.register(cmd.Flags())
	cmd.ValidArgsFunction = target.completeCatalogs

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		req, in := &tenonv1.CheckCatalogRequest{Catalogs: args}, &inputs{stdin: cmd.InOrStdin()}
		if req.Cluster, err = facts.read(cmd, in, "namespace"); err != nil {
			return err
		}
		if *baseline != "" {
			if req.Baseline, err = readBaseline(in, *baseline); err != nil {
				return err
			}
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			ctx, done := showProgress(ctx, cmd.ErrOrStderr(), "checking bundles")
			resp, err := svc.CheckCatalog(ctx, req)
			done()
			if err != nil {
				return err
			}
			if err := show(cmd.OutOrStdout(), output.value, resp, render.Check); err != nil {
				return err
			}
			return unmetIf(slices.ContainsFunc(resp.Uninstallable, func(b *tenonv1.UninstallableBundle) bool {
				return b.Novelty == tenonv1.Novelty_NOVELTY_NEW
			}))
		})
	}
	return cmd
}

// readBaseline reads an earlier check's result, which a later release may have written.
func readBaseline(in *inputs, path string) ([]*tenonv1.UninstallableBundle, error) {
	data, err := in.read(path)
	if err != nil {
		return nil, err
	}
	earlier := &tenonv1.CheckCatalogResponse{}
	if err := decode.Message(inputName(path), data, earlier); err != nil {
		// Every check counts its bundles; without that, this is some other file.
		if decode.MessageLenient(inputName(path), data, earlier) != nil || earlier.BundleCount == 0 {
			return nil, err
		}
	}
	return earlier.Uninstallable, nil
}
