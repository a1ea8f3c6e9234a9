package server

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (s *service) Solve(ctx context.Context, req *tenonv1.SolveRequest) (solution *tenonv1.SolveResponse, err error) {
	now, err := s.catalogs.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	err = s.inSlot(ctx, s.solveTimeout, s.metrics.solve, func(ctx context.Context) (err error) {
		solution, err = now.resolver.Solve(ctx, req)
		return err
	})
	return solution, err
}
