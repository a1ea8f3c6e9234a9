package batch

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

type (
	item   = tenonv1.ResolveBatchRequest
	result = tenonv1.ResolveBatchResponse
)

func named(name string) *item {
	return &item{Id: name, Request: &tenonv1.ResolveRequest{Removes: []string{name}}}
}

// from returns a recv that gives the items, and then end.
func from(end error, items ...*item) func() (*item, error) {
	return func() (*item, error) {
		if len(items) == 0 {
			return nil, end
		}
		next := items[0]
		items = items[1:]
		return next, nil
	}
}

func into(results *[]*result) func(*result) error {
	return func(r *result) error {
		*results = append(*results, r)
		return nil
	}
}

func echo(_ context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	switch name := req.Removes[0]; name {
	case "panic":
		panic("hunter2")
	case "missing":
		return nil, status.Error(codes.NotFound, "no such catalog")
	default:
		return &tenonv1.ResolveResponse{PlanHash: name}, nil
	}
}

func TestParallelAndInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// Later items finish first.
		var items []*item
		for n := 8; n > 0; n-- {
			items = append(items, named(strconv.Itoa(n)))
		}
		slow := func(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
			n, _ := strconv.Atoi(req.Removes[0])
			time.Sleep(time.Duration(n) * time.Second)
			return echo(ctx, req)
		}
		var results []*result
		start := time.Now()
		if err := Run(t.Context(), 4, slow, from(io.EOF, items...), into(&results)); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(start); took != 9*time.Second {
			t.Errorf("36s of work took four workers %s, want 9s", took)
		}
		if len(results) != len(items) {
			t.Fatalf("%d answers to %d items", len(results), len(items))
		}
		for i, r := range results {
			if r.Id != items[i].Id || r.GetResponse().GetPlanHash() != r.Id {
				t.Errorf("answer %d is %v, want that of %s", i, r, items[i].Id)
			}
		}
	})
}

func TestBadItemFailsOnlyItself(t *testing.T) {
	unknown := named("unknown")
	unknown.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 9, protowire.VarintType), 1))
	items := []*item{named("panic"), named("missing"), {Id: "empty"}, unknown, named("good")}
	want := []codes.Code{codes.Internal, codes.NotFound, codes.InvalidArgument, codes.InvalidArgument, codes.OK}
	var results []*result
	if err := Run(t.Context(), 0, echo, from(io.EOF, items...), into(&results)); err != nil {
		t.Fatal(err)
	}
	for i, code := range want {
		got := results[i].GetError()
		if codes.Code(got.GetCode()) != code || strings.Contains(got.GetMessage(), "hunter2") {
			t.Errorf("%s: got %v, want %s and no value", items[i].Id, got, code)
		}
	}
}

func TestRecvErrorComesAfterEarlierAnswers(t *testing.T) {
	broken := errors.New("broken")
	var results []*result
	err := Run(t.Context(), 2, echo, from(broken, named("a"), named("b")), into(&results))
	if !errors.Is(err, broken) || len(results) != 2 {
		t.Errorf("got %d answers and %v, want 2 and %v", len(results), err, broken)
	}
}

func TestStalledSendStopsReading(t *testing.T) {
	for _, c := range []struct{ size, want int }{
		{1, 2*aheadItems + 1},
		{aheadBytes - 100, 3},
		{3 * aheadBytes, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			next := &item{Request: &tenonv1.ResolveRequest{Removes: []string{strings.Repeat("x", c.size)}}}
			var read atomic.Int64
			recv := func() (*item, error) { read.Add(1); return next, nil }
			gone := errors.New("gone")
			err := Run(t.Context(), 2, echo, recv, func(*result) error { time.Sleep(time.Hour); return gone })
			if !errors.Is(err, gone) || int(read.Load()) != c.want {
				t.Errorf("items of %d bytes: read %d and got %v, want %d and %v", c.size, read.Load(), err, c.want, gone)
			}
		})
	}
}

func TestCancelDoesNotWaitForRecv(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		recv := func() (*item, error) { <-t.Context().Done(); return nil, io.EOF }
		if err := Run(ctx, 2, echo, recv, into(new([]*result))); status.Code(err) != codes.DeadlineExceeded {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
	})
}
