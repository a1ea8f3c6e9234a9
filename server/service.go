package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// resolveFunc is (*resolver.Resolver).Resolve, or a test's stand-in for it.
type resolveFunc func(*resolver.Resolver, context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// service is tenon.v1.ResolverService. Each method has a file named rpc_*.go.
type service struct {
	tenonv1.UnimplementedResolverServiceServer

	catalogs     *catalogSet
	gate         *gate.Gate
	metrics      *metrics
	calls        *interceptors
	solveTimeout time.Duration
	batchWorkers int
	resolve      resolveFunc
	openBatches  atomic.Int64
}

// inSlot runs work in a solve slot, and measures it. The gate may run work
// again, so it must have no effect but on its own results.
func (s *service) inSlot(ctx context.Context, limit time.Duration, m solveMetrics, work func(context.Context) error) error {
	var (
		started bool
		ran     time.Duration
		size    progress.Size
	)
	err := s.gate.Do(progress.WithSize(ctx, &size), limit, func(ctx context.Context) error {
		started, size = true, progress.Size{}
		start := time.Now()
		err := work(ctx)
		ran += time.Since(start)
		return err
	})
	if started {
		m.observe(ran, size)
	}
	return err
}
