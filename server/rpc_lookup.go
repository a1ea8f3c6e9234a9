package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *snapshot) ListCatalogs(ctx context.Context, req *tenonv1.ListCatalogsRequest) (*tenonv1.ListCatalogsResponse, error) {
	list, err := s.Resolver.ListCatalogs(ctx, req)
	for _, summary := range list.GetCatalogs() {
		summary.StaleMessage = s.stale[summary.GetName()]
	}
	return list, err
}

func (s *snapshot) GetManifests(req *tenonv1.GetManifestsRequest, stream tenonv1.ResolverService_GetManifestsServer) error {
	return s.Resolver.GetManifests(stream.Context(), req, stream.Send)
}

func (s *service) GetManifests(req *tenonv1.GetManifestsRequest, stream tenonv1.ResolverService_GetManifestsServer) error {
	now, err := s.catalogs.snapshot(stream.Context())
	if err != nil {
		return err
	}
	return now.GetManifests(req, stream)
}
