// Package plan takes a request hop by hop to its end state.
//
// Each hop is stated by rules, solved, and checked. A bundle that fails a check
// leads to a refusal of whatever brought it, and the choice is made again without
// that. Resources are checked in each hop, and configuration in the last.
package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Plan is the hops that a request leads to. It never changes.
type Plan struct {
	Request *request.Request
	// Hops has at least one. The last may change nothing.
	Hops   []*Hop
	Effort Effort

	pilot  *rules.Pilot
	guides rules.Guides
	// beyond is what would follow but for maxHops. It is planned only to tell a
	// package that is held back from one that must wait for a later hop.
	beyond  []*Hop
	configs map[bundleName]config.Result
}

// Effort is what it took to make a plan. It is the same on every run.
type Effort struct {
	Solves     int // problems
	Candidates int // in all of them
	Hard       int // those that took a search
}

// Make plans a request.
func Make(ctx context.Context, r *request.Request) (*Plan, error) {
	guides, err := rules.NewGuides(ctx, r)
	if err != nil {
		return nil, err
	}
	return Follow(ctx, r, guides, nil)
}

// Follow plans a request in which some packages have their choices made for them.
// pilot may be nil.
func Follow(ctx context.Context, r *request.Request, guides rules.Guides, pilot *rules.Pilot) (*Plan, error) {
	p := &Plan{Request: r, guides: guides, pilot: pilot}
	configs := check.Configs{Request: r}
	var refused refusals
	var configured []check.Subject
	for round := 0; ; round++ {
		var err error
		if p.Hops, err = p.takeHops(ctx, nil, r.Policy.MaxHops, refused); err != nil {
			return nil, err
		}
		configured = p.configured()
		failures, err := configs.Failures(ctx, p.End(), configured)
		if err != nil {
			return nil, err
		}
		if len(failures) == 0 {
			break
		}
		refused = refused.with(refuse(p.Hops, failures, round))
	}
	if err := p.configure(ctx, &configs, configured); err != nil {
		return nil, err
	}

	last := p.Last()
	if len(last.Changes) > 0 && last.Number == r.Policy.MaxHops && slices.ContainsFunc(last.Installs(), last.fallsShort) {
		var err error
		if p.beyond, err = p.takeHops(ctx, p.Hops, 0, refused); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// takeHops goes on from the hops that are done, until nothing changes or the hop
// numbered limit is taken. It returns those that it adds.
func (p *Plan) takeHops(ctx context.Context, done []*Hop, limit int, refused refusals) ([]*Hop, error) {
	in := rules.Input{Request: p.Request, State: p.Today(), Guides: p.guides, Pilot: p.pilot}
	for _, h := range done {
		h.advance(&in)
	}
	var hops []*Hop
	for number := len(done) + 1; ; number++ {
		h, err := p.takeHop(ctx, in, number, refused)
		if err != nil {
			return nil, err
		}
		if hops = append(hops, h); len(h.Changes) == 0 || number == limit || p.pilot == nil && h.isFinal() {
			return hops, nil
		}
		h.advance(&in)
	}
}

// takeHop solves a hop, again after each round of refusals. Those that it adds
// hold for this hop alone.
func (p *Plan) takeHop(ctx context.Context, in rules.Input, number int, refused refusals) (*Hop, error) {
	if in.Request.Policy.NamesInstallers() {
		in.Offered = (&olmView{in: in}).offered
	}
	for round := 0; ; round++ {
		h, err := solveHop(ctx, in, number, refused)
		if err != nil {
			return nil, err
		}
		p.Effort.Solves++
		if p.Effort.Candidates += len(h.Candidates); h.Solution.Hard {
			p.Effort.Hard++
		}
		failures, err := check.Resources{Policy: p.Request.Policy}.Failures(ctx, h.After, h.arrivals())
		if err != nil || len(failures) == 0 {
			return h, err
		}
		refused = refused.with(refuse([]*Hop{h}, failures, round))
	}
}

// Last returns the last hop.
func (p *Plan) Last() *Hop { return p.Hops[len(p.Hops)-1] }

// Today returns the state before the plan.
func (p *Plan) Today() *state.State { return p.Request.Today }

// End returns the state after the plan.
func (p *Plan) End() *state.State { return p.Last().After }

// Changes returns what the plan does to a package, hop by hop.
func (p *Plan) Changes(name string) []state.Change {
	var changes []state.Change
	from := p.Today().Find(name)
	for _, h := range p.Hops {
		if to := h.After.Find(name); to != from {
			changes, from = append(changes, state.Change{From: from, To: to}), to
		}
	}
	return changes
}

// Keeps reports whether a bundle is installed today, so that no hop brought it.
func (p *Plan) Keeps(b *model.Bundle) bool { return p.Today().Has(b) }

// Install returns the request's install of a package, or nil.
func (p *Plan) Install(name string) *request.Install {
	if s := p.Hops[0].Slot(name); s != nil {
		return s.Install
	}
	return nil
}

// Asked returns what the request says of a slot's package, or nil. Under a pilot
// that is no install of the plan's own.
func (p *Plan) Asked(s *rules.Slot) *request.Install {
	if p.pilot != nil && p.pilot.Install != nil {
		return p.pilot.Install(s.Package)
	}
	return s.Install
}

// Guided reports whether an install follows a route.
func (p *Plan) Guided(name string) bool { return p.guides.Routed(name) }

// Piloted reports whether the plan is part of a cluster upgrade.
func (p *Plan) Piloted() bool { return p.pilot != nil }

// Lowers reports whether a change is a downgrade.
func (p *Plan) Lowers(c state.Change) bool {
	install := p.Install(c.Subject().Package)
	return c.Replaces() && install != nil && install.IgnoresEdges() && c.To.Version.Compare(c.From.Version) < 0
}

// Blocks reports whether what was asked of a package cannot be done.
func (p *Plan) Blocks(name string) bool {
	s := p.Last().Slot(name)
	return s != nil && p.Last().blocks(s)
}

// RefusedFor returns why nothing was added for a dependency of a bundle in the
// end state, or nil. A recommendation is tried in the bundle's own hop, and an
// unmet requirement in every hop.
func (p *Plan) RefusedFor(b *model.Bundle, t *model.Target) *Refusal {
	own := cmp.Or(arrival(p.Hops, b), p.Hops[0])
	return cmp.Or(p.Last().refused.find(b.Package, t), own.refused.find(b.Package, t))
}

// arrival returns the hop that brings b, or nil.
func arrival(hops []*Hop, b *model.Bundle) *Hop {
	for _, h := range slices.Backward(hops) {
		if h.After.Has(b) && !h.State.Has(b) {
			return h
		}
	}
	return nil
}
