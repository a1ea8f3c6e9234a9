package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newResolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resolve [PACKAGE[@RANGE]...]",
		Short: "Plan one cluster's installs, upgrades and removals",
		Long: `Plan one cluster's installs, upgrades and removals. Nothing is applied.

A package that is installed is upgraded. Arguments and flags add to the request
that -f reads. The exit status is 1 unless the plan is complete.

To apply a plan, use -o subscriptions with OLM v0, or -o clusterextensions with
OLM v1. -o installplan is for reading: OLM cannot execute it.`,
		Example: `  tenon resolve storefront
  tenon resolve 'ledger-db@~1.2' --values prod.yaml -o json
  tenon resolve --upgrade-all --kubeconfig ~/.kube/config --catalog main=./catalog
  tenon resolve storefront --live --namespace shop -o subscriptions
  tenon resolve -f request.yaml --server localhost:50051`,
	}
	var (
		request requestFlags
		target  serviceFlags
		objects olmFlags
	)
	output := outputFlag(cmd, formatText, formatJSON, formatYAML, formatDot, formatSubscriptions, formatClusterExtensions, formatInstallPlan)
	objects.register(cmd.Flags())
	request.register(cmd)
	target.register(cmd.Flags())
	cmd.ValidArgsFunction = target.completePackages
	for _, name := range []string{"remove", "prefer", "forbid"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, target.completePackages))
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := objects.check(cmd.Flags(), output.value); err != nil {
			return err
		}
		req, err := request.build(cmd, args, output.value)
		if err != nil {
			return err
		}
		req.Policy.Installer = cmp.Or(olmFormats[output.value].installer, req.Policy.Installer)
		return target.with(cmd, func(ctx context.Context, svc service) error {
			by := target.deadline()
			resp, err := svc.Resolve(ctx, req)
			if err != nil {
				return err
			}
			if err := request.noteIdleVia(ctx, cmd.ErrOrStderr(), svc, req); err != nil {
				return err
			}
			if output.value != formatText { // no other shows them to people
				request.cluster.warn(cmd)
			}
			unmet := unmetIf(resp.Outcome != tenonv1.Outcome_OUTCOME_COMPLETE)
			if isOLMFormat(output.value) { // these put the plan's warnings on standard error
				return cmp.Or(objects.show(ctx, cmd, svc, output.value, &request.cluster, req, resp), unmet)
			}
			resp.Warnings = slices.Concat(request.cluster.scope.Warnings, resp.Warnings)
			if output.value == formatDot {
				return cmp.Or(render.Dot(cmd.OutOrStdout(), req, resp), unmet)
			}
			err = showBy(ctx, by, cmd.OutOrStdout(), output.value, resp, func(p *render.Page, resp *tenonv1.ResolveResponse) { render.Plan(p, req, resp) })
			return cmp.Or(err, unmet)
		})
	}
	return cmd
}
