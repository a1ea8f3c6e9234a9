package legs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// leap plans one hop in which any other package may be at one of its alternatives.
func (f *flight) leap(ctx context.Context, from *state.State, hop *place, alternatives func(*course, *state.Installed) ([]rules.Offer, error)) (*plan.Plan, error) {
	name := hop.bundle.Package
	r := f.bare(from)
	r.Config, r.Installs, r.Policy.MaxHops = nil, []*request.Install{{Package: name}}, 1
	r.Explain = tenonv1.Explain_EXPLAIN_ALL // the search reads the facts
	var failed error
	known := make(map[*state.Installed][]rules.Offer)
	pilot := f.pilot(func(_ *state.State, installed *state.Installed) (_, allowed []rules.Offer) {
		allowed, ok := known[installed]
		if c := f.courses[installed.Package]; !ok && c != nil && from.Has(installed.Bundle) && r.Policy.Adds() {
			var err error
			allowed, err = alternatives(c, installed)
			known[installed], failed = allowed, cmp.Or(failed, err)
		}
		return nil, allowed
	})
	pilot.Leaps = true
	only := rules.Choices{Graph: f.courses[name].stretch(ctx, f.leg).graph, Channel: hop.in, Goal: hop.bundle, Offers: []rules.Offer{hop.offer()}}
	p, err := plan.Follow(ctx, r, rules.Guides{name: oneHop(only)}, pilot)
	return p, cmp.Or(failed, err)
}

// oneHop is a guide to its goal, and no further.
type oneHop rules.Choices

func (h oneHop) Choose(s *state.State, _ []state.Change) rules.Choices {
	if s.Has(h.Goal) {
		h.Offers = nil
	}
	return rules.Choices(h)
}

// alternatives returns where else a package could be in the leg, and still reach a
// stage: first further on from where it is, then what it has passed or passed by.
func (c *course) alternatives(ctx context.Context, now *state.Installed, stage int) ([]rules.Offer, error) {
	key := alternativesKey{start: c.start.Bundle, now: now.Bundle, stage: stage}
	for m := range c.bans {
		if m.pkg == now.Package {
			key.bans++
		}
	}
	offers, ok := c.known[key]
	if ok {
		return slices.Clone(offers), nil
	}
	seen := map[string]bool{now.Name: true}
	search := lookAhead{scout: c.scout, goal: stage, tried: make(map[tried]bool)}
	visit := func(p *place) (verdict, error) {
		if seen[p.bundle.Name] || p.bundle.Catalog == nil {
			return goOn, nil
		}
		if stage > c.leg {
			end, err := search.end(ctx, p, c.leg)
			if end == nil {
				return goOn, err
			}
			clear(search.tried)
		}
		seen[p.bundle.Name], offers = true, append(offers, p.offer())
		return goOn, nil
	}
	starts := []*place{c.origin()}
	if at := slices.IndexFunc(c.hops, func(hop *place) bool { return now.Is(hop.bundle) }); at >= 0 {
		starts = []*place{c.hops[at], c.origin()}
	}
	for _, from := range starts {
		if err := c.stretch(ctx, c.leg).explore(ctx, from, nil, visit); err != nil {
			return nil, err
		}
	}
	c.known[key] = offers
	return slices.Clone(offers), nil
}

type alternativesKey struct {
	start, now  *model.Bundle
	stage, bans int
}

// offer returns the hop to a place as the solver is given it.
func (p *place) offer() rules.Offer {
	if p.in == nil || p.channel != p.in.Name {
		return rules.Offer{Bundle: p.bundle, Channel: new(model.Channel)}
	}
	return rules.Offer{Bundle: p.bundle, Channel: p.in.Channel}
}

// whyStuck continues the name of the bundle that a leap did not take. parties are
// the packages that have a part in it.
func whyStuck(ctx context.Context, leap *plan.Plan, name string) (why string, parties []string, err error) {
	short := leap.Shortfall(name)
	if short.Kind != plan.HeldBack {
		return "does not fit with the other packages", nil, nil
	}
	answers, err := explain.Explain(ctx, []explain.Case{{Plan: leap, Shortfall: short}}, explain.WithoutFixes)
	if err != nil {
		return "", nil, err
	}
	for _, fact := range answers[0].Explanation.GetFacts() {
		parties = append(parties, fact.Package)
	}
	said, label := answers[0].Summary, short.Hop.Slot(name).Choices.Goal.Label()
	if rest, ok := strings.CutPrefix(said, label+" "); ok {
		return rest, parties, nil
	}
	return "does not fit: " + said, parties, nil
}
