package server

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/retry"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	grpcresolver "google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func operatingPage(t *testing.T) string { return string(must(os.ReadFile("../docs/operating.md"))(t)) }

// documentedClient is set up as docs/operating.md says, with replicas in place of DNS.
func documentedClient(t *testing.T, replicas ...*replica) tenonv1.ResolverServiceClient {
	page := operatingPage(t)
	_, serviceConfig, _ := strings.Cut(page, "```json")
	serviceConfig, _, _ = strings.Cut(serviceConfig, "```")
	wantWords(t, page, "retry.UnaryClientInterceptor(retry.WithMax(3), retry.WithCodes(codes.Unavailable))")
	repeat := retry.UnaryClientInterceptor(retry.WithMax(3), retry.WithCodes(codes.Unavailable))

	var state grpcresolver.State
	for _, r := range replicas {
		state.Addresses = append(state.Addresses, grpcresolver.Address{Addr: r.listener.Addr().String()})
	}
	names := manual.NewBuilderWithScheme("replicas")
	names.InitialState(state)
	return tenonv1.NewResolverServiceClient(dial(t, "replicas:///tenon",
		grpc.WithResolvers(names), grpc.WithDefaultServiceConfig(serviceConfig), grpc.WithUnaryInterceptor(repeat)))
}

func TestLosingAReplicaLosesNoCall(t *testing.T) {
	for name, lose := range map[string]func(*replica) error{
		"killed":  func(r *replica) error { r.listener.sever(); return nil },
		"drained": func(r *replica) error { return r.stop() },
	} {
		t.Run(name, func(t *testing.T) {
			a, b := start(t, setup{sources: mainCatalog(t)}), start(t, setup{sources: mainCatalog(t)})
			client := documentedClient(t, a, b)
			req := installs("app", "orphan")
			want := must(a.Resolve(t.Context(), req))(t)
			var calls atomic.Int64
			defer underLoad(t, 16, func() error {
				got, err := client.Resolve(t.Context(), req)
				if err == nil && !proto.Equal(got, want) {
					err = fmt.Errorf("got %v, want %v", got, want)
				}
				calls.Add(1)
				return err
			})()

			const served = `tenon_requests_total{code="OK",method="Resolve"}`
			eventually(t, "both replicas serve", func() bool { return min(a.metric(served), b.metric(served)) > 100 || t.Failed() })
			must(0, lose(a))(t)
			enough := calls.Load() + 300
			eventually(t, "the other replica has served on", func() bool { return calls.Load() > enough || t.Failed() })
		})
	}
}
