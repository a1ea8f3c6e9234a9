package steps

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/disjoint"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// chainHops makes each move wait for the earlier hops of all that is tied to it.
// So that the waits grow only with the moves, one move of each hop waits for the
// whole hop before, and the others wait for that one.
func (o *ordering) chainHops(hops []span) {
	ties := o.ties()
	latest := make([][]int, len(o.moves)) // by tie: the moves of its latest hop
	for _, hop := range hops {
		byTie := make(map[int][]int)
		for _, i := range o.listed[hop.start:hop.end] {
			byTie[ties[i]] = append(byTie[ties[i]], i)
		}
		for tie, moves := range byTie {
			if latest[tie] != nil {
				o.waitFor(latest[tie], moves, func(i int) bool { return ties[i] == tie })
			}
			latest[tie] = moves
		}
	}
}

// waitFor makes all of later wait for all of earlier. later are of one hop, tied,
// and in the order listed.
func (o *ordering) waitFor(earlier, later []int, tied func(move int) bool) {
	first := later[0]
	for _, i := range later {
		switch {
		case slices.ContainsFunc(o.waits[i], tied): // it waits through that one
		case i == first || o.arePeers(i, first):
			o.waits[i] = append(o.waits[i], earlier...)
		default:
			o.waits[i] = append(o.waits[i], first)
		}
	}
}

// ties numbers the moves so that two share a number when one must wait for the
// earlier hops of the other's package. Two packages that only use the same
// unchanging one are not tied.
func (o *ordering) ties() []int {
	items := make(map[string]int)
	var sets disjoint.Sets
	for _, m := range o.moves {
		if _, ok := items[m.Subject().Package]; !ok {
			items[m.Subject().Package] = sets.Add()
		}
	}
	if len(items) > 1 {
		join := func(a, b string) { sets.Join(items[a], items[b]) }
		changes := func(name string) bool { _, ok := items[name]; return ok }
		o.tieRivals(join)
		states := []*state.State{o.Today()}
		for _, h := range o.Hops {
			states = append(states, h.After)
		}
		for _, s := range states {
			for _, installed := range s.Installed {
				if changes(installed.Package) {
					o.used(s, installed.Bundle, changes, func(used string, _ bool) { join(installed.Package, used) })
				}
			}
		}
	}
	ties := make([]int, len(o.moves))
	for i, m := range o.moves {
		ties[i] = sets.Find(items[m.Subject().Package])
	}
	return ties
}

// tieRivals joins each new bundle to those, gone by then, that it could not be
// installed with.
func (o *ordering) tieRivals(join func(a, b string)) {
	owners := make(map[model.API]string)
	var gone, forbidding []*model.Bundle
	joinOwners := func(b *model.Bundle) {
		for _, api := range b.Owned() {
			if owner, ok := owners[api]; ok {
				join(owner, b.Package)
			}
		}
	}
	for _, h := range o.Hops {
		for _, c := range h.Changes {
			if c.From == nil {
				continue
			}
			joinOwners(c.From.Bundle)
			for _, api := range c.From.Owned() {
				owners[api] = c.From.Package
			}
			if gone = append(gone, c.From.Bundle); state.MayForbid(c.From.Bundle) {
				forbidding = append(forbidding, c.From.Bundle)
			}
		}
		for _, c := range h.Changes {
			if c.To == nil {
				continue
			}
			joinOwners(c.To.Bundle)
			rivals := forbidding
			if state.MayForbid(c.To.Bundle) {
				rivals = gone
			}
			for _, b := range rivals {
				if o.conflict(b, c.To.Bundle) {
					join(b.Package, c.To.Package)
				}
			}
		}
	}
}
