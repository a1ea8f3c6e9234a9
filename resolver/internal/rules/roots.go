package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// addSlots makes the slots and candidates of all that is requested or installed.
func (b *builder) addSlots(ctx context.Context) {
	r := b.Request
	for _, install := range r.Installs {
		s := b.slot(install.Package)
		s.Install, s.Choices = install, b.guides.Choose(r, b.State, install, b.history[install.Package])
	}
	for _, name := range r.Removes {
		b.slot(name).Remove = true
	}
	for _, installed := range b.State.Installed {
		b.slot(installed.Package).Installed = installed
	}
	if b.isSettled(ctx) {
		b.Slots[0].Choices.Offers = b.Slots[0].Choices.Offers[:1]
	}

	size := 1 + len(b.State.Installed)
	for _, s := range b.Installs() {
		size += len(s.Choices.Offers)
	}
	b.Candidates, b.Facts = make([]Candidate, 1, size), append(make([]*Fact, 0, 1+len(b.Slots)), &noFact)
	b.Clauses.Grow(3*len(b.Slots), 2*size)
	for _, s := range b.Slots {
		s.Barred, s.Vars = b.barred.Change(s.Package), make([]solve.Var, 0, len(s.Choices.Offers)+1)
		for _, offer := range s.Choices.Offers {
			b.addOffer(ctx, s, offer)
		}
		wanted, allowed := b.unaskedMoves(s)
		for _, offer := range wanted {
			b.addOffer(ctx, s, offer)
		}
		if s.Installed != nil {
			s.Current = b.addCandidate(s, Offer{Bundle: s.Installed.Bundle})
		}
		for _, offer := range allowed {
			b.addOffer(ctx, s, offer)
		}
	}
}

// isSettled reports whether the hop is one fresh install that is certain to take the best
// of several offers: that says nothing of other bundles, and nothing rules it out.
// Most requests are like that, and the other offers could not change the answer.
func (b *builder) isSettled(ctx context.Context) bool {
	if len(b.Slots) != 1 {
		return false
	}
	s := b.Slots[0]
	if len(s.Choices.Offers) < 2 || s.Installed != nil || b.barred.Change(s.Package) {
		return false
	}
	best := Candidate{Offer: s.Choices.Offers[0], Slot: s}
	if slices.ContainsFunc(best.Bundle.Constraints, func(c *model.Constraint) bool { return c.Target != nil }) ||
		len(b.wishedAPIs(best.Bundle)) > 0 {
		return false
	}
	best.Bundle = b.Request.Arriving(ctx, b.State, s.Install, best.Bundle)
	cause, err := b.exclusion(ctx, &best)
	return cause == nil && err == nil
}

// unaskedMoves returns what else a package takes before staying, and after.
// A dependency prefers to stay, but may take a successor in its own channel.
func (b *builder) unaskedMoves(s *Slot) (wanted, allowed []Offer) {
	switch {
	case s.Install != nil:
		allowed = b.lastResorts(s, s.Choices)
	case s.Remove:
	case b.pilot != nil && b.pilot.Moves != nil:
		return b.pilot.Moves(b.State, s.Installed)
	case b.pilot == nil && s.Installed.Origin == tenonv1.Origin_ORIGIN_DEPENDENCY && b.Request.Policy.Adds():
		c := Choose(b.Request, b.State, &request.Install{Package: s.Package, Catalog: s.Installed.CatalogName()}, nil)
		allowed = slices.Concat(c.Offers, b.lastResorts(s, c))
	}
	return nil, allowed
}

// addRoots states the demands in the order of their admission, removals first,
// and the roots in the order of the walk, installs first.
func (b *builder) addRoots() {
	clauses := &b.Clauses
	for _, s := range b.Slots {
		if s.Remove && s.Installed != nil && !s.Barred {
			s.Root = b.addFact(Fact{Kind: Removed, Slot: s, Vars: s.Vars, Demand: true})
			clauses.Forbid(s.Root, clauses.NewList(s.Current))
			clauses.Admit(s.Root)
		}
	}
	for _, s := range b.Installs() {
		switch {
		case s.Choices.Miss != "":
		case s.Installed != nil:
			b.keep(s)
		default:
			s.Root = b.addFact(Fact{Kind: Requested, Slot: s, Vars: s.Vars, Demand: true})
			clauses.Need(s.Root, 0, clauses.NewList(s.Vars...))
			clauses.Admit(s.Root)
		}
	}
	for _, installed := range b.State.Installed {
		switch s := b.Slot(installed.Package); {
		case s.Root == 0:
			b.keep(s)
		case s.Remove:
			clauses.Keep(solve.Always, clauses.NewList(s.Current))
		}
	}
}

// keep states that an installed package has some bundle after the hop.
func (b *builder) keep(s *Slot) {
	s.Root = b.addFact(Fact{Kind: Installed, Slot: s, Vars: s.Vars})
	b.Clauses.Need(s.Root, 0, b.Clauses.NewList(s.Vars...))
}

// admitRepairs demands, last and by package, what installed bundles lack today.
func (b *builder) admitRepairs() {
	slices.SortStableFunc(b.repairs, func(x, y solve.Fact) int {
		return cmp.Compare(b.Facts[x].Slot.Package, b.Facts[y].Slot.Package)
	})
	for _, f := range b.repairs {
		b.Clauses.Admit(f)
	}
}
