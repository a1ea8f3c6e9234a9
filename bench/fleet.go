package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// fleetTrials bounds the trials of the fleet, which take seconds each.
const fleetTrials = 3

// fleet times one ResolveBatch of different clusters, on one core and on two.
func (h *harness) fleet(ctx context.Context) error {
	if runtime.NumCPU() < 2 {
		h.note("The fleet was left out: it needs two cores.")
		return nil
	}
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	requests, err := w.Fleet(ctx, h.clusters)
	if err != nil {
		return err
	}
	hashes := make([]string, len(requests))
	for i, req := range requests {
		plan, err := r.Resolve(ctx, req)
		if err != nil {
			return fmt.Errorf("%v: %w", req, err)
		}
		hashes[i] = plan.GetPlanHash()
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	samples := map[int][]measure.Sample{}
	for range min(h.trials, fleetTrials) {
		for _, cores := range []int{1, 2} {
			runtime.GOMAXPROCS(cores) // Before the server starts, and counts its workers.
			if err := h.withServer(ctx, func(client tenonv1.ResolverServiceClient) error {
				meter := measure.Start()
				err := resolveBatch(ctx, client, requests, hashes)
				samples[cores] = append(samples[cores], meter.Wall(1))
				return err
			}); err != nil {
				return err
			}
		}
	}
	row := report.Row{
		Work:     fmt.Sprintf("%s clusters through `ResolveBatch` on two cores, wall time", report.Count(len(requests))),
		PeerName: "one core",
		Tenon:    measure.Summarize(samples[2]),
		Peer:     measure.Summarize(samples[1]),
		Goal:     report.Goal{Target: 1.7, Aim: 2},
	}
	row.Ratio = report.Ratio(row.Peer, row.Tenon)
	h.add(row)
	return nil
}

// resolveBatch sends the requests on one stream, and checks each plan's hash.
func resolveBatch(ctx context.Context, client tenonv1.ResolverServiceClient, requests []*tenonv1.ResolveRequest, hashes []string) error {
	group, ctx := errgroup.WithContext(ctx)
	stream, err := client.ResolveBatch(ctx)
	if err != nil {
		return err
	}
	group.Go(func() error {
		for i, req := range requests {
			err := stream.Send(&tenonv1.ResolveBatchRequest{Id: strconv.Itoa(i), Request: req})
			if errors.Is(err, io.EOF) {
				return nil // Recv has the cause.
			} else if err != nil {
				return err
			}
		}
		return stream.CloseSend()
	})
	group.Go(func() error {
		for i, hash := range hashes {
			item, err := stream.Recv()
			switch {
			case err != nil:
				return err
			case item.GetError() != nil:
				return fmt.Errorf("cluster %d: %s", i, item.GetError().GetMessage())
			case item.GetId() != strconv.Itoa(i) || item.GetResponse().GetPlanHash() != hash:
				return fmt.Errorf("cluster %d: the plan in the batch is not the one in process", i)
			}
		}
		return nil
	})
	return group.Wait()
}
