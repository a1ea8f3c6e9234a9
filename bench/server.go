package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server"
)

// readyLimit bounds the wait for a server to load its catalog.
const readyLimit = 2 * time.Minute

// withServer runs the real server on loopback for as long as use takes.
func (h *harness) withServer(ctx context.Context, use func(tenonv1.ResolverServiceClient) error) error {
	s, err := server.New([]catalog.Source{catalog.NewSource(catalogName, h.catalog)}, server.Options{
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		PollInterval: -1,
	})
	if err != nil {
		return err
	}
	return withClient(ctx, s.Serve, use)
}

// fixedServer answers each one-package request with a response made beforehand.
type fixedServer struct {
	tenonv1.UnimplementedResolverServiceServer
	byPackage map[string]*tenonv1.ResolveResponse
}

func (f fixedServer) Resolve(_ context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	return f.byPackage[req.GetInstalls()[0].GetPackage()], nil
}

// serve has the real server's windows and workers, without which gRPC is slower.
func (f fixedServer) serve(ctx context.Context, listener net.Listener) error {
	rpc := grpc.NewServer(grpc.StaticStreamWindowSize(1<<20), grpc.StaticConnWindowSize(16<<20), grpc.NumStreamWorkers(uint32(16*runtime.GOMAXPROCS(0))))
	tenonv1.RegisterResolverServiceServer(rpc, f)
	ready := health.NewServer()
	ready.SetServingStatus(tenonv1.ResolverService_ServiceDesc.ServiceName, healthv1.HealthCheckResponse_SERVING)
	healthv1.RegisterHealthServer(rpc, ready)
	context.AfterFunc(ctx, rpc.Stop)
	return rpc.Serve(listener)
}

// withClient runs serve on loopback, and calls use once it is ready.
func withClient(ctx context.Context, serve func(context.Context, net.Listener) error, use func(tenonv1.ResolverServiceClient) error) error {
	return withConn(ctx, serve, func(conn *grpc.ClientConn) error { return use(tenonv1.NewResolverServiceClient(conn)) })
}

func withConn(ctx context.Context, serve func(context.Context, net.Listener) error, use func(*grpc.ClientConn) error) (err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- serve(ctx, listener) }()
	defer func() {
		stop()
		err = errors.Join(err, <-served)
	}()

	conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := awaitReady(ctx, conn); err != nil {
		return fmt.Errorf("waiting for the server: %w", err)
	}
	runtime.GC() // No trial pays for the garbage of loading.
	return use(conn)
}

func awaitReady(ctx context.Context, conn *grpc.ClientConn) error {
	ctx, cancel := context.WithTimeout(ctx, readyLimit)
	defer cancel()
	watch, err := healthv1.NewHealthClient(conn).Watch(ctx, &healthv1.HealthCheckRequest{Service: tenonv1.ResolverService_ServiceDesc.ServiceName})
	if err != nil {
		return err
	}
	for {
		update, err := watch.Recv()
		if err != nil || update.GetStatus() == healthv1.HealthCheckResponse_SERVING {
			return err
		}
	}
}
