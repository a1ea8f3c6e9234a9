// Package explain says why a package falls short: its reason, its unmet
// requirements, minimal facts, a few lines of text, and fixes that were tried.
// It changes nothing that it is given.
package explain

import (
	"context"
	"time"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// The budgets are counted in solver calls, so that replicas agree.
const (
	callsPerPackage = 2_000
	callsPerRequest = 20_000
	// candidatesPerCall makes a call on a large problem count for several of the request's.
	candidatesPerCall = 128
	// callsPerHop is the price of stating and solving one hop of a fix.
	callsPerHop = 4
	// callsPerSearch is the price of looking through all names for a near miss.
	callsPerSearch = 20
	// mostIdleFacts is the most facts that are given when they are not minimal.
	mostIdleFacts = 1_000
)

// Case is a package that falls short in a plan.
type Case struct {
	Plan *plan.Plan
	plan.Shortfall
}

// Answer says why.
type Answer struct {
	Reason string
	// Unsatisfied has each requirement of the best candidate that cannot be met.
	Unsatisfied []*tenonv1.Unsatisfied
	Explanation *tenonv1.Explanation
	Summary     string // the causes, on one line
}

// Detail says how much to explain.
type Detail uint8

// The levels of detail.
const (
	WithFixes Detail = iota
	WithoutFixes
)

// Explain answers each of cases. They share one budget, and the first come first.
func Explain(ctx context.Context, cases []Case, detail Detail) ([]Answer, error) {
	questions, err := pose(ctx, cases)
	if err != nil {
		return nil, err
	}
	for _, q := range questions {
		if err := q.diagnose(ctx); err != nil {
			return nil, err
		}
	}

	// One solver call can take any time. As a last resort the rest stops short of
	// the deadline, which would otherwise cost the plan.
	soft := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		soft, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	answers, left := make([]Answer, len(cases)), callsPerRequest
	for i, q := range questions {
		if detail := q.plan.Request.Explain; detail == tenonv1.Explain_EXPLAIN_NONE || detail == tenonv1.Explain_EXPLAIN_BLOCKED && !q.blocked() {
			answers[i] = q.answer
			answers[i].Summary = q.brief()
			continue
		}
		weight := 1 + len(q.Hop.Candidates)/candidatesPerCall
		allowed := min(left/weight, callsPerPackage)
		q.budget = new(allowed)
		if err := q.explain(ctx, soft, detail); err != nil {
			return nil, err
		}
		answers[i], left = q.answer, left-(allowed-*q.budget)*weight
	}
	return answers, nil
}

// explain does its optional work under soft, and only fails if ctx does.
func (q *question) explain(ctx, soft context.Context, detail Detail) error {
	minimal, err := q.findCore(soft)
	if err != nil && soft.Err() == nil {
		return err
	}
	e := &tenonv1.Explanation{Minimality: tenonv1.Minimality_MINIMALITY_MINIMAL}
	if !minimal {
		e.Minimality = tenonv1.Minimality_MINIMALITY_NOT_MINIMAL
	}
	s := q.story(ctx, soft)
	q.answer.Explanation, q.answer.Summary = e, s.summary()
	e.Facts = q.coreFacts(ctx)
	if detail == WithFixes {
		if e.Fixes, err = q.fixes(soft); err != nil && soft.Err() == nil {
			return err
		}
	}
	e.Text = s.render(e.Fixes)
	return ctx.Err()
}

// findCore sets the facts that rule the goal out, if it takes the solver to find them.
func (q *question) findCore(ctx context.Context) (minimal bool, err error) {
	if q.goal == 0 {
		return true, nil
	}
	goal := []solve.Fact{q.goal}
	if *q.budget > 0 || len(q.Hop.Facts) <= mostIdleFacts {
		q.core, minimal, err = q.prover.Core(ctx, q.byRelevance(append(goal, q.premises()...)), q.budget)
	}
	if q.core == nil || !minimal && len(q.core) > mostIdleFacts {
		q.core = append(goal, q.own[q.slot]...)
	}
	return minimal, err
}
