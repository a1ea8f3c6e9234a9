package server

import (
	"context"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// livenessService serves for as long as the server answers at all. The empty
// name and that of the resolver service report readiness.
const livenessService = "liveness"

var errStopping = status.Error(codes.Unavailable, "the server is stopping")

// healthService is grpc.health.v1. It is ready from setReady until setDraining.
type healthService struct {
	*health.Server
	draining   context.Context // ends when draining starts
	endWatches context.CancelFunc

	mu    sync.Mutex
	ready bool
}

func newHealthService() *healthService {
	h := &healthService{Server: health.NewServer()}
	h.draining, h.endWatches = context.WithCancel(context.Background())
	h.SetServingStatus(livenessService, healthpb.HealthCheckResponse_SERVING)
	h.set(false)
	return h
}

func (h *healthService) setReady() { h.set(true) }

func (h *healthService) setDraining() {
	h.endWatches()
	h.set(false)
}

func (h *healthService) set(ready bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ready = ready && h.draining.Err() == nil
	serving := healthpb.HealthCheckResponse_NOT_SERVING
	if h.ready {
		serving = healthpb.HealthCheckResponse_SERVING
	}
	h.SetServingStatus("", serving)
	h.SetServingStatus(tenonv1.ResolverService_ServiceDesc.ServiceName, serving)
}

func (h *healthService) isReady() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.ready
}

// Watch ends when draining starts. Left open, it would hold up a graceful stop.
func (h *healthService) Watch(req *healthpb.HealthCheckRequest, stream healthpb.Health_WatchServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(h.draining, cancel)()
	err := h.Server.Watch(req, watchStream{stream, ctx})
	if h.draining.Err() != nil {
		return errStopping
	}
	return err
}

type watchStream struct {
	healthpb.Health_WatchServer
	ctx context.Context
}

func (w watchStream) Context() context.Context { return w.ctx }
