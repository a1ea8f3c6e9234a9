package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newGraphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph PACKAGE",
		Short: "Draw a package's bundles, channels and edges for Graphviz",
		Long: `Draw a package's bundles, channels and edges for Graphviz, and mark its dead ends.
Given a cluster that has the package, also mark the installed bundle and the route
that an upgrade through any channel would take.`,
		Example: `  tenon catalog graph ledger-db | dot -Tsvg > ledger-db.svg
  tenon catalog graph ledger-db --cluster cluster.yaml --channel stable`,
		Args: arguments(1, 1),
	}
	var (
		facts  clusterFlags
		target serviceFlags
	)
	from := fromFlag(cmd)
	channel := cmd.Flags().String("channel", "", "mark the route to the head of this `CHANNEL`")
	facts.register(cmd.Flags())
	target.register(cmd.Flags())
	cmd.ValidArgsFunction = target.completePackages

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cluster, err := facts.read(cmd, &inputs{stdin: cmd.InOrStdin()}, "namespace", "catalog-source")
		if err != nil {
			return err
		}
		if cluster == nil {
			if err := needs(cmd.Flags(), "a cluster: add --cluster, --objects, --live or --kubeconfig", "channel", "kubernetes-version", "openshift-version"); err != nil {
				return err
			}
		} else {
			cluster = facts.withVersions(cluster)
			facts.warn(cmd)
		}
		return target.with(cmd, func(ctx context.Context, svc service) error {
			install := &tenonv1.Install{Package: args[0], Catalog: *from, Channel: *channel, Via: []string{"*"}}
			route, err := routeOf(ctx, cmd, svc, cluster, install)
			if err != nil {
				return err
			}
			p, err := svc.GetPackage(ctx, &tenonv1.GetPackageRequest{Package: args[0], Catalog: cmp.Or(*from, route.Catalog), WithUpgrades: true})
			if err != nil {
				return err
			}
			return render.Graph(cmd.OutOrStdout(), p, route)
		})
	}
	return cmd
}

// routeOf plans an upgrade of a package, if there is a cluster and it has the package.
func routeOf(ctx context.Context, cmd *cobra.Command, svc service, cluster *tenonv1.Cluster, install *tenonv1.Install) (route render.Route, _ error) {
	at := slices.IndexFunc(cluster.GetInstalled(), func(p *tenonv1.InstalledPackage) bool { return p.Package == install.Package })
	if at < 0 {
		if cluster != nil {
			printMessage(cmd.ErrOrStderr(), text.Printable(install.Package)+" is not installed on that cluster, so no route is marked")
		}
		return route, nil
	}
	resp, err := svc.Resolve(ctx, &tenonv1.ResolveRequest{Cluster: cluster, Installs: []*tenonv1.Install{install}, Explain: tenonv1.Explain_EXPLAIN_NONE})
	if err != nil {
		return route, err
	}
	for _, step := range resp.Steps {
		if step.Package == install.Package && step.Action == tenonv1.Action_ACTION_UPGRADE {
			route.Steps = append(route.Steps, step)
		}
	}
	for _, p := range resp.Packages {
		if p.Package != install.Package {
			continue
		}
		route.Installed, route.Version = p.Bundle, cluster.Installed[at].Version
		if slices.ContainsFunc(resp.Catalogs, func(c *tenonv1.CatalogRef) bool { return c.Name == p.Catalog }) {
			route.Catalog = p.Catalog
		}
		if p.Reason != "" {
			printMessage(cmd.ErrOrStderr(), fmt.Sprintf("the route of %s ends short (%s); 'tenon resolve --any-channel' explains why", text.Printable(p.Package), p.Reason))
		}
	}
	if len(route.Steps) > 0 {
		route.Installed = route.Steps[0].Replaces
	}
	return route, nil
}
