package server_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server"
)

// A server on a free port, and a client that asks it for a plan.
func Example() {
	sources := []catalog.Source{catalog.NewSource("main", "testdata/catalog.yaml")}
	s, err := server.New(sources, server.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.Serve(ctx, listener) }()

	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	plan, err := tenonv1.NewResolverServiceClient(conn).Resolve(ctx, &tenonv1.ResolveRequest{
		Installs: []*tenonv1.Install{{Package: "shop"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range plan.Steps {
		fmt.Println(step.Action, step.Bundle)
	}

	stop()
	if err := <-served; err != nil {
		log.Fatal(err)
	}
	// Output:
	// ACTION_INSTALL queue.v2.1.0
	// ACTION_INSTALL shop.v1.0.0
}
