package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	overloadFactor  = 5
	capacityCallers = 4 // one for each of a replica's slots
)

// overload offers a replica several times what it can answer, of each kind of heavy request.
func (h *harness) overload(ctx context.Context) error {
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	large, err1 := w.Values(ctx, h.values)
	middling, err2 := w.Values(ctx, h.values*3/10)
	shared, err3 := w.Shared(ctx, h.large, h.values/25)
	everything, err4 := w.Everything(ctx)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}
	for _, kind := range []struct {
		name  string
		req   *tenonv1.ResolveRequest
		burst int
	}{
		{fmt.Sprintf("%d KB of values", proto.Size(large)/1000), large, h.burst / 5},
		{fmt.Sprintf("%d KB of values", proto.Size(middling)/1000), middling, h.burst},
		{fmt.Sprintf("one layer for %d packages", len(shared.GetInstalls())), shared, h.burst / 5},
		{fmt.Sprintf("upgrades of %d packages", len(everything.GetInstalls())), everything, h.burst / 8},
	} {
		want, err := r.Resolve(ctx, kind.req)
		if err != nil {
			return fmt.Errorf("%s: %w", kind.name, err)
		}
		if err := h.overloadWith(ctx, kind.name, kind.req, want, kind.burst); err != nil {
			return fmt.Errorf("%s: %w", kind.name, err)
		}
	}
	return nil
}

func (h *harness) overloadWith(ctx context.Context, name string, req *tenonv1.ResolveRequest, want *tenonv1.ResolveResponse, burst int) error {
	wire, err := proto.Marshal(req)
	if err != nil {
		return err
	}
	// The client shares the cores, so it encodes the request only once.
	encoded := &emptypb.Empty{}
	encoded.ProtoReflect().SetUnknown(wire)

	var atOnce, within, beyond tally
	var capacity, overloaded float64
	peak, err := h.withReplica(ctx, func(conn *grpc.ClientConn) (err error) {
		call := func(t *tally) func() error {
			return func() error {
				var got tenonv1.ResolveResponse
				err := conn.Invoke(ctx, tenonv1.ResolverService_Resolve_FullMethodName, encoded, &got, grpc.MaxCallRecvMsgSize(256<<20))
				if err == nil && !proto.Equal(&got, want) {
					return errors.New("the response under load is not the one in process")
				}
				return t.count(err)
			}
		}
		// The burst comes first, when the server knows nothing of such requests.
		var calls errgroup.Group
		for range burst {
			calls.Go(call(&atOnce))
		}
		if err := calls.Wait(); err != nil {
			return err
		}
		if capacity, err = within.closedLoop(h.overloading, call(&within)); err != nil {
			return err
		}
		overloaded, err = beyond.openLoop(h.overloading, overloadFactor*capacity, call(&beyond))
		return err
	})
	if err != nil {
		return err
	}
	add := func(row report.Row, value, against float64) {
		row.Tenon, row.Peer = measure.Summarize([]measure.Sample{{Value: value}}), measure.Summarize([]measure.Sample{{Value: against}})
		row.Ratio = report.Ratio(row.Tenon, row.Peer)
		h.add(row)
	}
	add(report.Row{
		Work: fmt.Sprintf("Answers at %d times capacity: %s", overloadFactor, name), PeerName: "at capacity", Unit: report.PerSecond, Goal: report.Goal{Target: 0.8},
	}, overloaded, capacity)
	if peak > 0 {
		add(report.Row{Work: "The server's peak memory for those", PeerName: "its container", Unit: report.Bytes, Goal: report.Goal{Target: 1, AtMost: true}}, peak, replicaMemory)
	}
	h.note("Overload, %s: of %d at once, %s; at %d times capacity, %s. Every answer equals the one in process.", name, burst, &atOnce, overloadFactor, &beyond)
	return nil
}

// tally counts how calls ended.
type tally struct{ answered, refused, late atomic.Int64 }

// count returns an error that load does not excuse, as a refusal with no retry hint is.
func (t *tally) count(err error) error {
	switch s := status.Convert(err); {
	case err == nil:
		t.answered.Add(1)
	case s.Code() == codes.ResourceExhausted && len(s.Details()) > 0:
		t.refused.Add(1)
	case s.Code() == codes.DeadlineExceeded:
		t.late.Add(1)
	default:
		return err
	}
	return nil
}

func (t *tally) String() string {
	return fmt.Sprintf("%d answered, %d refused and %d out of time", t.answered.Load(), t.refused.Load(), t.late.Load())
}

// closedLoop returns the answers a second to callers that each wait for one before they ask again.
func (t *tally) closedLoop(length time.Duration, call func() error) (float64, error) {
	var callers errgroup.Group
	began := time.Now()
	for range capacityCallers {
		callers.Go(func() (err error) {
			for err == nil && time.Since(began) < length {
				err = call()
			}
			return err
		})
	}
	if err := callers.Wait(); err != nil {
		return 0, err
	}
	if t.answered.Load() == 0 {
		return 0, fmt.Errorf("at capacity: %s", t)
	}
	return float64(t.answered.Load()) / time.Since(began).Seconds(), nil
}

// openLoop starts calls at a fixed rate, and returns the answers a second while it
// did. Those that come after that had an easier time, and are left out.
func (t *tally) openLoop(length time.Duration, rate float64, call func() error) (float64, error) {
	var calls errgroup.Group
	began := time.Now()
	for i := range int(rate * length.Seconds()) {
		time.Sleep(time.Until(began.Add(time.Duration(float64(i) / rate * float64(time.Second)))))
		calls.Go(call)
	}
	time.Sleep(time.Until(began.Add(length)))
	answers := float64(t.answered.Load()) / time.Since(began).Seconds()
	return answers, calls.Wait()
}
