package server

import (
	"context"
	"runtime"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/batch"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := inSlot(ctx, s, "Resolve", s.opts.SolveTimeout, func(ctx context.Context) (*tenonv1.ResolveResponse, error) {
		return s.resolve(now.resolver, ctx, req)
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

// ResolveBatch treats each item as a call of Resolve: it sees the catalogs of
// its own moment, and holds a slot only while it is solved.
func (s *service) ResolveBatch(stream tenonv1.ResolverService_ResolveBatchServer) error {
	defer s.openBatches.Add(-1)
	if s.openBatches.Add(1) > maxOpenBatches {
		return status.Errorf(codes.ResourceExhausted, "the server is busy: %d batches are open", maxOpenBatches)
	}
	// Fail the whole call, which a client can retry elsewhere, and not each item.
	if _, err := s.catalogs.snapshot(stream.Context()); err != nil {
		return err
	}
	workers := min(runtime.GOMAXPROCS(0), s.opts.MaxSolves)
	return batch.Run(stream.Context(), workers, s.resolveItem, stream.Recv, func(answer *tenonv1.ResolveBatchResponse) error {
		s.metrics.batchItems.WithLabelValues(codes.Code(answer.GetError().GetCode()).String()).Inc()
		return stream.Send(answer)
	})
}

// resolveItem runs in a batch's worker, where no interceptor would see a panic.
func (s *service) resolveItem(ctx context.Context, req *tenonv1.ResolveRequest) (_ *tenonv1.ResolveResponse, err error) {
	defer s.recoverPanic(ctx, &call{method: tenonv1.ResolverService_ResolveBatch_FullMethodName}, &err)
	return s.Resolve(ctx, req)
}

func (s *service) Solve(ctx context.Context, req *tenonv1.SolveRequest) (*tenonv1.SolveResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return inSlot(ctx, s, "Solve", s.opts.SolveTimeout, func(ctx context.Context) (*tenonv1.SolveResponse, error) {
		return now.resolver.Solve(ctx, req)
	})
}

func (s *service) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	limit := max(checkTimeoutFactor*s.opts.SolveTimeout, s.opts.SolveTimeout) // the product may overflow
	result, err := inSlot(ctx, s, "CheckCatalog", limit, func(ctx context.Context) (*tenonv1.CheckCatalogResponse, error) {
		return now.resolver.CheckCatalog(ctx, req)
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
