package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) ListCatalogs(ctx context.Context, req *tenonv1.ListCatalogsRequest) (*tenonv1.ListCatalogsResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return now.list(ctx, req)
}

func (s *snapshot) list(ctx context.Context, req *tenonv1.ListCatalogsRequest) (*tenonv1.ListCatalogsResponse, error) {
	list, err := s.resolver.ListCatalogs(ctx, req)
	for _, summary := range list.GetCatalogs() {
		summary.StaleMessage = s.stale[summary.GetName()]
	}
	return list, err
}

func (s *service) ListPackages(ctx context.Context, req *tenonv1.ListPackagesRequest) (*tenonv1.ListPackagesResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return now.resolver.ListPackages(ctx, req)
}

func (s *service) GetPackage(ctx context.Context, req *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return now.resolver.GetPackage(ctx, req)
}

func (s *service) GetManifests(req *tenonv1.GetManifestsRequest, stream tenonv1.ResolverService_GetManifestsServer) error {
	now, err := s.catalogs.snapshot(stream.Context())
	if err != nil {
		return err
	}
	return now.resolver.GetManifests(stream.Context(), req, stream.Send)
}
