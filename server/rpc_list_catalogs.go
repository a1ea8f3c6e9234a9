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
	list, err := now.resolver.ListCatalogs(ctx, req)
	for _, summary := range list.GetCatalogs() {
		summary.StaleMessage = now.stale[summary.GetName()]
	}
	return list, err
}
