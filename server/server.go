// Package server serves tenon.v1.ResolverService over gRPC, with reflection,
// health checks, metrics, limits and catalogs that reload.
//
// A server keeps no state but its catalogs, so replicas give equal answers.
package server

import (
	"context"
	"errors"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/experimental"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// Server serves a list of catalogs. Its methods are safe for concurrent use.
type Server struct {
	opts     Options
	catalogs *catalogSet
	arrivals *arrivals
	gate     *gate.Gate
	health   *healthService
	metrics  *metrics
	warnings *rate.Limiter // of failed calls: an overload must not flood the log too
	served   atomic.Bool

	openCalls, openBatches, openWatches atomic.Int64
}

// New returns a server of the sources' catalogs, best first. Their names must
// differ. It loads nothing until Serve, and never closes a source.
func New(sources []catalog.Source, opts Options) (*Server, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{
		opts: opts, arrivals: &arrivals{limit: opts.MaxMemory / arrivalShare}, gate: gate.New(opts.MaxSolves, opts.MaxQueue, opts.MaxMemory),
		health: newHealthService(), warnings: rate.NewLimiter(10, 100),
	}
	if s.catalogs, err = newCatalogSet(sources, opts, s.health.setReady); err != nil {
		return nil, err
	}
	s.metrics = newMetrics(stateCollector{gate: s.gate, catalogs: s.catalogs, health: s.health})
	return s, nil
}

// Serve answers calls on listener, and closes it. It may be called once.
//
// It loads the catalogs meanwhile, trying each until it succeeds, and reports
// ready once it has them all. When ctx ends it takes no more calls, lets those
// in progress finish for up to Options.DrainTimeout, and returns nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	if s.served.Swap(true) {
		return errors.New("the server has already been started")
	}
	rpc, err := s.newGRPCServer()
	if err != nil {
		return err
	}
	log := s.opts.Logger
	log.Info("serving gRPC", "address", listener.Addr().String(), "tls", s.opts.TLS != nil, "max_memory", s.opts.MaxMemory)
	if address, ok := listener.Addr().(*net.TCPAddr); ok && s.opts.TLS == nil && !address.IP.IsLoopback() {
		log.Warn("listening in plaintext beyond loopback: requests may hold secrets, and anyone who can connect may call", "address", address.String())
	}
	stopLoading := s.catalogs.start(context.WithoutCancel(ctx))
	defer stopLoading()

	failed := make(chan error, 1)
	go func() { failed <- rpc.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.drain(rpc)
	return err
}

// Reload asks each source for its catalog again, and does not wait for them.
func (s *Server) Reload() { s.catalogs.reload() }

func (s *Server) newGRPCServer() (*grpc.Server, error) {
	options := []grpc.ServerOption{
		experimental.BufferPool(s.arrivals),
		grpc.StreamInterceptor(s.interceptStream),
		grpc.ForceServerCodecV2(newCodec()),
		grpc.MaxRecvMsgSize(limits.RequestBytes),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.MaxConcurrentStreams(maxCallsPerConnection),
		grpc.ConnectionTimeout(handshakeTimeout),
		// A fixed window bounds what a stream that is not being read can hold.
		grpc.StaticStreamWindowSize(streamWindowBytes),
		grpc.StaticConnWindowSize(connectionWindowBytes),
		// Workers keep their grown stacks. When all are busy, a call gets a new goroutine.
		grpc.NumStreamWorkers(uint32(16 * runtime.GOMAXPROCS(0))),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, MaxConnectionAge: maxConnectionAge}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: minPingInterval, PermitWithoutStream: true}),
	}
	if s.opts.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.opts.TLS)))
	}
	descriptors, err := commentedDescriptors()
	if err != nil {
		return nil, err
	}
	rpc := grpc.NewServer(options...)
	(&service{Server: s}).register(rpc)
	healthpb.RegisterHealthServer(rpc, s.health)
	registerReflection(rpc, descriptors)
	return rpc, nil
}

// drain stops the server gracefully, and then by force.
func (s *Server) drain(rpc *grpc.Server) {
	log := s.opts.Logger
	log.Info("draining", "timeout", s.opts.DrainTimeout.String())
	watched := s.openWatches.Load() > 0
	s.health.setDraining()
	defer log.Info("stopped")
	stopped := make(chan struct{})
	go func() {
		rpc.GracefulStop()
		close(stopped)
	}()
	timeout := time.After(s.opts.DrainTimeout)
	for idle := false; ; {
		select {
		case <-stopped:
			return
		case <-timeout:
			log.Warn("cancelling the calls that are still in progress")
			rpc.Stop()
			return
		case <-time.After(flushTime):
		}
		// gRPC would wait for ever to tell a watcher that does not read that its watch has ended.
		wasIdle := idle
		if idle = s.openCalls.Load() == 0 && s.gate.Stats().Unsent == 0; watched && idle && wasIdle {
			rpc.Stop()
			return
		}
	}
}
