package server

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/readonly"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *snapshot) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	plan, err := s.resolve(s.Resolver, readonly.Promise(ctx), req)
	s.warnOfStale(plan)
	return plan, err
}

func (s *snapshot) PlanClusterUpgrade(ctx context.Context, req *tenonv1.PlanClusterUpgradeRequest) (*tenonv1.PlanClusterUpgradeResponse, error) {
	trip, err := s.Resolver.PlanClusterUpgrade(readonly.Promise(ctx), req)
	for _, leg := range trip.GetLegs() {
		s.warnOfStale(leg.GetPlan())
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

func (s *snapshot) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	result, err := s.Resolver.CheckCatalog(ctx, req)
	for _, checked := range result.GetCatalogs() {
		if message, stale := s.stale[checked.GetName()]; stale {
			result.Findings = append(result.Findings, &tenonv1.Finding{Reason: tenonv1.ReasonCatalogStale, Catalog: checked.GetName(), Message: message, Novelty: tenonv1.Novelty_NOVELTY_NEW})
		}
	}
	return result, err
}
