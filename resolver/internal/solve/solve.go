package solve

import (
	"context"
	"errors"
	"slices"

	"github.com/tenon-resolver/tenon/resolver/internal/disjoint"
)

// ErrUnsatisfiable means that the facts cannot hold, even with no demand admitted.
var ErrUnsatisfiable = errors.New("unsatisfiable")

// splitFrom is the number of demands and needs from which unrelated ones are
// walked apart, so that a conflict in one undoes no pick of another.
const splitFrom = 16

// mostConflicts is how many conflicts a part bears before it is walked by search.
// Beyond a few hundred, gini's own choice of what to try next does better than the walk's.
const mostConflicts = 300

// Solution is the most preferred way to meet a problem.
type Solution struct {
	Picks []Pick // in the order of the walk
	// Hard means that propagation alone did not find it. The clock plays no part in that.
	Hard    bool
	picked  []bool
	dropped []bool
}

// Picked reports whether v is selected.
func (s *Solution) Picked(v Var) bool { return s.picked[v] }

// Holds reports whether f holds: false only for a demand that was not admitted.
func (s *Solution) Holds(f Fact) bool { return int(f) >= len(s.dropped) || !s.dropped[f] }

// Solve admits each demand that can hold with those before it. Then it walks
// the needs of no variable, the needs of what is picked breadth first, and last
// the wishes. Each takes its first option that leaves all the rest satisfiable,
// unless an earlier pick meets it.
func (p *Problem) Solve(ctx context.Context) (Solution, error) {
	return p.solve(ctx, mostConflicts)
}

// solve walks by propagation until a part has had more than so many conflicts.
func (p *Problem) solve(ctx context.Context, conflicts int) (Solution, error) {
	space := borrowScratch()
	defer space.close()
	e, err := newEngine(ctx, space, p, false)
	if err != nil {
		return Solution{}, err
	}
	w := &space.walk
	starts := w.start(p, e.literals)
	parts := [][]int32{starts}
	if len(starts) >= splitFrom {
		parts = p.split(starts)
	}

	h, hard := propagator{engine: &e}, false
	for _, part := range parts {
		h.conflicts = conflicts
		err := w.run(ctx, &h, part)
		if errors.Is(err, errDeadEnd) {
			h.close()
			h.conflicted, hard = true, true
			err = walkBySearch(ctx, &e, w, part)
		}
		if err != nil {
			return Solution{}, err
		}
		h.settle()
	}
	h.close()

	result := w.assumptions()
	if ok, err := e.satisfiable(ctx, result); err != nil {
		return Solution{}, err
	} else if !ok {
		return Solution{}, errors.New("the solver refused the result of its own walk")
	}
	if len(parts) > 1 {
		// The parts' picks interleave as they would have in one walk.
		holds := make([]bool, e.gini.MaxVar()+1)
		for _, m := range result {
			holds[m.Var()] = m.IsPos()
		}
		w.rewind(mark{})
		if err := w.run(ctx, replay{holds}, starts); err != nil {
			return Solution{}, err
		}
	}
	if !h.conflicted {
		space.giveBack(e.gini)
	}
	return Solution{slices.Clone(w.picks), hard, w.picked, w.dropped}, nil
}

func walkBySearch(ctx context.Context, e *engine, w *walk, starts []int32) error {
	c := searcher{engine: e}
	if ok, err := c.search(ctx, nil); err != nil {
		return err
	} else if !ok {
		return ErrUnsatisfiable
	}
	return w.run(ctx, &c, starts)
}

// split groups starts, in order, so that no chain of rules joins two groups.
func (p *Problem) split(starts []int32) [][]int32 {
	// The items are the variables, then the facts, then the lists.
	factItem := func(f Fact) int { return int(p.vars) + int(f) }
	listItem := func(l List) int { return int(p.vars+p.facts) + 1 + int(l) }
	sets := disjoint.New(listItem(List(len(p.spans))))
	ends := make([]int32, len(p.pool)) // by place: the furthest end of a list that starts there
	for l, s := range p.spans {
		if s.start < s.end {
			sets.Join(listItem(List(l)), int(p.pool[s.start]))
			ends[s.start] = max(ends[s.start], s.end)
		}
	}
	for at, end := 1, int32(0); at < len(p.pool); at++ {
		if end = max(end, ends[at-1]); int32(at) < end {
			sets.Join(int(p.pool[at-1]), int(p.pool[at]))
		}
	}
	ruleItem := func(r *rule) int {
		if lists := p.lists(r); len(lists) > 0 {
			return listItem(lists[0])
		}
		return factItem(r.fact)
	}
	for i := range p.rules {
		r := &p.rules[i]
		item := ruleItem(r)
		for _, l := range p.lists(r) {
			sets.Join(item, listItem(l))
		}
		if r.of != 0 {
			sets.Join(item, int(r.of))
		}
		if r.fact != Always {
			sets.Join(item, factItem(r.fact))
		}
	}
	return disjoint.Group(sets, starts, func(i int32) int { return ruleItem(&p.rules[i]) })
}
