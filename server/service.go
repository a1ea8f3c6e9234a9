package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tenon-resolver/tenon/internal/progress"
	"github.com/tenon-resolver/tenon/internal/seam"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// service is tenon.v1.ResolverService. Each method has a file named rpc_*.go.
type service struct {
	tenonv1.UnimplementedResolverServiceServer

	catalogs     *catalogSet
	gate         *gate.Gate
	metrics      *metrics
	calls        *interceptors
	solveTimeout time.Duration
	batchWorkers int
	standIn      seam.Resolve // nil but in benchmarks and tests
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
