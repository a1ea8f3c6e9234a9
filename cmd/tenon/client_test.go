package main

import (
	"context"
	"log/slog"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/cmd/tenon/internal/demo"
	"github.com/tenon-resolver/tenon/internal/tlsconf"
	"github.com/tenon-resolver/tenon/internal/tlsconf/tlstest"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server"
)

const examples = repository + "/docs/examples/"

// result is all that a run of the command leaves.
type result struct {
	status         exitStatus
	stdout, stderr string
}

func tenon(t *testing.T, stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func loopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// demoServer starts a real server of the demo catalog. Once it is ready for a
// client with clientFlags, it returns the --server flag.
func demoServer(t *testing.T, options server.Options, clientFlags ...string) string {
	options.Logger = slog.New(slog.DiscardHandler)
	s, err := server.New([]catalog.Source{demo.Source()}, options)
	if err != nil {
		t.Fatal(err)
	}
	listener, stopped := loopback(t), make(chan error, 1)
	go func() { stopped <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	flag := "--server=" + listener.Addr().String()
	for range 10_000 {
		if tenon(t, "", append([]string{"catalog", "list", flag}, clientFlags...)...).status == exitMet {
			return flag
		}
	}
	t.Fatal("the server never became ready")
	return ""
}

func TestServerGivesTheSameBytes(t *testing.T) {
	remote := demoServer(t, server.Options{})
	structured := []string{formatText, formatJSON, formatYAML}
	plans := append([]string{formatDot, formatInstallPlan}, structured...)
	for _, c := range []struct {
		command string
		formats []string
		want    exitStatus
	}{
		{"resolve storefront --cluster @cluster.yaml", plans, exitMet},
		{"resolve storefront insights nowhere --cluster @cluster.yaml", plans, exitUnmet},
		{"resolve --upgrade-all --cluster @installed.yaml", plans, exitMet},
		{"resolve edge-gateway --values @prod-values.yaml --shared-values @platform-values.yaml", plans, exitMet},
		{"resolve keysmith --search elsewhere", plans, exitFailed},
		{"resolve keysmith@newest", plans, exitFailed},
		{"resolve timekeeper --cluster @openshift.yaml --any-channel", plans, exitMet},
		{"upgrade-cluster --cluster @openshift.yaml --to 4.18", structured, exitMet},
		{"upgrade-cluster --cluster @openshift.yaml --to 4.18 timekeeper@<3", structured, exitUnmet},
		{"batch -f @fleet.jsonl", structured[:2], exitFailed},
		{"solve -f @problem.yaml", structured, exitMet},
		{"check --cluster @cluster.yaml", structured, exitUnmet},
		{"catalog list", structured, exitMet},
		{"catalog packages", structured, exitMet},
		{"catalog show ledger-db", structured, exitMet},
		{"catalog show nowhere", structured, exitFailed},
		{"catalog manifests storefront", structured, exitMet},
		{"catalog manifests storefront --digest stale", structured, exitFailed},
	} {
		for _, format := range c.formats {
			args := append(strings.Fields(strings.ReplaceAll(c.command, " @", " "+examples)), "-o", format)
			here, there := tenon(t, "", args...), tenon(t, "", append(args, remote)...)
			if here != there || here.status != c.want || here.stdout+here.stderr == "" {
				t.Errorf("%s -o %s: want status %d\nin process: %+v\nfrom a server: %+v", c.command, format, int(c.want), here, there)
			}
		}
	}
}

// wordy answers with more than gRPC's clients accept by default.
type wordy struct {
	tenonv1.UnimplementedResolverServiceServer
}

func (wordy) Resolve(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	return &tenonv1.ResolveResponse{Outcome: tenonv1.Outcome_OUTCOME_COMPLETE, PlanHash: strings.Repeat("x", 5<<20)}, nil
}

func TestLargeResponse(t *testing.T) {
	s := grpc.NewServer()
	tenonv1.RegisterResolverServiceServer(s, wordy{})
	if got := tenon(t, "", "resolve", "keysmith", serveFake(t, s)); got.status != exitMet {
		t.Errorf("got %+v", got)
	}
}

func TestMutualTLS(t *testing.T) {
	files := tlstest.New(t)
	config, err := tlsconf.Server(files.Cert, files.Key, files.CA, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	ca, cert, key := "--tls-ca="+files.CA, "--tls-cert="+files.Cert, "--tls-key="+files.Key
	remote := demoServer(t, server.Options{TLS: config}, ca, cert, key)
	for want, flags := range map[string][]string{
		"add --tls":         nil,
		"unknown authority": {"--tls-ca=" + tlstest.New(t).CA, cert, key},
		"is unavailable":    {ca},
		"other.invalid":     {ca, cert, key, "--tls-server-name=other.invalid"},
	} {
		got := tenon(t, "", append([]string{"resolve", "keysmith", remote}, flags...)...)
		if got.status != exitFailed || !strings.Contains(got.stderr, want) || strings.Contains(got.stderr, "desc =") {
			t.Errorf("with %q: got %+v, want an error with %q", flags, got, want)
		}
	}
}

// mute is a server that takes calls and never answers them.
func mute(t *testing.T) string {
	s := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		<-stream.Context().Done()
		return context.Cause(stream.Context())
	}))
	return serveFake(t, s)
}

func serveFake(t *testing.T, s *grpc.Server) string {
	listener := loopback(t)
	go s.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(s.Stop)
	return "--server=" + listener.Addr().String()
}

func TestTimeoutBoundsEveryKindOfCall(t *testing.T) {
	remote := mute(t)
	for _, command := range []string{"resolve keysmith", "check", "batch", "catalog manifests storefront storefront.v2.1.0"} {
		got := tenon(t, `{"request": {}}`, append(strings.Fields(command), remote, "--timeout=50ms")...)
		if got.status != exitFailed || !strings.Contains(got.stderr, "did not answer within 50ms") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

// quitter answers one item of a batch, and then ends the stream as if all were well.
type quitter struct {
	tenonv1.UnimplementedResolverServiceServer
}

func (quitter) ResolveBatch(stream tenonv1.ResolverService_ResolveBatchServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	if _, err := stream.Recv(); err != nil {
		return err
	}
	done := &tenonv1.ResolveResponse{Outcome: tenonv1.Outcome_OUTCOME_COMPLETE}
	return stream.Send(&tenonv1.ResolveBatchResponse{Id: first.Id, Result: &tenonv1.ResolveBatchResponse_Response{Response: done}})
}

func TestBatchCutShortIsAFailure(t *testing.T) {
	s := grpc.NewServer()
	tenonv1.RegisterResolverServiceServer(s, quitter{})
	got := tenon(t, `{"id": "a"}`+"\n"+`{"id": "b"}`, "batch", serveFake(t, s))
	if got.status != exitFailed || !strings.HasPrefix(got.stdout, `{"id":"a"`) || !strings.Contains(got.stderr, "ended the batch early") {
		t.Errorf("got %+v", got)
	}
}
