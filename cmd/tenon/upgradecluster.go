package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newUpgradeClusterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade-cluster [PACKAGE@RANGE...]",
		Short: "Say which packages must move before a cluster is upgraded",
		Long: `Say which packages must move, how far, and before which of a cluster's own upgrades.
Nothing is applied.

--to makes a stop of each minor version: of OpenShift if the cluster is one, and
else of Kubernetes. In a --catalog reference, {version} stands for each of them in
turn. An argument keeps an installed package within a range. The exit status is 1
unless the last stop is reached.`,
		Example: `  tenon upgrade-cluster --cluster docs/examples/openshift.yaml --to 4.18
  tenon upgrade-cluster --live -n operators --to 4.18 --catalog 'main=./catalogs/v{version}'
  tenon upgrade-cluster -f stops.yaml --server localhost:50051`,
	}
	var (
		trip   tripFlags
		target serviceFlags
	)
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	trip.register(cmd)
	target.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		req, err := trip.build(cmd, args)
		if err != nil {
			return err
		}
		if target.catalogs.refs, err = expandVersions(target.catalogs.refs, req); err != nil {
			return err
		}
		trip.cluster.warn(cmd)
		noteIdleInstalls(cmd.ErrOrStderr(), req.Request)
		return target.with(cmd, func(ctx context.Context, svc service) error {
			by := target.deadline()
			resp, err := svc.PlanClusterUpgrade(ctx, req)
			if err != nil {
				return err
			}
			err = showBy(ctx, by, cmd.OutOrStdout(), output.value, resp, func(p *render.Page, resp *tenonv1.PlanClusterUpgradeResponse) {
				render.ClusterUpgrade(p, req, resp)
			})
			return cmp.Or(err, unmetIf(resp.Outcome != tenonv1.Outcome_OUTCOME_COMPLETE))
		})
	}
	return cmd
}

// tripFlags make a PlanClusterUpgradeRequest, or add to the one in a file.
type tripFlags struct {
	requestFlags // only some of them are registered
	to           string
}

func (t *tripFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&t.file, "file", "f", "", "read the request and its stops from a JSON or YAML `FILE`, or - for standard input")
	flags.StringVar(&t.to, "to", "", "the `VERSION` to end on")
	flags.StringSliceVar(&t.removes, "remove", nil, "remove this `PACKAGE` in the first leg (repeatable)")
	t.registerInstaller(cmd)
	t.cluster.register(flags)
}

func (t *tripFlags) build(cmd *cobra.Command, args []string) (*tenonv1.PlanClusterUpgradeRequest, error) {
	in, req := &inputs{stdin: cmd.InOrStdin()}, new(tenonv1.PlanClusterUpgradeRequest)
	if t.file != "" {
		if err := in.decode(t.file, req); err != nil {
			return nil, err
		}
	}
	facts, err := t.cluster.read(cmd, in, "namespace", "catalog-source")
	if err != nil {
		return nil, err
	}
	today := cmp.Or(req.Request, new(tenonv1.ResolveRequest))
	req.Request, today.Cluster, today.Removes = today, overlay(today.Cluster, facts), append(today.Removes, t.removes...)
	if today.Cluster == nil {
		return nil, errors.New("name the cluster with --cluster, --objects, --live or --kubeconfig, or give a request with -f")
	}
	if err := cmp.Or(t.addInstalls(today, args, nil), t.addPolicy(today, false), t.cluster.complete(today, true)); err != nil {
		return nil, err
	}
	switch {
	case t.to == "" && len(req.Stops) == 0:
		return nil, errors.New("say where to go with --to VERSION, or list the stops in the file of -f")
	case t.to != "" && len(req.Stops) > 0:
		return nil, errors.New("give either --to or the stops in the file")
	case t.to != "":
		if req.Stops, err = stopsTo(today.Cluster, t.to); err != nil {
			return nil, err
		}
	}
	return req, checkSize("the request", req)
}
