package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// question is one case, put to the solver.
type question struct {
	*inquiry
	plan.Shortfall
	slot    *rules.Slot
	refusal *plan.Refusal // why the package must stay as it is, or nil

	// In solver calls: what it has spent before the work in hand, what that work may
	// spend, and how much of that is left.
	spent, allowed int
	budget         *int

	goal    solve.Fact  // what cannot be; zero if that takes no solver to see
	wanted  []solve.Var // for an install: the offers that it did not get
	best    solve.Fact  // that it takes the first of them
	probes  []probe
	core    []solve.Fact
	tangled bool // the budget ran out before the core was minimal
	told    story
	answer  Answer
}

// probe asks whether one requirement of the best candidate can be met.
type probe struct {
	need  solve.Fact
	met   solve.Fact
	unmet bool
}

// pose states every question before it makes the provers, one for each hop.
func pose(ctx context.Context, cases []Case) ([]*question, error) {
	inquiries := make(map[*plan.Hop]*inquiry)
	questions := make([]*question, len(cases))
	for i, c := range cases {
		if inquiries[c.Hop] == nil {
			inquiries[c.Hop] = newInquiry(c.Plan, c.Hop)
		}
		questions[i] = &question{inquiry: inquiries[c.Hop], Shortfall: c.Shortfall, slot: c.Hop.Slot(c.Package), refusal: c.Hop.Refusal(c.Package)}
		questions[i].stateGoal()
	}
	for _, q := range questions {
		if q.goal != 0 && q.prover == nil {
			var err error
			if q.prover, err = q.clauses.Prover(ctx); err != nil {
				return nil, err
			}
		}
	}
	return questions, nil
}

func (q *question) blocked() bool { return q.Kind == plan.Blocked }

// end returns the bundle that the package ends with. It must have one.
func (q *question) end() *model.Bundle { return q.plan.End().Find(q.Package).Bundle }

func (q *question) stateGoal() {
	s := q.slot
	switch {
	case s.Remove && !s.Barred:
		q.goal = s.Root
		return
	case s.Install == nil, s.Choices.Miss != "", q.Kind == plan.Stranded, q.blocked() && s.Installed != nil:
		return
	case q.blocked():
		q.goal, q.wanted = s.Root, s.Vars
	default:
		q.wanted = s.Vars[:slices.Index(s.Vars, q.hop.Picked(s))]
		q.goal = q.assume(rules.Fact{Kind: rules.Requested, Slot: s, Vars: q.wanted})
		q.statePicks()
	}
	q.best = q.assume(rules.Fact{Kind: rules.Requested, Slot: s, Vars: q.wanted[:1]})
	for _, id := range q.own[s] {
		if f := q.fact(id); f.Kind == rules.Requires && f.Vars[0] == q.wanted[0] {
			q.probes = append(q.probes, probe{need: id, met: q.assume(rules.Fact{Vars: q.outside(s, f.Others)})})
		}
	}
}

// statePicks states what the installs before this one took.
func (q *question) statePicks() {
	for _, s := range q.hop.Slots[len(q.picks):max(len(q.picks), slices.Index(q.hop.Slots, q.slot))] {
		var id solve.Fact
		if v := q.hop.Picked(s); v != 0 && len(s.Vars) > 1 {
			id = q.assume(rules.Fact{Kind: rules.Picked, Slot: s, Vars: []solve.Var{v}})
		}
		q.picks = append(q.picks, id)
	}
}

// premises returns the facts that held when the goal was tried: for a blocked
// package the demands admitted before it; for one held back all of them, and the
// picks before its own.
func (q *question) premises() []solve.Fact {
	facts := make([]solve.Fact, 0, len(q.hop.Facts)+len(q.picks))
	for id := range solve.Fact(len(q.hop.Facts)) {
		f := q.hop.Facts[id]
		switch {
		case f.Kind == rules.Wish, id == q.slot.Root, !q.hop.Solution.Holds(id):
		case !f.Demand || !q.blocked() || f.Kind != rules.Requires && id < q.goal:
			facts = append(facts, id)
		}
	}
	if !q.blocked() {
		for _, id := range q.picks[:slices.Index(q.hop.Slots, q.slot)] {
			if id != 0 {
				facts = append(facts, id)
			}
		}
	}
	return facts
}

// byRelevance sorts facts after the goal so that, of several cores, the one found
// is the nearest: a fault of the package's own before one of a dependency, and
// either before a clash with something else.
func (q *question) byRelevance(facts []solve.Fact) []solve.Fact {
	rank := func(id solve.Fact) int {
		f := q.fact(id)
		own, deadEnd := f.Slot == q.slot, f.Kind == rules.Requires && len(f.Others) == 0
		switch {
		case own && f.Kind == rules.Excluded:
			return 0
		case own && deadEnd:
			return 1
		case own:
			return 2
		case f.Kind == rules.Excluded || deadEnd:
			return 3
		case f.Kind == rules.Installed || f.Kind == rules.Removed:
			return 5
		case f.Kind == rules.Requested:
			return 6
		case f.Kind == rules.Picked:
			return 7
		default:
			return 4
		}
	}
	slices.SortStableFunc(facts[1:], func(a, b solve.Fact) int { return cmp.Compare(rank(a), rank(b)) })
	return facts
}

// isRoot reports whether f says that a package is requested, installed, removed or picked.
func isRoot(f *rules.Fact) bool { return f.Kind < rules.Requires }
