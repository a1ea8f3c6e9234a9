package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const overloadFactor = 5

var errChanged = errors.New("the response under load is not the one in process")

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
	// The client shares the cores, and decoding an answer costs more than making it. So
	// messages travel as the unknown fields of an empty one, and only the last is decoded.
	request, err1 := proto.Marshal(req)
	response, err2 := proto.Marshal(want)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	encoded, wantCounts := &emptypb.Empty{}, byteCounts(response)
	encoded.ProtoReflect().SetUnknown(request)

	var last atomic.Pointer[emptypb.Empty]
	var atOnce, within, beyond tally
	var peak float64
	if err := h.withReplica(ctx, func(r *replica) error {
		defer func() { peak = r.residentPeak() }()
		call := func() error {
			var got emptypb.Empty
			if err := r.conn.Invoke(ctx, tenonv1.ResolverService_Resolve_FullMethodName, encoded, &got, grpc.MaxCallRecvMsgSize(256<<20)); err != nil {
				return err
			}
			if last.Store(&got); byteCounts(got.ProtoReflect().GetUnknown()) != wantCounts {
				return errChanged
			}
			return nil
		}
		// The burst comes first, when the server knows nothing of such requests.
		if err := atOnce.measure(r, func() error { return atOnce.burst(burst, call) }); err != nil {
			return err
		}
		if err := within.measure(r, func() error { return within.closedLoop(h.overloading, call) }); err != nil {
			return err
		}
		return beyond.measure(r, func() error { return beyond.openLoop(h.overloading, overloadFactor*within.rate, call) })
	}); err != nil {
		return err
	}
	var got tenonv1.ResolveResponse
	if err := proto.Unmarshal(last.Load().ProtoReflect().GetUnknown(), &got); err != nil || !proto.Equal(&got, want) {
		return errors.Join(errChanged, err)
	}

	add := func(row report.Row, value, against float64) {
		row.Tenon, row.Peer = measure.Summarize([]measure.Sample{{Value: value}}), measure.Summarize([]measure.Sample{{Value: against}})
		row.Ratio = report.Ratio(row.Tenon, row.Peer)
		h.add(row)
	}
	add(report.Row{
		Work: fmt.Sprintf("Answers at %d times capacity: %s", overloadFactor, name), PeerName: "at capacity", Unit: report.PerSecond, Goal: report.Goal{Target: 0.8},
	}, beyond.rate, within.rate)
	if beyond.answered.Load() > 0 {
		add(report.Row{Work: "The server's CPU time for each, refusals included", PeerName: "at capacity"}, beyond.cpu, within.cpu)
	}
	if peak > 0 {
		add(report.Row{Work: "The server's peak memory for those", PeerName: "its container", Unit: report.Bytes, Goal: report.Goal{Target: 1, AtMost: true}}, peak, replicaMemory)
	}
	h.note("Overload, %s: of %d at once, %s; at %d times capacity, %s.", name, burst, &atOnce, overloadFactor, &beyond)
	return nil
}

// byteCounts is the same for every encoding of a message, whatever the order of its maps.
func byteCounts(wire []byte) (counts [256]int) {
	for _, b := range wire {
		counts[b]++
	}
	return counts
}
