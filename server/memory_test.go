package server

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server/internal/gate"
)

const memoryInUse = "tenon_request_memory_bytes"

var leastMemory = Options{MaxMemory: limits.LeastServerMemory, SolveTimeout: time.Hour}

func answerOf(bytes int) standIn {
	plan := &tenonv1.ResolveResponse{PlanHash: strings.Repeat("x", bytes)}
	return func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) { return plan, nil }
}

func TestBudgetFollowsTheRuntimesLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(9 << 30))
	if got := must(Options{}.withDefaults())(t).MaxMemory; got != 6<<30 {
		t.Errorf("got %d, want 6 GiB", got)
	}
}

// What can never be answered is refused with no invitation to try again.
func TestTooLargeForTheBudget(t *testing.T) {
	sources := []catalog.Source{newCatalogFile(t, "main", catalogText("1.0.0", 500))}
	values := func(n int) string { return `"values": {"list": [` + strings.Repeat("1,", n) + "1]}" }
	spread := parse[tenonv1.ResolveRequest](t, `{"sharedConfig": [{"name": "a", `+values(2000)+`}]}`)
	for i := range 500 {
		spread.Installs = append(spread.Installs, &tenonv1.Install{Package: fmt.Sprint("spare", i)})
	}
	brief := proto.CloneOf(spread)
	brief.View = tenonv1.View_VIEW_BRIEF
	must(start(t, setup{sources: sources, options: leastMemory}).Resolve(t.Context(), brief, grpc.MaxCallRecvMsgSize(16<<20)))(t)

	for name, c := range map[string]struct {
		standIn standIn
		req     *tenonv1.ResolveRequest
		word    string
	}{
		"many values":  {nil, parse[tenonv1.ResolveRequest](t, `{"installs": [{"package": "lib", "config": [{"name": "a", `+values(400_000)+`}]}]}`), "needs about"},
		"shared layer": {nil, spread, "needs about"},
		"response":     {answerOf(17 << 20), installs(), "the response has 17 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{sources: sources, options: leastMemory, standIn: c.standIn})
			var trailer metadata.MD
			_, err := r.Resolve(t.Context(), c.req, grpc.Trailer(&trailer))
			wantCode(t, err, codes.ResourceExhausted, c.word, "--max-memory")
			if _, hinted := gate.RetryDelay(err); hinted || trailer.Get(pushbackKey)[0] != "-1" {
				t.Errorf("hinted = %t, with the trailer %v", hinted, trailer)
			}
			if item := runBatch(t, r, c.req)[0]; item.Id != "0" || codes.Code(item.GetError().GetCode()) != codes.ResourceExhausted {
				t.Errorf("in a batch: %.200v", item)
			}
			r.awaitMetric(t, memoryInUse, 0)
		})
	}
}

func TestWaitingRequestsAreBoundedByTheirBytes(t *testing.T) {
	release := make(chan struct{})
	options := leastMemory
	options.MaxSolves = 1
	r := start(t, setup{options: options, standIn: heldUntil(release)})
	large := installs(strings.Repeat("x", 6<<20))
	var results []<-chan error
	for i := range 5 { // one runs, and 24 of the 28 MiB for large requests are taken
		results = append(results, inBackground(func() error { return errorOf(r.Resolve(t.Context(), large)) }))
		r.awaitMetric(t, "tenon_solves_running", 1)
		r.awaitMetric(t, `tenon_solves_queued{class="quick"}`, float64(i))
	}
	var trailer metadata.MD
	_, err := r.Resolve(t.Context(), large, grpc.Trailer(&trailer))
	wantCode(t, err, codes.ResourceExhausted, "busy", "memory")
	if delay, _ := gate.RetryDelay(err); delay != time.Second || trailer.Get(pushbackKey)[0] != "1000" {
		t.Errorf("the hint is %s, with the trailer %v", delay, trailer)
	}
	item := runBatch(t, r, large)[0]
	if _, hinted := gate.RetryDelay(status.ErrorProto(item.GetError())); !hinted || item.Id != "0" {
		t.Errorf("in a batch: %v", item)
	}
	close(release)
	for _, result := range results {
		wantCode(t, <-result, codes.OK)
	}
	r.awaitMetric(t, memoryInUse, 0)
}

// meteredConn writes only while it has bytes left, and then waits for more.
type meteredConn struct {
	net.Conn
	left int
	more <-chan struct{}
}

func (c *meteredConn) Write(p []byte) (int, error) {
	if c.left -= len(p); c.left < 0 {
		<-c.more
		c.left = 1 << 30
	}
	return c.Conn.Write(p)
}

func TestPartsOfRequestsAreBounded(t *testing.T) {
	const clients = 12 // 36 MiB arrive and stay, where 16 may
	r := start(t, setup{options: leastMemory, standIn: answerOf(1)})
	large := installs(strings.Repeat("x", 4<<20))
	more := make(chan struct{})
	finish := sync.OnceFunc(func() { close(more) })
	defer finish()
	results := make(chan error, clients)
	for range clients {
		client := tenonv1.NewResolverServiceClient(dial(t, r.listener.Addr().String(), grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			return &meteredConn{conn, 3 << 20, more}, err
		})))
		go func() { results <- errorOf(client.Resolve(t.Context(), large)) }()
	}
	wantCode(t, <-results, codes.ResourceExhausted, "arriving")
	eventually(t, "a small request passes", func() bool { return errorOf(r.Resolve(t.Context(), installs())) == nil })
	finish()
	answered := 0
	for range clients - 1 {
		if <-results == nil {
			answered++
		}
	}
	if answered == 0 {
		t.Error("none was answered")
	}
}

func TestUnsentAnswersAreBoundedAndGivenBack(t *testing.T) {
	for name, end := range map[string]func(*replica, context.CancelFunc){
		"cancelled":       func(_ *replica, cancel context.CancelFunc) { cancel() },
		"connection lost": func(r *replica, _ context.CancelFunc) { r.listener.sever() },
	} {
		t.Run(name, func(t *testing.T) {
			options := leastMemory
			options.MaxSolves = 2
			r := start(t, setup{options: options, standIn: answerOf(3 << 20)})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			client := tenonv1.NewResolverServiceClient(dial(t, r.listener.Addr().String(), grpc.WithStaticStreamWindowSize(1<<20)))
			stream := must(client.ResolveBatch(ctx))(t)
			for range 100 {
				must(0, stream.Send(&tenonv1.ResolveBatchRequest{Request: installs("app")}))(t)
			}
			eventually(t, "the batch stalls", func() bool {
				was := r.metric(memoryInUse)
				time.Sleep(200 * time.Millisecond)
				return was > 8<<20 && r.metric(memoryInUse) == was
			})
			if used := r.metric(memoryInUse); used > 20<<20 {
				t.Errorf("it holds %v bytes", used)
			}
			must(r.Resolve(ctx, installs()))(t)
			end(r, cancel)
			eventually(t, "all is given back", func() bool { runtime.GC(); return r.metric(memoryInUse) == 0 })
		})
	}
}

// The test's solves are too short to pause by themselves, so each first wastes its quick turn.
func TestLoadChangesNoAnswer(t *testing.T) {
	r := start(t, setup{sources: mainCatalog(t), options: Options{SolveTimeout: time.Hour, MaxSolves: 4}})
	req := installs("app", "orphan", "apq")
	want := must(r.Resolve(t.Context(), req))(t)

	var loaded *replica
	loaded = start(t, setup{sources: mainCatalog(t), options: r.server.opts, standIn: func(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		time.Sleep(60 * time.Millisecond)
		plan, err := loaded.server.catalogs.current.Load().Resolver.Resolve(ctx, req)
		time.Sleep(100 * time.Millisecond)
		return plan, err
	}})
	var all sync.WaitGroup
	for range 12 {
		all.Go(func() {
			if got, err := loaded.Resolve(t.Context(), req); !proto.Equal(got, want) {
				t.Errorf("got %v, %v, want %v", got, err, want)
			}
		})
	}
	all.Wait()
	if loaded.metric("tenon_solve_pauses_total") == 0 {
		t.Error("no solve paused")
	}
}
