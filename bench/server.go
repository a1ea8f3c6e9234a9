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
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server"
)

// readyLimit bounds the wait for a server to load its catalog.
const readyLimit = 2 * time.Minute

// withServer runs the real server on loopback for as long as use takes.
func (h *harness) withServer(ctx context.Context, use func(tenonv1.ResolverServiceClient) error) (err error) {
	s, err := server.New([]catalog.Source{catalog.NewSource(catalogName, h.catalog)}, server.Options{
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		PollInterval: -1,
	})
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, listener) }()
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
	return use(tenonv1.NewResolverServiceClient(conn))
}

func awaitReady(ctx context.Context, conn *grpc.ClientConn) error {
	ctx, cancel := context.WithTimeout(ctx, readyLimit)
	defer cancel()
	watch, err := healthv1.NewHealthClient(conn).Watch(ctx, &healthv1.HealthCheckRequest{Service: tenonv1.ResolverService_ServiceDesc.ServiceName})
	if err != nil {
		return err
	}
	for {
		health, err := watch.Recv()
		if err != nil || health.GetStatus() == healthv1.HealthCheckResponse_SERVING {
			return err
		}
	}
}
