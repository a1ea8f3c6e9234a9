package server

import (
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/tlsconf"
	"github.com/tenon-resolver/tenon/internal/tlsconf/tlstest"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestNewRefuses(t *testing.T) {
	for want, s := range map[string]setup{
		"is nil":       {sources: []catalog.Source{nil}},
		"two catalogs": {sources: []catalog.Source{sourceFunc{name: "a"}, sourceFunc{name: "a"}}},
		"is kept for":  {sources: []catalog.Source{sourceFunc{name: "inline"}}},
		"128 MiB":      {options: Options{MaxMemory: 1 << 20}},
		"negative":     {options: Options{MaxSolves: -1}},
	} {
		if _, err := New(s.sources, s.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDrainLetsCallsFinish(t *testing.T) {
	release := make(chan struct{})
	r := start(t, setup{standIn: heldUntil(release), options: Options{DrainTimeout: time.Hour, SolveTimeout: time.Hour}})
	watch := must(healthpb.NewHealthClient(r.conn).Watch(t.Context(), &healthpb.HealthCheckRequest{}))(t)
	must(watch.Recv())(t)
	call := inBackground(func() error { return errorOf(r.Resolve(t.Context(), installs())) })
	r.awaitMetric(t, "tenon_solves_running", 1)

	stopped := inBackground(r.stop)
	r.awaitMetric(t, "tenon_ready", 0)
	wantCode(t, errorOf(receiveAll(watch.Recv)), codes.Unavailable, "stopping")
	eventually(t, "new calls are refused", func() bool { return errorOf(r.ListCatalogs(t.Context(), nil)) != nil })
	close(release)
	wantCode(t, <-call, codes.OK)
	wantCode(t, <-stopped, codes.OK)
}

func TestDrainEndsByForce(t *testing.T) {
	r := start(t, setup{standIn: heldUntil(nil), options: Options{DrainTimeout: 20 * time.Millisecond, SolveTimeout: time.Hour}})
	call := inBackground(func() error { return errorOf(r.Resolve(t.Context(), installs())) })
	r.awaitMetric(t, "tenon_solves_running", 1)
	must(0, r.stop())(t)
	wantCode(t, <-call, codes.Unavailable)
	r.awaitMetric(t, "tenon_solves_running", 0)
}

func TestMutualTLSRotates(t *testing.T) {
	own, clients := tlstest.New(t), tlstest.New(t)
	config := must(tlsconf.Server(own.Cert, own.Key, clients.CA, slog.New(slog.DiscardHandler)))(t)
	r := start(t, setup{options: Options{TLS: config}})
	connect := func(cert, key string) tenonv1.ResolverServiceClient {
		config := must(tlsconf.Client(own.CA, cert, key, ""))(t)
		return tenonv1.NewResolverServiceClient(dial(t, r.listener.Addr().String(), grpc.WithTransportCredentials(credentials.NewTLS(config))))
	}
	call := func(c tenonv1.ResolverServiceClient) error {
		return errorOf(c.ListCatalogs(t.Context(), &tenonv1.ListCatalogsRequest{}))
	}
	connected := connect(clients.Cert, clients.Key)
	wantCode(t, call(connected), codes.OK)
	wantCode(t, call(r), codes.Unavailable) // plaintext
	wantCode(t, call(connect("", "")), codes.Unavailable)
	wantCode(t, call(connect(own.Cert, own.Key)), codes.Unavailable)

	trustsTheOld := connect(clients.Cert, clients.Key)
	own.Rotate(t)
	clients.Rotate(t)
	wantCode(t, call(trustsTheOld), codes.Unavailable, "certificate")
	wantCode(t, call(connect(clients.Cert, clients.Key)), codes.OK)
	wantCode(t, call(connected), codes.OK)
}

// everywhere is a loopback listener that claims to be on every interface.
type everywhere struct{ net.Listener }

func (everywhere) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv6unspecified, Port: 50051} }

func TestPlaintextBeyondLoopbackIsWarnedOf(t *testing.T) {
	files := tlstest.New(t)
	secure := must(tlsconf.Server(files.Cert, files.Key, "", slog.Default()))(t)
	for name, c := range map[string]struct {
		setup setup
		warns bool
	}{
		"loopback":  {setup{}, false},
		"plaintext": {setup{everywhere: true}, true},
		"TLS":       {setup{everywhere: true, options: Options{TLS: secure}}, false},
	} {
		r := start(t, c.setup)
		must(0, r.stop())(t)
		if strings.Contains(r.log.String(), "plaintext beyond loopback") != c.warns {
			t.Errorf("%s: want a warning = %t in:\n%s", name, c.warns, r.log)
		}
	}
}
