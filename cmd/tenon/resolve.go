package main

import (
	"context"
	"io"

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
that -f reads. The exit status is 1 unless the plan is complete.`,
		Example: `  tenon resolve storefront
  tenon resolve 'ledger-db@~1.2' --values prod.yaml -o json
  tenon resolve --upgrade-all --kubeconfig ~/.kube/config --catalog main=./catalog
  tenon resolve -f request.yaml --server localhost:50051`,
	}
	var (
		request requestFlags
		target  serviceFlags
	)
	output := outputFlag(cmd, formatText, formatJSON, formatYAML, formatDot, formatInstallPlan)
	request.register(cmd)
	target.register(cmd.Flags())
	cmd.ValidArgsFunction = target.completePackages
	for _, name := range []string{"remove", "prefer", "forbid"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, target.completePackages))
	}

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		req, err := request.build(cmd, args, output.value)
		if err != nil {
			return err
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			resp, err := svc.Resolve(ctx, req)
			if err != nil {
				return err
			}
			switch output.value {
			case formatDot:
				err = render.Dot(cmd.OutOrStdout(), req, resp)
			case formatInstallPlan:
				err = showInstallPlans(ctx, cmd, svc, resp, request.cluster.live.options.Namespace)
			default:
				err = show(cmd.OutOrStdout(), output.value, resp, func(w io.Writer, style render.Style, resp *tenonv1.ResolveResponse) error {
					return render.Plan(w, style, req, resp)
				})
			}
			if err != nil {
				return err
			}
			return unmetIf(resp.Outcome != tenonv1.Outcome_OUTCOME_COMPLETE)
		})
	}
	return cmd
}

func showInstallPlans(ctx context.Context, cmd *cobra.Command, svc service, resp *tenonv1.ResolveResponse, namespace string) error {
	omitted, err := render.InstallPlans(cmd.OutOrStdout(), resp, render.InstallPlanOptions{
		Namespace: namespace,
		Manifests: func(req *tenonv1.GetManifestsRequest, send func(*tenonv1.GetManifestsResponse) error) error {
			return svc.GetManifests(ctx, req, send)
		},
	})
	for _, note := range omitted {
		printMessage(cmd.ErrOrStderr(), note)
	}
	return err
}
