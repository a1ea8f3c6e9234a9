package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// addSlots makes the slots and nodes of all that is requested or installed.
func (h *Hop) addSlots(ctx context.Context) {
	r := h.Request
	for _, install := range r.Installs {
		s := h.slot(install.Package)
		s.Install, s.Choices = install, Choose(r.Scope, install, h.State.Find(install.Package))
	}
	for _, name := range r.Removes {
		h.slot(name).Remove = true
	}
	for _, there := range h.State.Installed {
		h.slot(there.Bundle.Package).Installed = there
	}

	nodes := 1 + len(h.State.Installed)
	for _, s := range h.Slots {
		if s.Veto = h.Veto(s.Package, nil); len(h.Slots) == 1 && s.Veto == nil {
			s.Choices.Offers = h.upToSure(ctx, s)
		}
		nodes += len(s.Choices.Offers)
	}
	h.Nodes, h.Facts = make([]Node, 1, nodes), make([]Fact, 1, 1+len(h.Slots))
	h.Problem.Grow(3*len(h.Slots), 2*nodes)
	for _, s := range h.Slots {
		s.Vars = make([]solve.Var, 0, len(s.Choices.Offers)+1)
		for _, offer := range s.Choices.Offers {
			h.addNode(s, offer)
		}
		if s.Installed == nil {
			continue
		}
		s.Stay = h.addNode(s, Offer{Bundle: s.Installed.Bundle})
		if s.Install == nil && !s.Remove && s.Installed.Origin == tenonv1.Origin_ORIGIN_DEPENDENCY && r.Policy.Adds() {
			for _, offer := range dependencyOffers(r.Scope, s.Installed) {
				h.addNode(s, offer)
			}
		}
	}
}

// upToSure returns the offers of a package that is alone in its hop, and stays
// alone, as far as the first that fits. No later one could be picked, or blamed.
func (h *Hop) upToSure(ctx context.Context, s *Slot) []Offer {
	demands := func(c *model.Constraint) bool { return c.Target != nil }
	for i, offer := range s.Choices.Offers {
		if slices.ContainsFunc(offer.Bundle.Constraints, demands) {
			break
		}
		if cause, err := h.exclusion(ctx, &Node{Offer: offer, Slot: s}); err == nil && cause.Reason == "" {
			return s.Choices.Offers[:i+1]
		}
	}
	return s.Choices.Offers
}

// addRoots states the demands in the order of their admission, removals first,
// and the roots in the order of the walk, installs first.
func (h *Hop) addRoots() {
	p := &h.Problem
	for _, s := range h.Slots {
		if s.Remove && s.Installed != nil && s.Veto == nil {
			s.Root = h.AddFact(Fact{Kind: tenonv1.FactKind_FACT_KIND_REMOVED, Slot: s, Vars: s.Vars, Demand: true})
			p.Forbid(s.Root, p.NewList(s.Stay))
			p.Admit(s.Root)
		}
	}
	for _, s := range h.Slots[:len(h.Request.Installs)] {
		switch {
		case s.Choices.Miss != "":
		case s.Installed != nil:
			h.stays(s)
		default:
			s.Root = h.AddFact(Fact{Kind: tenonv1.FactKind_FACT_KIND_REQUESTED, Slot: s, Vars: s.Vars, Demand: true})
			p.Need(s.Root, 0, p.NewList(s.Vars...))
			p.Admit(s.Root)
		}
	}
	for _, there := range h.State.Installed {
		switch s := h.Slot(there.Bundle.Package); {
		case s.Root == 0:
			h.stays(s)
		case s.Remove:
			p.Keep(solve.Always, p.NewList(s.Stay))
		}
	}
}

func (h *Hop) stays(s *Slot) {
	s.Root = h.AddFact(Fact{Kind: tenonv1.FactKind_FACT_KIND_INSTALLED, Slot: s, Vars: s.Vars})
	h.Problem.Need(s.Root, 0, h.Problem.NewList(s.Vars...))
}

// admitRepairs demands, last and by package, what installed bundles lack today.
func (h *Hop) admitRepairs() {
	slices.SortStableFunc(h.repairs, func(a, b solve.Fact) int {
		return cmp.Compare(h.Facts[a].Slot.Package, h.Facts[b].Slot.Package)
	})
	for _, f := range h.repairs {
		h.Problem.Admit(f)
	}
}
