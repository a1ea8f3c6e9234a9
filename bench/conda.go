package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/bench/internal/libsolv"
	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func (h *harness) condaRequests(ctx context.Context) error {
	c, pairs, err := h.openConda(ctx, tenonv1.Explain_EXPLAIN_ALL)
	if err != nil {
		return err
	}
	label := text.Count(len(pairs), "conda request")
	seconds, err := h.checkVerdicts(ctx, c, label, pairs)
	if err != nil {
		return err
	}
	showEach("tenon", pairs, seconds)
	return h.againstLibsolv(ctx, c, label, pairs, pairs, report.Goal{Target: 2, Aim: 1})
}

// worstCondaRequest times each side on the request that it is slowest at.
func (h *harness) worstCondaRequest(ctx context.Context) error {
	const label = "The slowest, unexplained"
	c, pairs, err := h.openConda(ctx, tenonv1.Explain_EXPLAIN_NONE)
	if err != nil {
		return err
	}
	seconds, err := h.checkVerdicts(ctx, c, "conda with `EXPLAIN_NONE`", pairs)
	if err != nil {
		return err
	}
	// First answers also fill indexes, so they could hide the request that stays slowest.
	for i, p := range pairs {
		meter := measure.Start()
		if _, err := c.resolver.Resolve(ctx, p.tenon); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
		seconds[i] = meter.CPU(1).Value
	}
	showEach("tenon", pairs, seconds)
	ours := slices.Index(seconds, slices.Max(seconds))
	theirs := ours
	if c.peer != nil {
		work := c.work(pairs)
		work.Trials = 1
		answers, err := c.peer.Solve(ctx, work)
		if err != nil {
			return err
		}
		for i, answer := range answers {
			seconds[i] = answer.Seconds[0]
		}
		showEach("libsolv", pairs, seconds)
		theirs = slices.Index(seconds, slices.Max(seconds))
		h.note("tenon's slowest conda request is `%v`, and libsolv's is `%v`.", pairs[ours], pairs[theirs])
	}
	return h.againstLibsolv(ctx, c, label, pairs[ours:ours+1], pairs[theirs:theirs+1], report.Goal{Target: 0.7, Aim: 0.3})
}

// showEach prints the time of each request, which the table has no room for.
func showEach(side string, pairs []pair, seconds []float64) {
	for i, p := range pairs {
		fmt.Fprintf(os.Stderr, "  %s %8.1f ms  %v\n", side, seconds[i]*1000, p)
	}
}

// openConda loads the channel and its requests.
func (h *harness) openConda(ctx context.Context, explain tenonv1.Explain) (comparison, []pair, error) {
	a, err := h.openArchive(ctx, libsolv.Conda, h.conda, "repodata.json")
	if err != nil {
		return comparison{}, nil, err
	}
	path := filepath.Join(h.conda, "requests.tsv")
	lines, err := os.ReadFile(path)
	if err != nil {
		return comparison{}, nil, err
	}
	var pairs []pair
	for line := range strings.SplitSeq(strings.TrimSpace(string(lines)), "\n") {
		ours, theirs, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			return comparison{}, nil, fmt.Errorf("%s:%d: want tenon's request, a tab, and conda's", path, len(pairs)+1)
		}
		p := pair{installs(ours), theirs}
		p.tenon.Explain = explain
		pairs = append(pairs, p)
	}
	if h.small {
		pairs = pairs[:min(2, len(pairs))]
	}
	a.resolver, err = a.load(ctx)
	return a.comparison, pairs, err
}
