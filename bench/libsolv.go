package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"time"

	"github.com/tenon-resolver/tenon/bench/internal/libsolv"
	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// errSkipped marks a row that cannot run here. The run goes on, with a note.
var errSkipped = errors.New("skipped")

// comparison is the same packages, as tenon and libsolv each read them.
type comparison struct {
	resolver   *resolver.Resolver
	peer       *libsolv.Peer // nil with -peers=false
	repository string
}

// pair is the same request, in tenon's terms and in libsolv's.
type pair struct {
	tenon   *tenonv1.ResolveRequest
	libsolv string
}

func (p pair) String() string { return text.Clip(p.libsolv, 80) }

// findLibsolv returns nil with -peers=false.
func (h *harness) findLibsolv(ctx context.Context, format libsolv.Format) (*libsolv.Peer, error) {
	if !h.peers {
		return nil, nil
	}
	peer, err := libsolv.Find(ctx, format, h.scratch)
	if errors.Is(err, libsolv.ErrNotInstalled) {
		return nil, fmt.Errorf("%w: %w", errSkipped, err)
	}
	return peer, err
}

func (h *harness) operatorsAgainstLibsolv(ctx context.Context) error {
	peer, err := h.findLibsolv(ctx, libsolv.Testtags)
	if err != nil {
		return err
	}
	c := comparison{peer: peer, repository: filepath.Join(h.scratch, "operators.testtags")}
	if peer != nil {
		tags, err := libsolv.Operators(ctx, h.catalog)
		if err != nil {
			return err
		}
		if err := os.WriteFile(c.repository, tags, 0o666); err != nil {
			return err
		}
	}
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	c.resolver = r
	large, err := w.Large(ctx, h.large)
	if err != nil {
		return err
	}
	// The large request has a solution. The others also check those that have none.
	var pairs []pair
	for _, req := range append([]*tenonv1.ResolveRequest{large}, w.Single()...) {
		var wanted []string
		for _, install := range req.GetInstalls() {
			wanted = append(wanted, libsolv.Operator(install.GetPackage()))
		}
		pairs = append(pairs, pair{req, strings.Join(wanted, " ")})
	}
	label := text.Count(len(large.GetInstalls()), "operator")
	if _, err := h.checkVerdicts(ctx, c, label+", and each alone", pairs); err != nil {
		return err
	}
	return h.againstLibsolv(ctx, c, label, pairs[:1], pairs[:1], report.Goal{Target: 9, Aim: 3})
}

// checkVerdicts fails unless tenon's plan is complete exactly where libsolv has a
// solution. It returns the CPU time of each of tenon's answers.
func (h *harness) checkVerdicts(ctx context.Context, c comparison, label string, pairs []pair) ([]float64, error) {
	var seconds []float64
	var slowest time.Duration
	var complete []bool
	for _, p := range pairs {
		meter, began := measure.Start(), time.Now()
		plan, err := c.resolver.Resolve(ctx, p.tenon)
		if err != nil {
			return nil, fmt.Errorf("%v: %w", p, err)
		}
		slowest = max(slowest, time.Since(began))
		seconds = append(seconds, meter.CPU(1).Value)
		complete = append(complete, plan.GetOutcome() == tenonv1.Outcome_OUTCOME_COMPLETE)
	}
	if c.peer == nil {
		return seconds, nil
	}
	answers, err := c.peer.Solve(ctx, c.work(pairs))
	if err != nil {
		return nil, err
	}
	unsatisfiable := 0
	for i, answer := range answers {
		if answer.Satisfiable != complete[i] {
			return nil, fmt.Errorf("%v: libsolv's verdict is satisfiable=%t, and tenon's is not", pairs[i], answer.Satisfiable)
		}
		if !answer.Satisfiable {
			unsatisfiable++
		}
	}
	h.note("%s: %s checked against libsolv's; for %d there is no solution. tenon's slowest first answer took %s ms by the clock.",
		label, text.Count(len(pairs), "verdict"), unsatisfiable, report.Count(int(slowest.Milliseconds())))
	return seconds, nil
}

// work puts requests to libsolv, with explanations if tenon is asked for them.
func (c comparison) work(pairs []pair) libsolv.Work {
	work := libsolv.Work{Repository: c.repository, Explain: pairs[0].tenon.GetExplain() != tenonv1.Explain_EXPLAIN_NONE}
	for _, p := range pairs {
		work.Requests = append(work.Requests, p.libsolv)
	}
	return work
}

// againstLibsolv adds a row for the CPU time of each side's requests, all together.
func (h *harness) againstLibsolv(ctx context.Context, c comparison, label string, ours, theirs []pair, goal report.Goal) error {
	tenon, err := h.timeTenon(ctx, func(ctx context.Context) error {
		for _, p := range ours {
			if _, err := c.resolver.Resolve(ctx, p.tenon); err != nil {
				return fmt.Errorf("%v: %w", p, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	var totals []measure.Sample
	if c.peer != nil {
		work := c.work(theirs)
		work.Trials, work.Window = h.trials, h.window
		answers, err := c.peer.Solve(ctx, work)
		if err != nil {
			return err
		}
		totals = make([]measure.Sample, h.trials)
		for _, answer := range answers {
			for trial, seconds := range answer.Seconds {
				totals[trial].Value += seconds
			}
		}
	}
	h.addLibsolvRow(c.peer, label, tenon, totals, goal)
	return nil
}

// timeTenon takes samples of a call, under a label that a profile can be focused on.
func (h *harness) timeTenon(ctx context.Context, call func(context.Context) error) (samples []measure.Sample, err error) {
	pprof.Do(ctx, pprof.Labels("phase", "timed"), func(ctx context.Context) {
		samples, err = measure.Repeat(h.trials, h.window, func() error { return call(ctx) })
	})
	return samples, err
}

// addLibsolvRow adds a row whose ratio is tenon's time over libsolv's.
func (h *harness) addLibsolvRow(peer *libsolv.Peer, label string, ours, theirs []measure.Sample, goal report.Goal) {
	goal.AtMost = true
	row := report.Row{Work: label + ", CPU time", Label: label, Goal: goal, Tenon: measure.Summarize(ours), Peer: measure.Summarize(theirs)}
	if peer != nil {
		row.PeerName, row.Ratio = peer.Name, report.Ratio(row.Tenon, row.Peer)
	}
	h.add(row)
}
