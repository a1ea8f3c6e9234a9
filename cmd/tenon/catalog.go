package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func newCatalogCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "catalog", Short: "Look up catalogs, packages and manifests"}
	cmd.AddCommand(newListCommand(), newPackagesCommand(), newShowCommand(), newGraphCommand(), newManifestsCommand())
	return cmd
}

// lookup gives cmd the flags of every look-up, and runs it with a service.
func lookup(cmd *cobra.Command, run func(ctx context.Context, svc service, format string, args []string) error) *serviceFlags {
	output := outputFlag(cmd, formatText, formatJSON, formatYAML)
	target := &serviceFlags{}
	target.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return target.with(cmd, func(ctx context.Context, svc service) error { return run(ctx, svc, output.value, args) })
	}
	return target
}

func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

func fromFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("from", "", "look in this `CATALOG` (default: the first that has the package)")
}

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the catalogs, best first", Args: arguments(0, 0)}
	lookup(cmd, func(ctx context.Context, svc service, format string, _ []string) error {
		resp, err := svc.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{})
		if err != nil {
			return err
		}
		return show(cmd.OutOrStdout(), format, resp, render.Catalogs)
	})
	return cmd
}

func newPackagesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "packages [CATALOG]", Short: "List the packages of one catalog, or of all", Args: arguments(0, 1)}
	cmd.ValidArgsFunction = lookup(cmd, func(ctx context.Context, svc service, format string, args []string) error {
		resp, err := svc.ListPackages(ctx, &tenonv1.ListPackagesRequest{Catalog: optional(args, 0)})
		if err != nil {
			return err
		}
		return show(cmd.OutOrStdout(), format, resp, render.Packages)
	}).completeCatalogs
	return cmd
}

func newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show PACKAGE [BUNDLE]",
		Short: "Show a package's channels, and what a bundle provides and needs",
		Args:  arguments(1, 2),
	}
	from := fromFlag(cmd)
	cmd.ValidArgsFunction = lookup(cmd, func(ctx context.Context, svc service, format string, args []string) error {
		resp, err := svc.GetPackage(ctx, &tenonv1.GetPackageRequest{Catalog: *from, Package: args[0], Bundle: optional(args, 1)})
		if err != nil {
			return err
		}
		return show(cmd.OutOrStdout(), format, resp, render.Package)
	}).completeBundles
	return cmd
}

func newManifestsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "manifests PACKAGE [BUNDLE]",
		Short: "Print a bundle's manifests",
		Long: `Print a bundle's manifests as a YAML stream, CRDs first. The default bundle is the
head of the default channel. With -o json, each line is one GetManifestsResponse.`,
		Args: arguments(1, 2),
	}
	from := fromFlag(cmd)
	digest := cmd.Flags().String("digest", "", "fail unless the catalog still has this `DIGEST`, as a plan names it")
	cmd.ValidArgsFunction = lookup(cmd, func(ctx context.Context, svc service, format string, args []string) error {
		req := &tenonv1.GetManifestsRequest{Catalog: *from, Digest: *digest, Package: args[0], Bundle: optional(args, 1)}
		if req.Bundle == "" {
			resp, err := svc.GetPackage(ctx, &tenonv1.GetPackageRequest{Catalog: req.Catalog, Package: req.Package})
			if err != nil {
				return err
			}
			req.Bundle = resp.Package.GetHeadBundle()
		}
		return svc.GetManifests(ctx, req, func(m *tenonv1.GetManifestsResponse) error {
			if format == formatJSON {
				return render.JSONLine(cmd.OutOrStdout(), m)
			}
			return render.Document(cmd.OutOrStdout(), []byte(m.Json))
		})
	}).completeBundles
	return cmd
}
