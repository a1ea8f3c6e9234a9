package resolver

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Resolve plans one cluster.
func (r *Resolver) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	return nil, status.Error(codes.Unimplemented, "Resolve")
}

// Solve solves a bare problem.
func (r *Resolver) Solve(ctx context.Context, req *tenonv1.SolveRequest) (*tenonv1.SolveResponse, error) {
	return nil, status.Error(codes.Unimplemented, "Solve")
}

// CheckCatalog asks of every bundle whether it can be installed by name.
func (r *Resolver) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	return nil, status.Error(codes.Unimplemented, "CheckCatalog")
}
