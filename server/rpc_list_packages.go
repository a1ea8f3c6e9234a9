package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) ListPackages(ctx context.Context, req *tenonv1.ListPackagesRequest) (*tenonv1.ListPackagesResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return now.resolver.ListPackages(ctx, req)
}
