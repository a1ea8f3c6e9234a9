package explain

import (
	"cmp"
	"context"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const (
	requested = tenonv1.FactKind_FACT_KIND_REQUESTED
	installed = tenonv1.FactKind_FACT_KIND_INSTALLED
	removed   = tenonv1.FactKind_FACT_KIND_REMOVED
	picked    = tenonv1.FactKind_FACT_KIND_PICKED
	requires  = tenonv1.FactKind_FACT_KIND_REQUIRES
	conflicts = tenonv1.FactKind_FACT_KIND_CONFLICTS
	sharedAPI = tenonv1.FactKind_FACT_KIND_SHARED_API
	excluded  = tenonv1.FactKind_FACT_KIND_EXCLUDED
)

// inquiry is a solved hop, with the extra facts that questions about it need.
type inquiry struct {
	hop    *plan.Hop
	stated solve.Fact   // the hop's own facts are those below this
	picks  []solve.Fact // by install, as far as needed: what it took, if it had a choice
	prover *solve.Prover

	own     map[*rules.Slot][]solve.Fact // the hop's needs and exclusions
	clashes []bool                       // by variable: a conflict or a shared API is about it
}

func newInquiry(h *plan.Hop) *inquiry {
	q := &inquiry{hop: h, stated: solve.Fact(len(h.Facts)), own: make(map[*rules.Slot][]solve.Fact), clashes: make([]bool, len(h.Nodes))}
	for id := range q.stated {
		switch f := &h.Facts[id]; f.Kind {
		case requires, excluded:
			q.own[f.Slot] = append(q.own[f.Slot], id)
		case conflicts, sharedAPI:
			for _, v := range slices.Concat(f.Vars, f.Others) {
				q.clashes[v] = true
			}
		default:
		}
	}
	return q
}

// failure is one package's trouble, as questions for the solver.
type failure struct {
	Trouble
	*inquiry
	slot   *rules.Slot
	budget *int // the solver calls that are left for it

	goal   solve.Fact  // what cannot be; zero if that takes no solver to see
	wanted []solve.Var // for an install: the offers that it did not get
	best   solve.Fact  // that it takes the first of them
	probes []probe
	core   []solve.Fact
}

// probe asks whether one requirement of the best candidate can be met.
type probe struct {
	need  solve.Fact
	met   solve.Fact
	unmet bool
}

// openCases states every question before it makes the provers, one for each hop.
func openCases(ctx context.Context, troubles []Trouble) ([]*failure, error) {
	inquiries := make(map[*plan.Hop]*inquiry)
	cases := make([]*failure, len(troubles))
	for i, t := range troubles {
		h := t.Fate.Hop
		if inquiries[h] == nil {
			inquiries[h] = newInquiry(h)
		}
		cases[i] = &failure{Trouble: t, inquiry: inquiries[h], slot: h.Slot(t.Status.Package)}
		cases[i].ask()
	}
	for _, c := range cases {
		if c.goal != 0 && c.prover == nil {
			var err error
			if c.prover, err = c.hop.Problem.Prover(ctx); err != nil {
				return nil, err
			}
		}
	}
	return cases, nil
}

func (c *failure) ask() {
	h, s := c.hop, c.slot
	switch {
	case s.Remove && s.Veto == nil:
		c.goal = s.Root
		return
	case s.Install == nil, s.Choices.Miss != "", c.Fate.Reason == tenonv1.ReasonStranded, c.Fate.Blocked && s.Installed != nil:
		return
	case c.Fate.Blocked:
		c.goal, c.wanted = s.Root, s.Vars
	default:
		c.wanted = s.Vars[:slices.Index(s.Vars, h.Picked(s))]
		c.goal = c.demand(rules.Fact{Kind: requested, Slot: s, Vars: c.wanted})
		c.notePicks()
	}
	c.best = c.demand(rules.Fact{Vars: c.wanted[:1]})
	for _, id := range c.own[s] {
		if f := h.Facts[id]; f.Kind == requires && f.Vars[0] == c.wanted[0] {
			others := slices.DeleteFunc(slices.Clone(f.Others), func(v solve.Var) bool { return h.Nodes[v].Slot == s })
			c.probes = append(c.probes, probe{need: id, met: c.demand(rules.Fact{Vars: others})})
		}
	}
}

// demand adds the fact that one of f.Vars is selected.
func (q *inquiry) demand(f rules.Fact) solve.Fact {
	id := q.hop.AddFact(f)
	q.hop.Problem.Need(id, 0, q.hop.Problem.NewList(f.Vars...))
	return id
}

// notePicks states what the installs before this one took.
func (c *failure) notePicks() {
	for _, s := range c.hop.Slots[len(c.picks):max(len(c.picks), slices.Index(c.hop.Slots, c.slot))] {
		var id solve.Fact
		if v := c.hop.Picked(s); v != 0 && len(s.Vars) > 1 {
			id = c.demand(rules.Fact{Kind: picked, Slot: s, Vars: []solve.Var{v}})
		}
		c.picks = append(c.picks, id)
	}
}

// context returns the facts that held when the goal was tried: for a blocked
// package the demands admitted before it; for one held back all of them, and the
// picks before its own.
func (c *failure) context() []solve.Fact {
	facts := make([]solve.Fact, 0, int(c.stated)+len(c.picks))
	for id := range c.stated {
		f := &c.hop.Facts[id]
		switch {
		case f.Kind == tenonv1.FactKind_FACT_KIND_UNSPECIFIED, id == c.slot.Root, !c.hop.Solution.Holds(id):
		case !f.Demand || !c.Fate.Blocked || f.Kind != requires && id < c.goal:
			facts = append(facts, id)
		}
	}
	if !c.Fate.Blocked {
		for _, id := range c.picks[:slices.Index(c.hop.Slots, c.slot)] {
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
func (c *failure) byRelevance(facts []solve.Fact) []solve.Fact {
	rank := func(id solve.Fact) int {
		f := &c.hop.Facts[id]
		own := f.Slot == c.slot
		switch {
		case own && f.Kind == excluded:
			return 0
		case own && f.Kind == requires && len(f.Others) == 0:
			return 1
		case own:
			return 2
		case f.Kind == excluded || f.Kind == requires && len(f.Others) == 0:
			return 3
		case f.Kind == installed || f.Kind == removed:
			return 5
		case f.Kind == requested:
			return 6
		case f.Kind == picked:
			return 7
		default:
			return 4
		}
	}
	slices.SortStableFunc(facts[1:], func(a, b solve.Fact) int { return cmp.Compare(rank(a), rank(b)) })
	return facts
}
