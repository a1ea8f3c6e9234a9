package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/bench/internal/answers"
	"github.com/tenon-resolver/tenon/bench/internal/deppy"
	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/bench/internal/workload"
	"github.com/tenon-resolver/tenon/internal/text"
)

func (h *harness) solveFamilies(ctx context.Context) error {
	var ratios []float64
	for _, family := range workload.Families {
		if !slices.Contains(h.families, family.Name) {
			continue
		}
		row, err := h.solveFamily(ctx, family)
		if err != nil {
			return fmt.Errorf("%s: %w", family.Name, err)
		}
		h.add(row)
		ratios = append(ratios, row.Ratio.Value)
	}
	if h.peers {
		h.add(report.Row{
			Work:     "`Solve`, geometric mean of " + text.Count(len(ratios), "problem"),
			PeerName: versioned("deppy", "deppy"),
			Ratio:    measure.Figure{Value: measure.GeometricMean(ratios)},
			Goal:     report.Goal{Target: 10, Aim: 30},
		})
		h.note("`Solve`: every verdict agrees with deppy's, and every solution meets its constraints.")
	}
	return nil
}

func (h *harness) solveFamily(ctx context.Context, family workload.Family) (report.Row, error) {
	n := family.Size
	if h.small {
		n = family.SmallSize
	}
	label := fmt.Sprintf("%s, n = %s", family.Name, report.Count(n))
	row := report.Row{
		Work:     "`Solve`: " + label + ", CPU time",
		PeerName: versioned("deppy", "deppy"),
		Label:    label,
		Goal:     report.Goal{Target: 1},
	}
	r, err := newResolver()
	if err != nil {
		return row, err
	}
	req := family.Problem(n)
	resp, err := r.Solve(ctx, req)
	if err != nil {
		return row, err
	}
	if err := answers.CheckSolution(req, resp, family.Satisfiable); err != nil {
		return row, err
	}

	// Each side is timed with only its own form of the problem on the heap.
	samples, err := measure.Repeat(h.trials, h.window, func() error {
		_, err := r.Solve(ctx, req)
		return err
	})
	row.Tenon = measure.Summarize(samples)
	if err != nil || !h.peers {
		return row, err
	}
	problem := deppy.NewProblem(req)
	samples, err = measure.Repeat(h.trials, h.window, func() error {
		satisfiable, err := problem.Solve()
		if err == nil && satisfiable != family.Satisfiable {
			return fmt.Errorf("deppy's verdict is satisfiable=%t, and tenon's is not", satisfiable)
		}
		return errors.Join(err, ctx.Err())
	})
	row.Peer = measure.Summarize(samples)
	row.Ratio = report.Ratio(row.Peer, row.Tenon)
	return row, err
}
