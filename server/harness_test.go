package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// patience bounds each wait. It is no measure of speed: only a hang reaches it.
const patience = time.Minute

// replica is a real server on loopback, and a client of it.
type replica struct {
	tenonv1.ResolverServiceClient
	server   *Server
	conn     *grpc.ClientConn
	listener *severable
	log      *logBuffer
	stop     func() error // drains it, and returns what Serve did
}

// standIn answers in place of the resolver.
type standIn func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// setup is what a replica is made of. Every field is optional.
type setup struct {
	sources    []catalog.Source
	options    Options
	standIn    standIn
	everywhere bool // its listener claims to be on every interface
}

func start(t testing.TB, s setup) *replica {
	t.Helper()
	r := &replica{log: &logBuffer{}}
	if s.options.Logger == nil {
		s.options.Logger = slog.New(slog.NewTextHandler(r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	r.server = must(New(s.sources, s.options))(t)
	if s.standIn != nil {
		r.server.catalogs.resolve = func(_ *resolver.Resolver, ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
			return s.standIn(ctx, req)
		}
	}
	r.listener = &severable{Listener: must(net.Listen("tcp", "127.0.0.1:0"))(t)}
	var listener net.Listener = r.listener
	if s.everywhere {
		listener = everywhere{listener}
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- r.server.Serve(ctx, listener) }()
	r.stop = sync.OnceValue(func() error { cancel(); return <-served })
	t.Cleanup(func() {
		if err := r.stop(); err != nil && !r.listener.severed {
			t.Errorf("Serve: %v", err)
		}
	})
	r.conn = dial(t, r.listener.Addr().String())
	r.ResolverServiceClient = tenonv1.NewResolverServiceClient(r.conn)
	return r
}

func dial(t testing.TB, target string, options ...grpc.DialOption) *grpc.ClientConn {
	t.Helper()
	options = append([]grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}, options...)
	conn := must(grpc.NewClient(target, options...))(t)
	t.Cleanup(func() { conn.Close() })
	return conn
}

// get returns the status and the body of a page of the server's handler.
func (r *replica) get(path string) (int, string) {
	w := httptest.NewRecorder()
	r.server.Handler().ServeHTTP(w, httptest.NewRequest("GET", path, nil))
	return w.Code, w.Body.String()
}

// metric returns the value of a series, or -1 if there is none.
func (r *replica) metric(series string) float64 {
	_, page := r.get("/metrics")
	for line := range strings.Lines(page) {
		if rest, ok := strings.CutPrefix(line, series+" "); ok {
			value, _ := strconv.ParseFloat(strings.TrimSpace(rest), 64)
			return value
		}
	}
	return -1
}

func (r *replica) awaitMetric(t testing.TB, series string, want float64) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s is %v", series, want), func() bool { return r.metric(series) == want })
}

// severable is a listener that can lose all its sockets, as a killed process does.
type severable struct {
	net.Listener
	mu      sync.Mutex
	conns   []*net.TCPConn
	severed bool
}

func (l *severable) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns = append(l.conns, conn.(*net.TCPConn))
	return conn, nil
}

func (l *severable) sever() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.severed = true
	for _, conn := range l.conns {
		_ = conn.SetLinger(0) // fails only if it is closed already
		conn.Close()
	}
	l.Close()
}

type logBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

// sourceFunc is a source whose loads a test controls.
type sourceFunc struct {
	name string
	load func(context.Context) (*catalog.Catalog, error)
}

func (s sourceFunc) Name() string                                       { return s.name }
func (s sourceFunc) Load(ctx context.Context) (*catalog.Catalog, error) { return s.load(ctx) }

// catalogText is a catalog in which app needs lib of its own version, and orphan
// needs what nothing provides. spares more packages only take up room.
func catalogText(version string, spares int) string {
	var b strings.Builder
	add := func(name, more string) {
		fmt.Fprintf(&b, `{"schema":"olm.package","name":"%[1]s","defaultChannel":"stable"}
{"schema":"olm.channel","package":"%[1]s","name":"stable","entries":[{"name":"%[1]s.v%[2]s"}]}
{"schema":"olm.bundle","package":"%[1]s","name":"%[1]s.v%[2]s","image":"example.com/%[1]s:%[2]s","properties":[{"type":"olm.package","value":{"packageName":"%[1]s","version":"%[2]s"}}%[3]s]}
`, name, version, more)
	}
	add("app", `,{"type":"olm.package.required","value":{"packageName":"lib","versionRange":"`+version+`"}}`+
		`,{"type":"tenon.config","value":{"schema":{"type":"object","additionalProperties":false,"properties":{"password":{"type":"string"},"replicas":{"type":"integer"}}}}}`+
		`,{"type":"olm.bundle.object","value":{"data":"eyJhcGlWZXJzaW9uIjoidjEiLCJraW5kIjoiU2VydmljZSIsIm1ldGFkYXRhIjp7Im5hbWUiOiJhcHAifX0="}}`)
	add("lib", "")
	add("orphan", `,{"type":"olm.gvk.required","value":{"group":"example.io","version":"v1","kind":"Missing"}}`)
	for i := range spares {
		add("spare"+strconv.Itoa(i), "")
	}
	return b.String()
}

// catalogFile is a catalog on disk, and its source.
type catalogFile struct {
	catalog.Source
	path string
}

func newCatalogFile(t testing.TB, name, content string) catalogFile {
	path := filepath.Join(t.TempDir(), "catalog.json")
	f := catalogFile{catalog.NewSource(name, path), path}
	f.write(t, content)
	return f
}

func (f catalogFile) write(t testing.TB, content string) {
	t.Helper()
	must(0, os.WriteFile(f.path+".new", []byte(content), 0o600))(t)
	must(0, os.Rename(f.path+".new", f.path))(t)
}

// mainCatalog returns the sources of a server that needs nothing special.
func mainCatalog(t testing.TB) []catalog.Source {
	return []catalog.Source{newCatalogFile(t, "main", catalogText("1.0.0", 0))}
}

func installs(packages ...string) *tenonv1.ResolveRequest {
	req := &tenonv1.ResolveRequest{}
	for _, name := range packages {
		req.Installs = append(req.Installs, &tenonv1.Install{Package: name})
	}
	return req
}

// pigeonhole asks for one more pigeon than there are holes, which no solver refutes quickly.
func pigeonhole() *tenonv1.SolveRequest {
	const holes = 20
	req := &tenonv1.SolveRequest{}
	add := func(id string, constraints ...*tenonv1.VariableConstraint) {
		req.Variables = append(req.Variables, &tenonv1.Variable{Id: id, Constraints: constraints})
	}
	var inHole [holes][]string
	for pigeon := range holes + 1 {
		var places []string
		for hole := range holes {
			id := fmt.Sprintf("p%d-h%d", pigeon, hole)
			add(id)
			places, inHole[hole] = append(places, id), append(inHole[hole], id)
		}
		add(fmt.Sprint("p", pigeon),
			&tenonv1.VariableConstraint{Kind: &tenonv1.VariableConstraint_Mandatory_{Mandatory: &tenonv1.VariableConstraint_Mandatory{}}},
			&tenonv1.VariableConstraint{Kind: &tenonv1.VariableConstraint_Dependency_{Dependency: &tenonv1.VariableConstraint_Dependency{Ids: places}}})
	}
	for hole, ids := range inHole {
		add(fmt.Sprint("h", hole), &tenonv1.VariableConstraint{Kind: &tenonv1.VariableConstraint_AtMost_{AtMost: &tenonv1.VariableConstraint_AtMost{Count: 1, Ids: ids}}})
	}
	return req
}

// heldUntil returns a stand-in whose calls end when release is closed.
func heldUntil(release <-chan struct{}) standIn {
	return func(ctx context.Context, _ *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		select {
		case <-release:
			return &tenonv1.ResolveResponse{}, nil
		case <-ctx.Done():
			return nil, status.FromContextError(ctx.Err()).Err()
		}
	}
}

// underLoad repeats call from several clients until stop, or until it fails.
func underLoad(t *testing.T, clients int, call func() error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			for ctx.Err() == nil {
				if err := call(); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	return func() { cancel(); all.Wait() }
}

// runBatch sends all the requests, each with its index as its id, and returns the answers.
func runBatch(t *testing.T, client tenonv1.ResolverServiceClient, requests ...*tenonv1.ResolveRequest) []*tenonv1.ResolveBatchResponse {
	t.Helper()
	stream := must(client.ResolveBatch(t.Context()))(t)
	go func() {
		for i, req := range requests {
			if stream.Send(&tenonv1.ResolveBatchRequest{Id: strconv.Itoa(i), Request: req}) != nil {
				return // Recv has the cause
			}
		}
		_ = stream.CloseSend() // it never fails
	}()
	answers := must(receiveAll(stream.Recv))(t)
	if len(answers) != len(requests) {
		t.Fatalf("%d answers to %d items", len(answers), len(requests))
	}
	return answers
}

func receiveAll[T any](recv func() (T, error)) (all []T, _ error) {
	for {
		next, err := recv()
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return all, err
		}
		all = append(all, next)
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

// inBackground returns a channel for the result of f.
func inBackground(f func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f() }()
	return result
}

func wantCode(t *testing.T, err error, code codes.Code, words ...string) {
	t.Helper()
	if status.Code(err) != code {
		t.Errorf("got %v, want %s", err, code)
	}
	wantWords(t, status.Convert(err).Message(), words...)
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the first only ages what pools hold
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
