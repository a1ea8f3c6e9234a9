// Package explain says why a package falls short: its reason, its unmet
// requirements, minimal facts, a few lines of text, and fixes that were tried.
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
	// nodesPerCall makes a call on a large problem count for several of the request's.
	nodesPerCall = 128
	// callsPerHop is the price of stating and solving one hop of a fix.
	callsPerHop = 4
	// callsPerSearch is the price of looking through all names for a near miss.
	callsPerSearch = 20
	// mostIdleFacts is the most facts that are given when they are not minimal.
	mostIdleFacts = 1_000
)

// Trouble is a package that falls short in a plan.
type Trouble struct {
	Plan   *plan.Plan
	Fate   plan.Fate
	Status *tenonv1.PackageStatus
}

// Detail says how much to explain.
type Detail uint8

// The levels of detail.
const (
	Full  Detail = iota
	Brief        // no fixes, and the text is the causes alone, on one line
)

// Explain fills in each status's reason and explanation, and what follows from them.
func Explain(ctx context.Context, troubles []Trouble, detail Detail) error {
	cases, err := openCases(ctx, troubles)
	if err != nil {
		return err
	}
	for _, c := range cases {
		if err := c.diagnose(ctx); err != nil {
			return err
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
	left := callsPerRequest
	for _, c := range cases {
		weight := 1 + len(c.hop.Nodes)/nodesPerCall
		allowed := min(left/weight, callsPerPackage)
		c.budget = new(allowed)
		if err := c.explain(ctx, soft, detail); err != nil {
			return err
		}
		left -= (allowed - *c.budget) * weight
	}
	return nil
}

// explain does its optional work under soft, and only fails if ctx does.
func (c *failure) explain(ctx, soft context.Context, detail Detail) error {
	minimal, err := c.findCore(soft)
	if err != nil && soft.Err() == nil {
		return err
	}
	e := &tenonv1.Explanation{Minimality: tenonv1.Minimality_MINIMALITY_MINIMAL}
	if !minimal {
		e.Minimality = tenonv1.Minimality_MINIMALITY_NOT_MINIMAL
	}
	s := c.story(ctx)
	e.Facts = c.facts(ctx, &s)
	if detail == Brief {
		e.Text = s.summary()
	} else {
		if e.Fixes, err = c.fixes(soft); err != nil && soft.Err() == nil {
			return err
		}
		e.Text = s.render(e.Fixes)
	}
	c.Status.Explanation = e
	if c.Fate.Blocked && c.Plan.End().Find(c.slot.Package) == nil {
		c.Status.Conditions = plan.Absent(c.Status.Reason, s.summary())
	}
	return ctx.Err()
}

// findCore sets the facts that rule the goal out, if it takes the solver to find them.
func (c *failure) findCore(ctx context.Context) (minimal bool, err error) {
	if c.goal == 0 {
		return true, nil
	}
	goal := []solve.Fact{c.goal}
	if *c.budget > 0 || c.stated <= mostIdleFacts {
		c.core, minimal, err = c.prover.Core(ctx, c.byRelevance(append(goal, c.context()...)), c.budget)
	}
	if c.core == nil || !minimal && len(c.core) > mostIdleFacts {
		c.core = append(goal, c.own[c.slot]...)
	}
	return minimal, err
}
