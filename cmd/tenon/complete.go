package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// completionTime bounds the wait of a shell that asks for names.
const completionTime = 5 * time.Second

func (s *serviceFlags) completePackages(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return s.complete(cmd, typed, func(ctx context.Context, svc service) ([]string, error) {
		resp, err := svc.ListPackages(ctx, &tenonv1.ListPackagesRequest{})
		return names(resp.GetPackages()), err
	})
}

func (s *serviceFlags) completeCatalogs(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return s.complete(cmd, typed, func(ctx context.Context, svc service) ([]string, error) {
		resp, err := svc.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{})
		return names(resp.GetCatalogs()), err
	})
}

// completeBundles completes PACKAGE [BUNDLE].
func (s *serviceFlags) completeBundles(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return s.completePackages(cmd, args, typed)
	}
	return s.complete(cmd, typed, func(ctx context.Context, svc service) ([]string, error) {
		resp, err := svc.GetPackage(ctx, &tenonv1.GetPackageRequest{Package: args[0]})
		return names(resp.GetBundles()), err
	})
}

func (s *serviceFlags) complete(cmd *cobra.Command, typed string, list func(context.Context, service) ([]string, error)) ([]cobra.Completion, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
	defer cancel()
	cmd.SetContext(ctx)
	// To complete, cobra parses the flags twice and runs no hook.
	s.catalogs.refs = withoutRepeats(s.catalogs.refs)
	var found []string
	err := readEnvironment(cmd.Flags())
	if err == nil {
		err = s.with(cmd, func(ctx context.Context, svc service) (err error) {
			found, err = list(ctx, svc)
			return err
		})
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	found = slices.DeleteFunc(found, func(name string) bool { return !strings.HasPrefix(name, typed) || render.Line(name) != name })
	return withoutRepeats(found), cobra.ShellCompDirectiveNoFileComp
}

func withoutRepeats(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

func names[T interface{ GetName() string }](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.GetName()
	}
	return all
}
