package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestWatchFollowsTheList(t *testing.T) {
	file := newCatalogFile(t, "main", catalogText("1.0.0", 0))
	r := start(t, setup{sources: []catalog.Source{file}, options: Options{PollInterval: time.Millisecond, DrainTimeout: time.Hour}})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	watch := must(r.WatchCatalogs(ctx, &tenonv1.WatchCatalogsRequest{}))(t)
	// Many loads find no change meanwhile. A message for one would fail the next comparison.
	next := func() *tenonv1.CatalogSummary {
		t.Helper()
		got := must(watch.Recv())(t).Catalogs[0]
		if want := must(r.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{}))(t).Catalogs[0]; !proto.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		time.Sleep(20 * time.Millisecond)
		return got
	}
	first := next()
	file.write(t, "{")
	if got := next(); got.Digest != first.Digest || got.StaleMessage == "" {
		t.Errorf("after a failed reload: %v", got)
	}
	file.write(t, catalogText("2.0.0", 0))
	if got := next(); got.Digest == first.Digest || got.StaleMessage != "" {
		t.Errorf("after a change: %v", got)
	}

	for i := range 50 {
		file.write(t, catalogText(fmt.Sprintf("3.%d.0", i), 0))
		time.Sleep(time.Millisecond)
	}
	last := must(catalog.Load(ctx, "main", file.path))(t).Digest()
	for digest := ""; digest != last; {
		digest = must(watch.Recv())(t).Catalogs[0].Digest
	}
	must(0, r.stop())(t)
	wantCode(t, errorOf(watch.Recv()), codes.Unavailable, "stopping")
}

func TestStalledWatchHoldsLittleAndDelaysNoStop(t *testing.T) {
	// Each load fails anew, with the longest message that is kept, so each list is news.
	good := must(mainCatalog(t)[0].Load(t.Context()))(t)
	var loads atomic.Int64
	r := start(t, setup{
		options: Options{PollInterval: time.Microsecond, DrainTimeout: time.Hour, Logger: slog.New(slog.DiscardHandler)},
		sources: []catalog.Source{sourceFunc{"main", func(context.Context) (*catalog.Catalog, error) {
			if n := loads.Add(1); n > 1 {
				return nil, fmt.Errorf("%d %s", n, strings.Repeat("x", maxFailureBytes))
			}
			return good, nil
		}}},
	})
	client := tenonv1.NewResolverServiceClient(dial(t, r.listener.Addr().String(), grpc.WithStaticStreamWindowSize(64<<10)))
	must(client.WatchCatalogs(t.Context(), &tenonv1.WatchCatalogsRequest{}))(t)
	eventually(t, "the watch cannot send", func() bool { r.server.Reload(); return inStack("writeQuota).get") })

	before, enough := liveHeap(), loads.Load()+10_000 // lists of over 10 MiB in all
	for loads.Load() < enough {
		r.server.Reload()
		runtime.Gosched()
	}
	if grown := liveHeap() - before; grown > 4<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	select {
	case err := <-inBackground(r.stop):
		must(0, err)(t)
	case <-time.After(patience):
		t.Error("the watch holds up the stop")
	}
}
