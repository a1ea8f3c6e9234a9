package explain

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// findCore sets the facts that rule the goal out, if it takes the solver to find them.
func (q *question) findCore(ctx context.Context) (minimal bool, err error) {
	if q.goal == 0 {
		return true, nil
	}
	if q.core, err = q.coreOfExclusions(ctx); q.core != nil || err != nil {
		return true, err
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

// coreOfExclusions returns the core where every wanted candidate is excluded, or
// nil. That needs none of the hop's other facts, so it is a small problem of its own.
func (q *question) coreOfExclusions(ctx context.Context) ([]solve.Fact, error) {
	if len(q.wanted) == 0 || !q.slot.Barred && slices.ContainsFunc(q.wanted, func(v solve.Var) bool { return q.hop.Candidates[v].Excluded == 0 }) {
		return nil, nil
	}
	var small solve.Problem
	vars := make(map[solve.Var]solve.Var, len(q.wanted))
	for _, v := range q.wanted {
		vars[v] = small.NewVar()
	}
	list := func(of []solve.Var) solve.List {
		var members []solve.Var
		for _, v := range of {
			if vars[v] != 0 {
				members = append(members, vars[v])
			}
		}
		return small.NewList(members...)
	}
	facts, meanings := []solve.Fact{small.NewFact()}, []solve.Fact{0, q.goal}
	small.Need(facts[0], 0, list(q.wanted))
	for _, id := range q.own[q.slot] {
		if f := q.fact(id); f.Kind == rules.Excluded {
			facts, meanings = append(facts, small.NewFact()), append(meanings, id)
			small.Forbid(facts[len(facts)-1], list(f.Vars))
		}
	}
	prover, err := small.Prover(ctx)
	if err != nil {
		return nil, err
	}
	core, minimal, err := prover.Core(ctx, facts, new(callsPerPackage))
	if !minimal {
		return nil, err
	}
	for i, id := range core {
		core[i] = meanings[id]
	}
	return core, nil
}
