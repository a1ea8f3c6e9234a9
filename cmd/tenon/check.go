package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [CATALOG...]",
		Short: "Check that every bundle of a catalog can be installed",
		Long: `Ask of every bundle whether it can be installed by name, and look for faults such
as stranded bundles and broken channels. Without arguments, all catalogs are checked.

The exit status is 1 if a bundle cannot be installed, an upgrade is lost, or there
is a finding that --fail-on names. What is in the baseline does not count.`,
		Example: `  tenon check --catalog main=./catalog -o json > baseline.json
  tenon check --catalog main=./catalog --baseline baseline.json --fail-on all
  tenon check --catalog main=./catalog --against oci://registry.example.com/catalog:latest`,
	}
	var (
		facts  clusterFlags
		target serviceFlags
	)
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	baseline := cmd.Flags().String("baseline", "", "pass what already failed in this `FILE`, an earlier check's JSON or YAML")
	against := cmd.Flags().String("against", "", "fail if an upgrade is lost since this published catalog: a `REF` as in --catalog, or a catalog's name")
	failOn := cmd.Flags().StringSlice("fail-on", nil, "also fail on findings with this `REASON`, or on all (repeatable)")
	alsoSearch := cmd.Flags().StringSlice("also-search", nil, "search this `CATALOG` for dependencies, and do not check it (repeatable)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(append([]string{allFindings}, findingReasons...), cobra.ShellCompDirectiveNoFileComp)))
	facts.register(cmd.Flags())
	target.register(cmd.Flags())
	cmd.ValidArgsFunction = target.completeCatalogs

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		req, in := &tenonv1.CheckCatalogRequest{Catalogs: args, AlsoSearch: *alsoSearch}, &inputs{stdin: cmd.InOrStdin()}
		if err := refuseEmpty(cmd.Flags(), "against"); err != nil {
			return err
		}
		fails, err := failingFindings(*failOn)
		if err != nil {
			return err
		}
		if req.Against, err = publishedCatalog(cmd, &target, *against); err != nil {
			return err
		}
		if req.Cluster, err = facts.read(cmd, in, "namespace", "catalog-source"); err != nil {
			return err
		}
		req.Cluster = facts.withVersions(req.Cluster)
		facts.warn(cmd)
		if *baseline != "" {
			earlier, err := readBaseline(in, *baseline)
			if err != nil {
				return err
			}
			req.Baseline, req.BaselineFindings = earlier.Uninstallable, earlier.Findings
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			ctx, done := showProgress(ctx, cmd.ErrOrStderr(), "checking bundles")
			resp, err := svc.CheckCatalog(ctx, req)
			done()
			if err != nil {
				return err
			}
			isNew := func(b *tenonv1.UninstallableBundle) bool { return b.Novelty == tenonv1.Novelty_NOVELTY_NEW }
			err = show(cmd.OutOrStdout(), output.value, resp, func(p *render.Page, resp *tenonv1.CheckCatalogResponse) { render.Check(p, resp, fails) })
			return cmp.Or(err, unmetIf(slices.ContainsFunc(resp.Findings, fails) || slices.ContainsFunc(resp.Uninstallable, isNew)))
		})
	}
	return cmd
}
