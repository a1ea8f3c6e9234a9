package server

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/readonly"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := s.resolve(now.resolver, readonly.Promise(ctx), req)
	if err != nil {
		return nil, err
	}
	now.warnOfStale(plan)
	return plan, nil
}

func (s *service) PlanClusterUpgrade(ctx context.Context, req *tenonv1.PlanClusterUpgradeRequest) (*tenonv1.PlanClusterUpgradeResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	trip, err := now.resolver.PlanClusterUpgrade(readonly.Promise(ctx), req)
	for _, leg := range trip.GetLegs() {
		now.warnOfStale(leg.GetPlan())
	}
	return trip, err
}

func (s *snapshot) warnOfStale(plan *tenonv1.ResolveResponse) {
	for _, searched := range plan.GetCatalogs() {
		if message, stale := s.stale[searched.GetName()]; stale {
			plan.Warnings = append(plan.Warnings, &tenonv1.Warning{Reason: tenonv1.ReasonCatalogStale, Message: message})
		}
	}
}

func (s *service) Solve(ctx context.Context, req *tenonv1.SolveRequest) (*tenonv1.SolveResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return now.resolver.Solve(ctx, req)
}

func (s *service) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	result, err := now.resolver.CheckCatalog(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, checked := range result.GetCatalogs() {
		if message, stale := now.stale[checked.GetName()]; stale {
			result.Findings = append(result.Findings, &tenonv1.Finding{Reason: tenonv1.ReasonCatalogStale, Catalog: checked.GetName(), Message: message, Novelty: tenonv1.Novelty_NOVELTY_NEW})
		}
	}
	return result, nil
}
