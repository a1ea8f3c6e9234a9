package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// resolveFunc is (*resolver.Resolver).Resolve, or a test's stand-in for it.
type resolveFunc func(*resolver.Resolver, context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// service is tenon.v1.ResolverService. Its methods are in rpc_*.go.
type service struct {
	tenonv1.UnimplementedResolverServiceServer
	*Server
	openBatches, openWatches atomic.Int64
}

// inSlot runs work in a solve slot, and measures it under the name of method.
// The gate may run work again, so it must have no effect but its result.
func inSlot[R any](ctx context.Context, s *service, method string, limit time.Duration, work func(context.Context) (R, error)) (result R, err error) {
	var (
		started bool
		ran     time.Duration
		size    progress.Size
	)
	err = s.gate.Do(progress.WithSize(ctx, &size), limit, func(ctx context.Context) (err error) {
		started, size = true, progress.Size{}
		start := time.Now()
		result, err = work(ctx)
		ran += time.Since(start)
		return err
	})
	if started {
		s.metrics.observeSolve(method, ran, size)
	}
	return result, err
}
