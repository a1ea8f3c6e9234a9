package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// errCatalogChanged means that the server no longer has what a plan was made from.
var errCatalogChanged = errors.New("the catalog has changed since the plan")

// fetchFacts returns what to send as installed once a step is done. With its own
// properties and constraints, the bundle still counts after it leaves the catalog.
func (in *installer) fetchFacts(ctx context.Context, step *tenonv1.Step, digest string) (*tenonv1.InstalledPackage, error) {
	found, err := in.tenon.GetPackage(ctx, &tenonv1.GetPackageRequest{Catalog: step.Catalog, Package: step.Package, Bundle: step.Bundle})
	switch {
	case status.Code(err) == codes.NotFound || err == nil && found.Digest != digest:
		return nil, errCatalogChanged
	case err != nil:
		return nil, err
	case len(found.Bundles) != 1:
		return nil, fmt.Errorf("the server has %d bundles of that name", len(found.Bundles))
	}
	return cluster.Apply(nil, nil, step, found.Bundles[0]).Installed[0], nil
}

// fetchManifests returns a step's manifests in order, without those that it skips,
// and with the RBAC that its CSV needs.
func (in *installer) fetchManifests(ctx context.Context, step *tenonv1.Step, digest string) ([]manifest, error) {
	if step.Action == tenonv1.Action_ACTION_REMOVE {
		return nil, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := in.tenon.GetManifests(ctx, &tenonv1.GetManifestsRequest{Catalog: step.Catalog, Digest: digest, Package: step.Package, Bundle: step.Bundle})
	if err != nil {
		return nil, err
	}
	var manifests []manifest
	for i := 0; ; i++ { // they come in the order of the step's resources
		got, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF) && i == len(step.Resources):
			return withPermissions(manifests, in.namespace)
		case status.Code(err) == codes.FailedPrecondition:
			return nil, fmt.Errorf("%w: %w", errCatalogChanged, err)
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case err != nil || i == len(step.Resources) || got.Api != step.Resources[i].Api || got.Name != step.Resources[i].Name:
			return nil, errors.New("the bundle's manifests are not the step's resources")
		case step.Resources[i].Status == tenonv1.ResourceStatus_RESOURCE_STATUS_SKIPPED:
			slog.Info("skipping", "api", got.Api, "name", got.Name, "cause", step.Resources[i].Message)
			continue
		}
		m, err := parseManifest(got)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", got.Api, got.Name, err)
		}
		manifests = append(manifests, m)
	}
}
