package rules

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
)

// slotIndex says which slots have a candidate with an API or a label.
type slotIndex struct {
	first     map[model.API]*Slot
	all       map[model.API][]*Slot // only for APIs of several slots
	contested []model.API           // the keys of all, in the order found
	labelled  map[string][]*Slot
	indexed   int // how many candidates
}

// updateIndex takes in the candidates that were added since it was last called.
func (b *builder) updateIndex() *slotIndex {
	x := &b.index
	if x.first == nil {
		x.first, x.indexed = make(map[model.API]*Slot, 4*len(b.Slots)), 1
	}
	for ; x.indexed < len(b.Candidates); x.indexed++ {
		n, previous := &b.Candidates[x.indexed], &b.Candidates[x.indexed-1]
		for _, label := range n.Bundle.Labels {
			if x.labelled == nil {
				x.labelled = make(map[string][]*Slot)
			}
			if slots := x.labelled[label]; len(slots) == 0 || slots[len(slots)-1] != n.Slot {
				x.labelled[label] = append(slots, n.Slot)
			}
		}
		if n.Slot == previous.Slot && slices.Equal(n.Bundle.Provides, previous.Bundle.Provides) {
			continue
		}
		for _, api := range n.Bundle.Provides {
			switch first := x.first[api]; {
			case first == nil:
				x.first[api] = n.Slot
			case first == n.Slot:
			case x.all[api] == nil:
				if x.all == nil {
					x.all = make(map[model.API][]*Slot)
				}
				x.all[api], x.contested = []*Slot{first, n.Slot}, append(x.contested, api)
			case !slices.Contains(x.all[api], n.Slot):
				x.all[api] = append(x.all[api], n.Slot)
			}
		}
	}
	return x
}

// slotsFor returns the slots that may have a candidate which matches t.
func (b *builder) slotsFor(t *model.Target) []*Slot {
	if t.Package != "" || t.API != "" && t.API.Exact() {
		return b.appendSlots(nil, model.Trait{Package: t.Package, API: t.API})
	}
	traits, ok := t.Traits()
	if !ok {
		return b.Slots
	}
	var slots []*Slot
	for _, trait := range traits {
		slots = b.appendSlots(slots, trait)
	}
	slices.SortFunc(slots, func(a, b *Slot) int { return a.place - b.place })
	return slices.Compact(slots)
}

func (b *builder) appendSlots(slots []*Slot, trait model.Trait) []*Slot {
	var only *Slot
	switch {
	case trait.Package != "":
		only = b.Slot(trait.Package)
	case trait.Label != "":
		return append(slots, b.updateIndex().labelled[trait.Label]...)
	case b.updateIndex().all[trait.API] != nil:
		return append(slots, b.index.all[trait.API]...)
	default:
		only = b.index.first[trait.API]
	}
	if only == nil {
		return slots
	}
	return append(slots, only)
}
