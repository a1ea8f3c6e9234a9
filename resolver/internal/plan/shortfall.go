package plan

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Shortfall is how a package ends short of what was asked.
type Shortfall struct {
	Package string
	Kind    ShortfallKind
	// Unmet means that it keeps the plan from being complete: it is blocked, or
	// ends outside its bundle or range.
	Unmet   bool
	Hop     *Hop          // the hop that tells why
	Choices rules.Choices // if it is stranded: those from where it ends
}

// ShortfallKind says how a package falls short.
type ShortfallKind uint8

// The kinds of shortfall.
const (
	None     ShortfallKind = iota
	Blocked                // what was asked cannot be done at all
	HeldBack               // something better is on offer, and does not fit
	Stranded               // its channel has something better, and no edge leads there
)

// Shortfall returns how a package falls short. Its Kind is None if it does not.
func (p *Plan) Shortfall(name string) Shortfall {
	s := p.Last().Slot(name)
	switch {
	case s == nil:
		return Shortfall{}
	case p.Last().blocks(s):
		return Shortfall{Package: name, Kind: Blocked, Unmet: true, Hop: tellingHop(p.Hops, name, (*Hop).blocks)}
	case s.Install == nil:
		return Shortfall{}
	}
	end := p.End().Find(name).Bundle
	short := p.shortOfGoal(s, end)
	short.Package, short.Unmet = name, short.Kind != None && !s.Install.Accepts(end)
	return short
}

// shortOfGoal is Shortfall for an install that is not blocked. s is its slot in the last hop.
func (p *Plan) shortOfGoal(s *rules.Slot, end *model.Bundle) Shortfall {
	hops := p.Hops
	if p.Last().fallsShort(s) {
		hops = slices.Concat(hops, p.beyond)
	}
	final := hops[len(hops)-1]
	if !final.After.Has(end) {
		return Shortfall{} // only maxHops stops it
	}
	if final.fallsShort(final.Slot(s.Package)) {
		return Shortfall{Kind: HeldBack, Hop: tellingHop(hops, s.Package, (*Hop).fallsShort)}
	}
	// What it was added as may have no edge to the candidate that did not fit.
	if h := arrival(p.Hops, end); h != nil && h.State.Find(s.Package) == nil && h.fallsShort(h.Slot(s.Package)) {
		return Shortfall{Kind: HeldBack, Hop: h}
	}
	if p.Last().reachesGoal(s) {
		return Shortfall{}
	}
	if c := p.guides.Choose(p.Request, p.End(), s.Install, p.Changes(s.Package)); len(c.Offers) == 0 && c.Goal != nil && !p.End().Has(c.Goal) {
		return Shortfall{Kind: Stranded, Hop: p.Last(), Choices: c}
	}
	return Shortfall{}
}

// tellingHop returns the hop that best explains a package's failure in the last
// of hops. A hop that upgrades nothing only turns its picks into givens for the
// next, and the reasons for those picks say more.
func tellingHop(hops []*Hop, name string, fails func(*Hop, *rules.Slot) bool) *Hop {
	i := len(hops) - 1
	for ; i > 0; i-- {
		h := hops[i-1]
		if s := h.Slot(name); s == nil || !fails(h, s) || slices.ContainsFunc(h.Changes, state.Change.Replaces) {
			break
		}
	}
	return hops[i]
}
