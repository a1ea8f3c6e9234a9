package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/tenon-resolver/tenon/bench/internal/answers"
	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/bench/internal/workload"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	scaleFactor = 10
	// scaleSlack is how far above constant, or above linear, a cost may grow.
	scaleSlack = 1.2
)

// footprint is what a catalog of one size costs, and the bundles of its plans.
type footprint struct {
	request, load, heap measure.Summary
	plans               [][]string
}

func (h *harness) scale(ctx context.Context) error {
	_, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	requests := first(w.Single(), h.scaled)
	base, err := h.footprint(ctx, 1, requests)
	if err != nil {
		return err
	}
	grown, err := h.footprint(ctx, scaleFactor, requests)
	if err != nil {
		return err
	}
	for i, req := range requests {
		if !slices.Equal(base.plans[i], grown.plans[i]) {
			return fmt.Errorf("%v: adds %v, but %v on the larger catalog", req, base.plans[i], grown.plans[i])
		}
	}

	add := func(work string, unit report.Unit, grown, base measure.Summary, ideal float64) {
		h.add(report.Row{
			Work: fmt.Sprintf("Catalog %d times the size: %s", scaleFactor, work), PeerName: "its own size",
			Unit: unit, Tenon: grown, Peer: base, Ratio: report.Ratio(grown, base),
			Goal: report.Goal{Target: ideal * scaleSlack, Aim: ideal, AtMost: true},
		})
	}
	add(fmt.Sprintf("one package, CPU time (%d requests)", len(requests)), report.Seconds, grown.request, base.request, 1)
	add("loading, wall time", report.Seconds, grown.load, base.load, scaleFactor)
	add("heap", report.Bytes, grown.heap, base.heap, scaleFactor)
	return nil
}

// footprint writes the catalog out even at its own size, so that both sizes are
// spelt alike.
func (h *harness) footprint(ctx context.Context, times int, requests []*tenonv1.ResolveRequest) (footprint, error) {
	var f footprint
	cfg, err := declcfg.LoadFS(ctx, os.DirFS(h.catalog))
	if err != nil {
		return f, err
	}
	dir := filepath.Join(h.scratch, fmt.Sprint("times", times))
	if err := workload.Multiply(*cfg, times, dir); err != nil {
		return f, err
	}
	var timed loads
	for range h.trials {
		if err := timeLoad(ctx, &timed, dir, loadTenon); err != nil {
			return f, err
		}
	}
	f.load, f.heap = measure.Summarize(timed.times), measure.Summarize(timed.heaps)
	r, _, err := h.open(ctx, dir)
	if err != nil {
		return f, err
	}
	for _, req := range requests {
		plan, err := r.Resolve(ctx, req)
		if err != nil {
			return f, err
		}
		f.plans = append(f.plans, answers.Bundles(plan))
	}
	f.request, err = h.timeRequests(ctx, r, requests)
	return f, err
}
