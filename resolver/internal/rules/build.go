package rules

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const (
	required    = tenonv1.Intent_INTENT_REQUIRED
	recommended = tenonv1.Intent_INTENT_RECOMMENDED
)

// builder is a problem while it is stated.
type builder struct {
	*Problem
	history History
	barred  Barred
	pilot   *Pilot
	guides  Guides
	offered Offered

	previews previews
	added    map[*model.Bundle]solve.Var // the candidates of open slots
	rows     map[*model.Package]*row
	options  map[optionsKey]solve.List
	index    slotIndex
	unused   []Fact       // the rest of the last block
	repairs  []solve.Fact // what installed bundles lack today
}

// Build states the next hop.
func Build(ctx context.Context, in Input) (*Problem, error) {
	size := len(in.Request.Installs) + len(in.Request.Removes) + len(in.State.Installed)
	var b builder
	for {
		b = builder{
			Problem: &Problem{Request: in.Request, State: in.State, slots: make(map[string]*Slot, size)},
			history: in.History, barred: in.Barred, guides: in.Guides, pilot: in.Pilot, offered: in.Offered, previews: b.previews,
		}
		if err := b.build(ctx); err != nil || !b.previews.admitMore() {
			return b.Problem, err
		}
	}
}

func (b *builder) build(ctx context.Context) error {
	b.addSlots(ctx)
	b.addRoots()
	b.addNeighbors()
	// Expanding a candidate may add more.
	for v := solve.Var(1); int(v) < len(b.Candidates); v++ {
		if v%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := b.expand(ctx, v); err != nil {
			return err
		}
	}
	b.admitRepairs()
	b.separateVersions()
	b.forbidExcluded()
	if len(b.Slots) > 1 {
		b.separateConflicts(ctx)
		b.separateProviders()
	}
	return ctx.Err()
}

// slot returns the slot of a package, made if need be.
func (b *builder) slot(name string) *Slot {
	s := b.slots[name]
	if s == nil {
		s = &Slot{Package: name, place: len(b.Slots)}
		b.Slots, b.slots[name] = append(b.Slots, s), s
	}
	return s
}

// addOffer is addCandidate for a bundle that is not installed.
func (b *builder) addOffer(ctx context.Context, s *Slot, offer Offer) solve.Var {
	offer.Bundle = b.Request.Arriving(ctx, b.State, s.Install, offer.Bundle)
	return b.addCandidate(s, offer)
}

func (b *builder) addCandidate(s *Slot, offer Offer) solve.Var {
	v := b.Clauses.NewVar()
	b.Candidates = append(doubled(b.Candidates), Candidate{Offer: offer, Slot: s})
	s.Vars = append(s.Vars, v)
	return v
}

// factsPerBlock bounds how many facts are allocated at once.
const factsPerBlock = 200

// noFact stands for solve.Always.
var noFact Fact

// addFact gives f a number. It binds nothing until a clause has that number.
func (b *builder) addFact(f Fact) solve.Fact {
	if len(b.unused) == 0 {
		b.unused = make([]Fact, min(len(b.Facts), factsPerBlock))
	}
	b.unused[0] = f
	b.Facts, b.unused = append(doubled(b.Facts), &b.unused[0]), b.unused[1:]
	return b.Clauses.NewFact()
}

// doubled returns s with room for one more. append alone grows a long slice by a
// quarter, and so copies it five times over.
func doubled[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return slices.Grow(s, len(s)+1)
}
