package solve

import "testing"

// The first choice needs nothing, so the chain behind the second is never reached.
func TestWhatOnlyAPrunedOptionNeedsGetsNoVariable(t *testing.T) {
	var p Problem
	first, last := p.NewVar(), p.NewVar()
	p.Need(Always, 0, p.NewList(first, last))
	for range mostPrunings {
		next := p.NewVar()
		p.Need(p.NewFact(), last, p.NewList(next))
		last = next
	}
	var e encoder
	if _, err := e.encode(&p, true); err != nil || e.vars != reserved+1 {
		t.Errorf("got %d variables and the error %v, want one", e.vars-reserved, err)
	}
}
