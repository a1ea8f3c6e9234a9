package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var plan *tenonv1.ResolveResponse
	err = s.inSlot(ctx, s.solveTimeout, s.metrics.resolve, func(ctx context.Context) (err error) {
		plan, err = s.resolve(now.resolver, ctx, req)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, searched := range plan.GetCatalogs() {
		if message, stale := now.stale[searched.GetName()]; stale {
			plan.Warnings = append(plan.Warnings, &tenonv1.Warning{Reason: tenonv1.ReasonCatalogStale, Message: message})
		}
	}
	s.metrics.countPlan(plan)
	return plan, nil
}
