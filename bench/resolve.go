package main

import (
	"context"
	"fmt"

	"github.com/tenon-resolver/tenon/bench/internal/answers"
	"github.com/tenon-resolver/tenon/bench/internal/measure"
	"github.com/tenon-resolver/tenon/bench/internal/report"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

func (h *harness) checkRecorded(ctx context.Context) error {
	if h.answers == "" {
		return nil
	}
	r, _, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	checked, leftOut, err := answers.CheckRecorded(ctx, r.Resolve, h.answers)
	if err != nil {
		return err
	}
	h.note("Recorded answers: %s checked against OLM's; %d marked `departs` were left out.", report.Count(checked), leftOut)
	return nil
}

func (h *harness) checkUpgrades(ctx context.Context) error {
	if !h.peers {
		return nil
	}
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	requests, err := w.Upgrades(ctx, h.upgrades)
	if err != nil {
		return err
	}
	_, err = h.askOLM(ctx, r, "Upgrades", requests)
	return err
}

func (h *harness) onePackage(ctx context.Context) error {
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	return h.againstOLM(ctx, r, "One package", first(w.Single(), h.singles), report.Goal{Target: 1000, Aim: 10_000})
}

func (h *harness) severalPackages(ctx context.Context) error {
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	return h.againstOLM(ctx, r, "2 to 20 packages", w.Several(h.several, 2, 20), report.Goal{Target: 1000, Aim: 50_000})
}

func (h *harness) largeRequest(ctx context.Context) error {
	r, w, err := h.open(ctx, h.catalog)
	if err != nil {
		return err
	}
	req, err := w.Large(ctx, h.large)
	if err != nil {
		return err
	}
	label := text.Count(len(req.GetInstalls()), "package")
	return h.againstOLM(ctx, r, label, []*tenonv1.ResolveRequest{req}, report.Goal{Target: 5000, Aim: 50_000})
}

// againstOLM adds a row for the CPU time of the same requests on both sides.
func (h *harness) againstOLM(ctx context.Context, r *resolver.Resolver, label string, requests []*tenonv1.ResolveRequest, goal report.Goal) error {
	row := report.Row{
		Work:     fmt.Sprintf("%s, CPU time (%s)", label, text.Count(len(requests), "request")),
		PeerName: versioned("OLM", "operator-lifecycle-manager"),
		Label:    label,
		Goal:     goal,
	}
	var err error
	if h.peers {
		if row.Peer, err = h.askOLM(ctx, r, label, requests); err != nil {
			return err
		}
	}
	if row.Tenon, err = h.timeRequests(ctx, r, requests); err != nil {
		return err
	}
	row.Ratio = report.Ratio(row.Peer, row.Tenon)
	h.add(row)
	return nil
}

// askOLM times OLM on each request, and checks tenon's answer against it.
func (h *harness) askOLM(ctx context.Context, r *resolver.Resolver, label string, requests []*tenonv1.ResolveRequest) (measure.Summary, error) {
	var samples []measure.Sample
	var cut, unsatisfiable, reordered int
	for _, req := range requests {
		answer, err := h.olm.Resolve(ctx, req)
		if err != nil {
			return measure.Summary{}, fmt.Errorf("%v: %w", req, err)
		}
		samples = append(samples, answer.Cost)
		if answer.Cost.Cut {
			cut++
			continue
		}
		var want answers.Want
		if answer.Satisfiable {
			want.AnyOf = [][]string{answer.Bundles}
		} else {
			unsatisfiable++
		}
		inOtherOrder, err := answers.CheckLive(ctx, r.Resolve, req, want)
		if err != nil {
			return measure.Summary{}, fmt.Errorf("%v: %w", req, err)
		}
		if inOtherOrder {
			reordered++
		}
	}

	note := fmt.Sprintf("%s: %s checked against OLM's", label, text.Count(len(requests)-cut, "answer"))
	if unsatisfiable > 0 {
		note += fmt.Sprintf("; for %d there is no solution", unsatisfiable)
	}
	if reordered > 0 {
		note += fmt.Sprintf("; for %d OLM took the installs in another order", reordered)
	}
	if cut > 0 {
		note += fmt.Sprintf("; on %d more OLM was stopped after %s", cut, h.olmLimit)
	}
	h.note("%s.", note)
	return measure.Summarize(samples), nil
}

// timeRequests takes a sample of CPU time for each request, or several of a lone one.
func (h *harness) timeRequests(ctx context.Context, r *resolver.Resolver, requests []*tenonv1.ResolveRequest) (measure.Summary, error) {
	count := 1
	if len(requests) == 1 {
		count = h.trials
	}
	var all []measure.Sample
	for _, req := range requests {
		samples, err := measure.Repeat(count, h.window, func() error {
			_, err := r.Resolve(ctx, req)
			return err
		})
		if err != nil {
			return measure.Summary{}, fmt.Errorf("%v: %w", req, err)
		}
		all = append(all, samples...)
	}
	return measure.Summarize(all), nil
}

func first(requests []*tenonv1.ResolveRequest, count int) []*tenonv1.ResolveRequest {
	return requests[:min(count, len(requests))]
}
