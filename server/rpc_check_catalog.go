package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var result *tenonv1.CheckCatalogResponse
	limit := max(checkTimeoutFactor*s.solveTimeout, s.solveTimeout) // the product may overflow
	err = s.inSlot(ctx, limit, s.metrics.check, func(ctx context.Context) (err error) {
		result, err = now.resolver.CheckCatalog(ctx, req)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, checked := range result.GetCatalogs() {
		if message, stale := now.stale[checked.GetName()]; stale {
			result.Findings = append(result.Findings, &tenonv1.Finding{Reason: tenonv1.ReasonCatalogStale, Catalog: checked.GetName(), Message: message})
		}
	}
	return result, nil
}
