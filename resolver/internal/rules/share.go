package rules

import (
	"slices"
	"unique"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// factKey identifies a fact among those of a slot.
type factKey struct {
	constraint *model.Constraint
	cause      unique.Handle[[2]string] // an exclusion's reason and detail
}

// share adds v to the fact that other bundles of its package have made for the
// same cause, or else makes that fact from f.
func (b *builder) share(v solve.Var, f Fact) solve.Fact {
	s, key := b.Candidates[v].Slot, factKey{constraint: f.Constraint}
	if f.Kind == Excluded {
		key.cause = unique.Make([2]string{f.Reason, f.Detail})
	}
	id := s.shared[key]
	if id == 0 {
		if s.shared == nil {
			s.shared = make(map[factKey]solve.Fact, len(b.Candidates[v].Bundle.Constraints))
		}
		at, _ := slices.BinarySearch(s.Vars, v)
		f.Slot, f.Vars = s, s.Vars[at:at+1:at+1]
		id = b.addFact(f)
		s.shared[key] = id
	} else if vars := b.Facts[id].Vars; vars[len(vars)-1] != v { // a bundle may state one constraint twice
		b.Facts[id].Vars = append(vars, v)
	}
	return id
}
