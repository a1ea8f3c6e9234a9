package solve

import (
	"context"

	"github.com/go-air/gini/z"
)

// propagator accepts whatever propagation does not refute, each in a Test scope of
// its own. On a conflict gini learns a clause, and the walk goes back to the
// last scope that still holds. So a walk that ends has refused only what cannot
// hold, at a cost near that of one call of the solver.
type propagator struct {
	*engine
	scopes     []mark // where the walk stood before each open scope but the first
	open       bool   // the first scope, which assumes alwaysVar
	conflicts  int    // how many more to bear before the problem counts as hard
	conflicted bool   // there was a conflict
	tests      int
}

// contextEvery is how many tests pass between looks at the context.
const contextEvery = 256

func (h *propagator) try(ctx context.Context, w *walk, m z.Lit) (verdict, error) {
	if !h.open {
		h.open = true
		if !h.test(alwaysVar.Pos()) {
			return refused, errDeadEnd
		}
	}
	if h.gini.Value(m) {
		return accepted, nil
	}
	if h.gini.Value(m.Not()) {
		return refused, nil
	}
	if h.tests++; h.tests%contextEvery == 0 && ctx.Err() != nil {
		return refused, ctx.Err()
	}
	h.scopes = append(h.scopes, w.mark())
	if h.test(m) {
		return accepted, nil
	}
	first := len(h.scopes) == 1
	for len(h.scopes) > 0 {
		back := h.scopes[len(h.scopes)-1]
		h.scopes = h.scopes[:len(h.scopes)-1]
		if h.gini.Untest() != unsat {
			if first && h.gini.Value(m.Not()) {
				return refused, nil // for good, and there is no decision to take again
			}
			if h.conflicts--; h.conflicts < 0 {
				break
			}
			w.rewind(back)
			return rewound, nil
		}
	}
	return refused, errDeadEnd
}

func (h *propagator) test(m z.Lit) bool {
	h.gini.Assume(m)
	result, _ := h.gini.Test(nil)
	h.conflicted = h.conflicted || result == unsat
	return result != unsat
}

// settle leaves the scopes of a finished walk, but for the first.
func (h *propagator) settle() {
	for range h.scopes {
		h.gini.Untest()
	}
	h.scopes = h.scopes[:0]
}

// close leaves every scope, as gini must before it solves.
func (h *propagator) close() {
	h.settle()
	if h.open {
		h.gini.Untest()
		h.open = false
	}
}

// searcher accepts only what a full search shows to leave the rest satisfiable.
type searcher struct {
	*engine
	assumed []z.Lit
	model   []bool // by gini's variable: a solution that has all of assumed
	refuted []bool // by gini's variable: propagation from some of assumed rules it out
	probed  int    // how many of assumed that was, plus one
}

func (c *searcher) try(ctx context.Context, _ *walk, m z.Lit) (verdict, error) {
	assumed := append(c.assumed, m)
	if !c.model[m.Var()] {
		if c.refutes(m) {
			return refused, nil
		}
		if ok, err := c.search(ctx, assumed); !ok {
			return refused, err
		}
	}
	c.assumed = assumed
	return accepted, nil
}

// refutes reports whether propagation rules m out. One pass answers for a whole
// list of options, where a search for each would propagate all that is assumed again.
func (c *searcher) refutes(m z.Lit) bool {
	if c.refuted == nil {
		c.refuted = make([]bool, len(c.model))
	}
	if !c.refuted[m.Var()] && c.probed != len(c.assumed)+1 {
		// These have a model, so there is no conflict.
		c.gini.Assume(alwaysVar.Pos())
		c.gini.Assume(c.assumed...)
		c.gini.Test(nil)
		for v := reserved; int(v) < len(c.refuted); v++ {
			c.refuted[v] = c.gini.Value(v.Neg())
		}
		c.gini.Untest()
		c.probed = len(c.assumed) + 1
	}
	return c.refuted[m.Var()]
}

func (c *searcher) search(ctx context.Context, assumed []z.Lit) (bool, error) {
	ok, err := c.satisfiable(ctx, assumed)
	if ok {
		c.model = c.model[:0]
		for v := range c.gini.MaxVar() + 1 {
			c.model = append(c.model, v > 0 && c.gini.Value(v.Pos()))
		}
	}
	return ok, err
}

// replay accepts the result of earlier walks.
type replay struct {
	holds []bool // by gini's variable
}

func (r replay) try(_ context.Context, _ *walk, m z.Lit) (verdict, error) {
	if r.holds[m.Var()] {
		return accepted, nil
	}
	return refused, nil
}
