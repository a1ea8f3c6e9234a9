package resolver

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/bare"
)

// Solve solves a bare problem. One with no solution gets conflicts, not an error.
func (r *Resolver) Solve(ctx context.Context, req *tenonv1.SolveRequest) (*tenonv1.SolveResponse, error) {
	problem, err := bare.Parse(req)
	if err != nil {
		return nil, r.toStatus(err)
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	out, err := problem.Solve(ctx)
	return out, r.toStatus(err)
}
