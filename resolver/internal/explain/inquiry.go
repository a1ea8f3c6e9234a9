package explain

import (
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// inquiry is a copy of a solved hop's problem, with the extra facts that
// questions about it need.
type inquiry struct {
	plan    *plan.Plan
	hop     *plan.Hop
	clauses *solve.Problem
	extra   []rules.Fact // numbered on from the hop's own
	picks   []solve.Fact // by install, as far as needed: what it took, if it had a choice
	prover  *solve.Prover

	own        map[*rules.Slot][]solve.Fact // the hop's needs and exclusions
	clashing   []bool                       // by variable
	addableFor map[*model.Target]bool       // what canAdd has found
	addable    func() []*model.Bundle       // the candidates of open slots
}

func newInquiry(p *plan.Plan, h *plan.Hop) *inquiry {
	in := &inquiry{plan: p, hop: h, clauses: h.Clauses.Extended(), own: make(map[*rules.Slot][]solve.Fact), clashing: h.Clashing()}
	in.addableFor = make(map[*model.Target]bool)
	for id := range solve.Fact(len(h.Facts)) {
		if f := h.Facts[id]; f.Kind == rules.Requires || f.Kind == rules.Excluded {
			in.own[f.Slot] = append(in.own[f.Slot], id)
		}
	}
	in.addable = sync.OnceValue(func() (bundles []*model.Bundle) {
		for _, c := range h.Candidates[1:] {
			if c.Slot.Open() {
				bundles = append(bundles, c.Bundle)
			}
		}
		return bundles
	})
	return in
}

func (in *inquiry) fact(id solve.Fact) *rules.Fact {
	if own := in.hop.Facts; int(id) >= len(own) {
		return &in.extra[int(id)-len(own)]
	}
	return in.hop.Facts[id]
}

// assume adds the fact that one of f.Vars is selected.
func (in *inquiry) assume(f rules.Fact) solve.Fact {
	id := in.clauses.NewFact()
	in.extra = append(in.extra, f)
	in.clauses.Need(id, 0, in.clauses.NewList(f.Vars...))
	return id
}

func (in *inquiry) bundle(v solve.Var) *model.Bundle { return in.hop.Candidates[v].Bundle }

func (in *inquiry) slotOf(v solve.Var) *rules.Slot { return in.hop.Candidates[v].Slot }

func (in *inquiry) bundles(vars []solve.Var) []*model.Bundle {
	bundles := make([]*model.Bundle, len(vars))
	for i, v := range vars {
		bundles[i] = in.bundle(v)
	}
	return bundles
}

// outside returns those of vars that are of another package than s.
func (in *inquiry) outside(s *rules.Slot, vars []solve.Var) []solve.Var {
	return slices.DeleteFunc(slices.Clone(vars), func(v solve.Var) bool { return in.slotOf(v) == s })
}

// byPackage groups vars, in the order in which their packages first appear.
func (in *inquiry) byPackage(vars []solve.Var) [][]solve.Var { return groupBy(vars, in.slotOf) }

func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := make(map[K]int)
	for _, item := range items {
		k := key(item)
		i, ok := places[k]
		if !ok {
			i, places[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// unsupported returns the required resources of b that could not be applied after the hop.
func (in *inquiry) unsupported(b *model.Bundle) []*model.Resource {
	return check.Resources{Policy: in.plan.Request.Policy}.Unsupported(in.hop.After, b)
}

// applicable reports whether b would pass the check of its resources after the hop.
func (in *inquiry) applicable(b *model.Bundle) bool {
	return len(in.unsupported(b)) == 0 && check.Resources{Policy: in.plan.Request.Policy}.Refused(b) == ""
}
