package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) GetPackage(ctx context.Context, req *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return now.resolver.GetPackage(ctx, req)
}
