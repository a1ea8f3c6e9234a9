package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// noteIdleInstalls names the installs that confine nothing, as a misspelt one does.
func noteIdleInstalls(w io.Writer, req *tenonv1.ResolveRequest) {
	names := installedNames(req)
	for _, install := range req.Installs {
		if !slices.Contains(names, install.Package) {
			printMessage(w, fmt.Sprintf("warning: %q is not installed, so it is left out%s", install.Package, nearestHint(install.Package, names)))
		}
	}
}

// noteIdleVia names the channels of --via that no installed package has. The resolver
// passes over them, since a policy is for many packages.
func (r *requestFlags) noteIdleVia(ctx context.Context, w io.Writer, svc service, req *tenonv1.ResolveRequest) error {
	if len(r.via) == 0 {
		return nil
	}
	listed, err := svc.ListPackages(ctx, &tenonv1.ListPackagesRequest{})
	if err != nil {
		return err
	}
	var channels []string
	installed := installedNames(req)
	for _, p := range listed.Packages {
		if slices.Contains(installed, p.Name) {
			channels = append(channels, p.Channels...)
		}
	}
	for _, name := range r.via {
		if name != "*" && !slices.Contains(channels, name) {
			printMessage(w, fmt.Sprintf("warning: --via: no installed package has a channel %q%s", name, nearestHint(name, channels)))
		}
	}
	return nil
}

func installedNames(req *tenonv1.ResolveRequest) (names []string) {
	for _, installed := range req.GetCluster().GetInstalled() {
		names = append(names, installed.Package)
	}
	return names
}

// nearestHint ends a message with the name that was probably meant, if there is one.
func nearestHint(typed string, names []string) string {
	if near := text.Nearest(typed, slices.Values(names)); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}
