package main

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const overloadFactor = 5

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
	var peak float64
	if err := h.withReplica(ctx, func(r *replica) error {
		defer func() { peak = r.residentPeak() }()
		call := func() error {
			var got tenonv1.ResolveResponse
			err := r.conn.Invoke(ctx, tenonv1.ResolverService_Resolve_FullMethodName, encoded, &got, grpc.MaxCallRecvMsgSize(256<<20))
			if err == nil && !proto.Equal(&got, want) {
				return errors.New("the response under load is not the one in process")
			}
			return err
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
	h.note("Overload, %s: of %d at once, %s; at %d times capacity, %s. Every answer equals the one in process.", name, burst, &atOnce, overloadFactor, &beyond)
	return nil
}
