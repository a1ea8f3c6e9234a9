package plan

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// blame returns a veto on what brought a new node into the hop: an install, an
// upgrade, a removal, a recommendation or an installed bundle's unmet need.
func (h *Hop) blame(v solve.Var) *rules.Veto {
	picks := make(map[solve.Var]solve.Pick, len(h.Solution.Picks))
	for _, p := range h.Solution.Picks {
		picks[p.Var] = p
	}
	// A veto must undo some change, or the hop would be solved for ever. So where
	// the trail ends or runs in a circle, it falls on the last package on it that
	// was requested or installed.
	var culprit *rules.Slot
	for {
		s := h.Nodes[v].Slot
		if !s.Open() {
			culprit = s
		}
		p, unseen := picks[v]
		delete(picks, v)
		if p.For == 0 && s.Install == nil {
			p = h.neededBy(v)
		}
		if !unseen || p.For == 0 {
			return &rules.Veto{Package: culprit.Package}
		}
		f := &h.Facts[p.Fact]
		if f.Kind != tenonv1.FactKind_FACT_KIND_REQUIRES || f.Demand {
			return &rules.Veto{Package: f.Slot.Package, Target: f.Target}
		}
		if v = p.For; h.Stays(v) {
			// The need is met today, so its provider must be leaving.
			provider := h.Slot(h.State.Matching(f.Target)[0].Bundle.Package)
			if v = h.Picked(provider); v == 0 {
				return &rules.Veto{Package: provider.Package}
			}
		}
	}
}

// neededBy returns a need that an installed dependency moved to v for, if there
// is one that nothing else meets.
func (h *Hop) neededBy(v solve.Var) solve.Pick {
	stay := h.Nodes[v].Slot.Stay
	for id := range solve.Fact(len(h.Facts)) {
		f := &h.Facts[id]
		if f.Kind != tenonv1.FactKind_FACT_KIND_REQUIRES || !h.Solution.Holds(id) || !slices.Contains(f.Others, v) || slices.Contains(f.Others, stay) {
			continue
		}
		metWithout := slices.ContainsFunc(f.Others, func(other solve.Var) bool { return other != v && h.Solution.Picked(other) })
		if i := slices.IndexFunc(f.Vars, h.Solution.Picked); i >= 0 && !metWithout {
			return solve.Pick{Var: v, For: f.Vars[i], Fact: id}
		}
	}
	return solve.Pick{}
}
