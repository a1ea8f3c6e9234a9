package server

import (
	"context"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// inStack reports whether any goroutine's stack has that text.
func inStack(text string) bool {
	stacks := make([]byte, 4<<20)
	return strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), text)
}

func solving() bool { return inStack("github.com/go-air/gini") }

func TestHardProblemStops(t *testing.T) {
	for _, c := range []struct {
		name           string
		server, client time.Duration
		want           codes.Code
	}{
		{"server's limit", 300 * time.Millisecond, time.Hour, codes.DeadlineExceeded},
		{"client's deadline", time.Hour, 300 * time.Millisecond, codes.DeadlineExceeded},
		{"cancelled", time.Hour, time.Hour, codes.Canceled},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := start(t, setup{options: Options{SolveTimeout: c.server}})
			ctx, cancel := context.WithTimeout(t.Context(), c.client)
			defer cancel()
			result := inBackground(func() error { return errorOf(r.Solve(ctx, pigeonhole())) })
			if c.want == codes.Canceled {
				eventually(t, "the solver runs", solving)
				cancel()
			}
			wantCode(t, <-result, c.want)
			r.awaitMetric(t, "tenon_solves_running", 0)
			for range 10 {
				time.Sleep(5 * time.Millisecond)
				if solving() {
					t.Fatal("the solver still runs")
				}
			}
		})
	}
}

// The hard requests have an hour, so an easy one that waited for any would never end.
func TestHardRequestsStarveNothing(t *testing.T) {
	const hard = 6
	r := start(t, setup{sources: mainCatalog(t), options: Options{MaxSolves: 4, SolveTimeout: time.Hour}})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var results []<-chan error
	for range hard {
		results = append(results, inBackground(func() error { return errorOf(r.Solve(ctx, pigeonhole())) }))
	}
	r.awaitMetric(t, `tenon_solves_queued{class="long"}`, hard-2)
	// Classes go by the clock, so a machine that stalls can make one easy request a hard one.
	eventually(t, "an easy request passes the hard ones", func() bool {
		ctx, cancel := context.WithTimeout(ctx, patience/10)
		defer cancel()
		return errorOf(r.Resolve(ctx, installs("app"))) == nil
	})
	if answers := runBatch(t, r, installs("app"), installs("lib")); answers[1].GetResponse() == nil {
		t.Errorf("batch: %v", answers)
	}
	cancel()
	for _, result := range results {
		wantCode(t, <-result, codes.Canceled)
	}
}

func TestFullQueueRefuses(t *testing.T) {
	release := make(chan struct{})
	r := start(t, setup{options: Options{MaxSolves: 1, MaxQueue: 1, SolveTimeout: time.Hour}, standIn: heldUntil(release)})
	resolve := func() error { return errorOf(r.Resolve(t.Context(), installs())) }
	running, waiting := inBackground(resolve), inBackground(resolve)
	r.awaitMetric(t, `tenon_solves_queued{class="quick"}`, 1)

	wantCode(t, resolve(), codes.ResourceExhausted, "queue")
	r.awaitMetric(t, `tenon_solves_refused_total{class="quick"}`, 1)
	wantWords(t, r.log.String(), `level=WARN msg="call ended"`, "code=ResourceExhausted")
	must(r.ListCatalogs(t.Context(), &tenonv1.ListCatalogsRequest{}))(t)

	close(release)
	wantCode(t, <-running, codes.OK)
	wantCode(t, <-waiting, codes.OK)
}

func TestOpenBatchesAreBounded(t *testing.T) {
	r := start(t, setup{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	open := func(ctx context.Context) error {
		stream := must(r.ResolveBatch(ctx))(t)
		_ = stream.Send(&tenonv1.ResolveBatchRequest{}) // Recv has the cause of a failure
		return errorOf(stream.Recv())
	}
	for range maxOpenBatches {
		must(0, open(ctx))(t)
	}
	wantCode(t, open(ctx), codes.ResourceExhausted, "batches")
	cancel()
	eventually(t, "a batch is let in", func() bool { return open(t.Context()) == nil })
}

func TestStalledBatchHoldsLittle(t *testing.T) {
	const items, itemBytes = 4000, 32 << 10 // 125 MiB each way
	r := start(t, setup{options: Options{MaxSolves: 2}, standIn: func(_ context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		return &tenonv1.ResolveResponse{PlanHash: req.Installs[0].Package}, nil
	}})
	// The client shares this heap, so its own window is fixed too.
	client := tenonv1.NewResolverServiceClient(dial(t, r.listener.Addr().String(), grpc.WithStaticStreamWindowSize(1<<20)))
	before := liveHeap()

	stream := must(client.ResolveBatch(t.Context()))(t)
	var sent atomic.Int64
	go func() {
		item := &tenonv1.ResolveBatchRequest{Request: installs(strings.Repeat("x", itemBytes))}
		for sent.Load() < items && stream.Send(item) == nil {
			sent.Add(1)
		}
	}()
	eventually(t, "the server stops reading", func() bool {
		was := sent.Load()
		time.Sleep(200 * time.Millisecond)
		return was > 0 && sent.Load() == was && r.metric("tenon_solves_running") == 0
	})
	if grown := liveHeap() - before; sent.Load() > items/10 || grown > 16<<20 {
		t.Errorf("%d items were taken, and the heap grew by %d bytes", sent.Load(), grown)
	}
	must(client.Resolve(t.Context(), installs("app")))(t)

	// It goes on when the client does.
	for range sent.Load() + 100 {
		must(stream.Recv())(t)
	}
}
