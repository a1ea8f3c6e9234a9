// Package plan takes a request hop by hop to its end state, and says how to get
// there: ordered steps, resources, conditions and warnings.
package plan

import (
	"context"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// Plan is the hops that a request leads to.
type Plan struct {
	Request *request.Request
	// Hops has at least one. The last may move nothing.
	Hops []*Hop
	// beyond is what would follow but for maxHops. It is planned only to tell a
	// package that is held back from one that must wait for a later hop.
	beyond  []*Hop
	configs configs
	// Solves counts the problems that were solved for it.
	Solves int
}

// Make plans a request.
func Make(ctx context.Context, r *request.Request) (*Plan, error) {
	p := &Plan{Request: r}
	var vetoes []*rules.Veto
	for {
		var err error
		if p.Hops, err = p.takeHops(ctx, rules.Today(r), 0, r.Policy.MaxHops, vetoes); err != nil {
			return nil, err
		}
		veto, err := p.checkConfigs(ctx)
		if err != nil {
			return nil, err
		}
		if veto == nil {
			break
		}
		vetoes = append(vetoes, veto)
	}

	last := p.last()
	if len(last.Moves) > 0 && last.Number == r.Policy.MaxHops && slices.ContainsFunc(last.installs(), last.short) {
		var err error
		if p.beyond, err = p.takeHops(ctx, last.After, last.Number, 0, vetoes); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// takeHops goes on from a state, which done hops have led to, until nothing
// moves or the hop numbered limit is taken.
func (p *Plan) takeHops(ctx context.Context, state *rules.State, done, limit int, vetoes []*rules.Veto) ([]*Hop, error) {
	var hops []*Hop
	for number := done + 1; ; number++ {
		h, err := p.takeHop(ctx, state, number, vetoes)
		if err != nil {
			return nil, err
		}
		hops, state = append(hops, h), h.After
		if len(h.Moves) == 0 || number == limit || h.settled() {
			return hops, nil
		}
	}
}

func (p *Plan) last() *Hop { return p.Hops[len(p.Hops)-1] }

// Today returns the state before the plan.
func (p *Plan) Today() *rules.State { return p.Hops[0].State }

// End returns the state after the plan.
func (p *Plan) End() *rules.State { return p.last().After }

// Fate is how a package falls short. The zero Fate is none.
type Fate struct {
	Blocked bool
	Reason  string        // if it is not blocked: HeldBack or Stranded
	Hop     *Hop          // the hop that tells why
	Choices rules.Choices // if it is stranded: from where it ends
}

// Fate returns how a package falls short of what was asked.
func (p *Plan) Fate(name string) Fate {
	last := p.last()
	s := last.Slot(name)
	switch {
	case s == nil:
		return Fate{}
	case last.blocks(s):
		return Fate{Blocked: true, Hop: tellingHop(p.Hops, name, (*Hop).blocks)}
	case s.Install == nil:
		return Fate{}
	}

	end, hops := p.End().Find(name), p.Hops
	if last.short(s) {
		hops = slices.Concat(hops, p.beyond)
	}
	final := hops[len(hops)-1]
	if final.After.Find(name) != end {
		return Fate{} // only maxHops stops it
	}
	if final.short(final.Slot(name)) {
		return Fate{Reason: tenonv1.ReasonHeldBack, Hop: tellingHop(hops, name, (*Hop).short)}
	}
	if end.Hop > 0 && end.Previous == nil {
		// What it was added as may have no edge to the candidate that did not fit.
		if h := hops[end.Hop-1]; h.short(h.Slot(name)) {
			return Fate{Reason: tenonv1.ReasonHeldBack, Hop: h}
		}
	}
	if end.Bundle == s.Choices.Best {
		return Fate{}
	}
	if c := rules.Choose(p.Request.Scope, s.Install, end); len(c.Offers) == 0 && c.Best != nil && c.Best != end.Bundle {
		return Fate{Reason: tenonv1.ReasonStranded, Hop: last, Choices: c}
	}
	return Fate{}
}

// tellingHop returns the hop that best explains a package's failure in the last
// of hops. A hop that upgrades nothing only turns its picks into givens for the
// next, and the reasons for those picks are the better story.
func tellingHop(hops []*Hop, name string, fails func(*Hop, *rules.Slot) bool) *Hop {
	i := len(hops) - 1
	for ; i > 0; i-- {
		h := hops[i-1]
		if s := h.Slot(name); s == nil || !fails(h, s) || slices.ContainsFunc(h.Moves, Move.upgrades) {
			break
		}
	}
	return hops[i]
}

// Falls reports whether a package keeps the plan from being complete: it is
// blocked, or held back outside its bundle or range.
func (p *Plan) Falls(name string, fate Fate) bool {
	if fate.Reason == "" {
		return fate.Blocked
	}
	return !p.last().Slot(name).Install.Accepts(p.End().Find(name).Bundle)
}
