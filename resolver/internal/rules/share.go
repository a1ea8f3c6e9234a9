package rules

import (
	"slices"
	"unique"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// scannedFacts is how many of a slot's facts are looked through before they get a map.
const scannedFacts = 24

// sharedFacts are the facts that a slot's candidates can have in common.
type sharedFacts struct {
	few  []sharedFact
	many map[factKey]solve.Fact
}

type sharedFact struct {
	factKey
	id solve.Fact
}

// factKey identifies a fact among those of a slot.
type factKey struct {
	constraint *model.Constraint
	cause      unique.Handle[[2]string] // an exclusion's reason and detail
}

func (s *sharedFacts) find(key factKey) solve.Fact {
	for _, f := range s.few {
		if f.factKey == key {
			return f.id
		}
	}
	return s.many[key]
}

func (s *sharedFacts) add(key factKey, id solve.Fact, expected int) {
	if len(s.few) < scannedFacts {
		s.few = append(slices.Grow(s.few, max(min(expected, scannedFacts)-len(s.few), 0)), sharedFact{key, id})
		return
	}
	if s.many == nil {
		s.many = make(map[factKey]solve.Fact)
	}
	s.many[key] = id
}

// share adds v to the fact that other bundles of its package have made for the
// same cause, or else makes that fact from f.
func (b *builder) share(v solve.Var, f Fact) solve.Fact {
	n, key := &b.Candidates[v], factKey{constraint: f.Constraint}
	if f.Kind == Excluded {
		key.cause = unique.Make([2]string{f.Reason, f.Detail})
	}
	id := n.Slot.shared.find(key)
	if id == 0 {
		at, _ := slices.BinarySearch(n.Slot.Vars, v)
		f.Slot, f.Vars = n.Slot, n.Slot.Vars[at:at+1:at+1]
		id = b.addFact(f)
		n.Slot.shared.add(key, id, len(n.Bundle.Constraints))
	} else if vars := b.Facts[id].Vars; vars[len(vars)-1] != v { // a bundle may state one constraint twice
		b.Facts[id].Vars = append(vars, v)
	}
	return id
}
