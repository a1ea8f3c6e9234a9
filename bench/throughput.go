package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// callers is how many calls are in flight: enough to keep the cores busy.
const callers = 16

// traffic is what one server did in all its trials.
type traffic struct{ rates, latencies []measure.Sample }

// throughput sends a request for each package in turn, to the real server and to
// one that looks each response up, ready made.
func (h *harness) throughput(ctx context.Context) error {
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	requests := w.Single()
	responses := map[string]*tenonv1.ResolveResponse{}
	for _, req := range requests {
		if responses[req.GetInstalls()[0].GetPackage()], err = r.Resolve(ctx, req); err != nil {
			return err
		}
	}

	var resolving, fixed traffic
	var alone []measure.Sample
	trial := func(t *traffic) func(tenonv1.ResolverServiceClient) error {
		return func(client tenonv1.ResolverServiceClient) error {
			for _, req := range requests {
				got, err := client.Resolve(ctx, req)
				if err != nil {
					return err
				}
				if !proto.Equal(got, responses[req.GetInstalls()[0].GetPackage()]) {
					return fmt.Errorf("%v: the response over gRPC is not the one in process", req)
				}
			}
			return t.drive(ctx, client, requests, h.traffic)
		}
	}
	// The servers take turns, so that a noisy spell hits both.
	for range h.trials {
		if err := h.withServer(ctx, trial(&resolving)); err != nil {
			return err
		}
		if err := h.withServer(ctx, func(client tenonv1.ResolverServiceClient) error {
			samples, err := roundTrips(ctx, client, first(requests, h.singles))
			alone = append(alone, samples...)
			return err
		}); err != nil {
			return err
		}
		if err := withClient(ctx, fixedServer{byPackage: responses}.serve, trial(&fixed)); err != nil {
			return err
		}
	}

	rate := report.Row{
		Work: fmt.Sprintf("One-package requests over gRPC, %d at a time", callers), PeerName: "fixed responses",
		Unit: report.PerSecond, Tenon: measure.Summarize(resolving.rates), Peer: measure.Summarize(fixed.rates),
		Goal: report.Goal{Target: 0.5, Aim: 0.8},
	}
	rate.Ratio = report.Ratio(rate.Tenon, rate.Peer)
	latency := report.Row{
		Work: "Latency of those, wall time", PeerName: rate.PeerName,
		Tenon: measure.Summarize(resolving.latencies), Peer: measure.Summarize(fixed.latencies),
	}
	latency.Ratio = report.Ratio(latency.Peer, latency.Tenon)
	h.add(rate)
	h.add(latency)
	h.add(report.Row{Work: "One package over gRPC, one at a time, wall time", Tenon: measure.Summarize(alone)})
	return nil
}

// roundTrips times each request once, after a round in which the server works out what it keeps of its catalog.
func roundTrips(ctx context.Context, client tenonv1.ResolverServiceClient, requests []*tenonv1.ResolveRequest) (samples []measure.Sample, _ error) {
	for _, req := range slices.Repeat(requests, 2) {
		began := time.Now()
		if _, err := client.Resolve(ctx, req); err != nil {
			return nil, err
		}
		samples = append(samples, measure.Sample{Value: time.Since(began).Seconds()})
	}
	return samples[len(requests):], nil
}

// drive runs one trial.
func (t *traffic) drive(ctx context.Context, client tenonv1.ResolverServiceClient, requests []*tenonv1.ResolveRequest, length time.Duration) error {
	var calls atomic.Int64
	var latencies [callers][]measure.Sample
	group, ctx := errgroup.WithContext(ctx)
	meter, end := measure.Start(), time.Now().Add(length)
	for i := range callers {
		group.Go(func() error {
			for {
				req, began := requests[int(calls.Add(1))%len(requests)], time.Now()
				_, err := client.Resolve(ctx, req)
				latencies[i] = append(latencies[i], measure.Sample{Value: time.Since(began).Seconds()})
				if err != nil || began.After(end) {
					return err
				}
			}
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	rate := meter.Wall(int(calls.Load()))
	rate.Value = 1 / rate.Value
	t.rates = append(t.rates, rate)
	t.latencies = append(t.latencies, slices.Concat(latencies[:]...)...)
	return nil
}
