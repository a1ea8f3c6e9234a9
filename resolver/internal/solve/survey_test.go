package solve

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSurveyFindsOnlyWhatCanBeSelected(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	possible, found := 0, 0
	for range 2000 {
		p := randomProblem(r, 1, 10)
		// A catalog makes no demands.
		p.rules = slices.DeleteFunc(p.rules, func(r rule) bool { return r.kind == admit || r.kind == need && r.of == 0 })
		var selectable uint
		for _, set := range p.narrow(p.everySet(), func(Fact) bool { return true }) {
			selectable |= set
		}
		var wanted []Var
		for v := range Var(p.vars) {
			wanted = append(wanted, v+1)
		}
		got, err := p.Survey(t.Context(), wanted)
		if err != nil || mask(got)&^selectable != 0 {
			t.Fatalf("got %b, %v; only %b can be selected", mask(got), err, selectable)
		}
		possible, found = possible+bits.OnesCount(selectable), found+len(got)
	}
	if found < possible*95/100 {
		t.Errorf("found only %d of %d", found, possible)
	}
}
