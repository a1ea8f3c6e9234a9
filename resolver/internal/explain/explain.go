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
	// mostIdleFacts is the most facts that are given when they are not minimal.
	mostIdleFacts = 1_000
)

// Trouble is a package that falls short in a plan.
type Trouble struct {
	Plan   *plan.Plan
	Fate   plan.Fate
	Status *tenonv1.PackageStatus
}

// Options says how much to explain. The zero value is all.
type Options struct {
	// Brief leaves out the fixes, and makes the text the causes alone, on one line.
	Brief bool
	// Calls replaces the request's budget.
	Calls int
}

// Explain fills in each status's reason and explanation, and what follows from them.
func Explain(ctx context.Context, troubles []Trouble, opts Options) error {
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
	if opts.Calls > 0 {
		left = opts.Calls
	}
	for _, c := range cases {
		allowed := min(left, callsPerPackage)
		budget := allowed
		if err := c.explain(ctx, soft, &budget, opts.Brief); err != nil {
			return err
		}
		left -= allowed - budget
	}
	return nil
}

// explain does its optional work under soft, and only fails if ctx does.
func (c *failure) explain(ctx, soft context.Context, budget *int, brief bool) error {
	minimal, err := c.findCore(soft, budget)
	if err != nil && soft.Err() == nil {
		return err
	}
	e := &tenonv1.Explanation{Minimality: tenonv1.Minimality_MINIMALITY_MINIMAL}
	if !minimal {
		e.Minimality = tenonv1.Minimality_MINIMALITY_NOT_MINIMAL
	}
	s := c.story(ctx)
	e.Facts = c.facts(ctx, &s)
	if brief {
		e.Text = s.summary()
	} else {
		if e.Fixes, err = c.fixes(soft, budget); err != nil && soft.Err() == nil {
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
func (c *failure) findCore(ctx context.Context, budget *int) (minimal bool, err error) {
	if c.goal == 0 {
		return true, nil
	}
	facts := append([]solve.Fact{c.goal}, c.context()...)
	if *budget > 0 {
		facts = c.byRelevance(facts)
	}
	c.core, minimal, err = c.prover.Core(ctx, facts, budget)
	if !minimal && len(c.core) > mostIdleFacts {
		var own []solve.Fact
		for _, id := range c.core {
			if c.hop.Facts[id].Slot == c.slot {
				own = append(own, id)
			}
		}
		c.core = own
	}
	return minimal, err
}
