package rules

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// pinned guides an upgrade to a pin that lies along its channel's chain. It offers
// what towardsPin would, without searching the channel again for each hop.
type pinned struct {
	first Choices
	leads []bool // by entry: the goal can be reached from it
}

// findPinned returns nil unless the best match is more than one hop away, and the
// install names nothing off the chain, where edges can loop.
func findPinned(r *request.Request, install *request.Install) *pinned {
	current := r.Today.Find(install.Package)
	if current == nil || !install.Pinned() || install.IgnoresEdges() || r.Policy.Installer(install.Package) == request.OLMv1 {
		return nil
	}
	c := Choose(r, r.Today, install, nil)
	if len(c.Offers) == 0 || c.Offers[0].Bundle == c.Goal {
		return nil
	}
	entries, accepted := c.Channel.Entries, func(e model.Entry) bool { return install.Accepts(e.Bundle) }
	goal := slices.IndexFunc(entries, accepted)
	if entries[goal].Bundle != c.Goal || slices.ContainsFunc(entries[c.Channel.Chain:], accepted) {
		return nil
	}
	reach := c.Channel.Reach(current.Bundle, func(i int) bool {
		return i < c.Channel.Chain && entries[i].Bundle.Name != current.Name && install.MayTake(entries[i].Bundle)
	})
	if !reach.Has(goal) {
		return nil
	}
	return &pinned{c, reach.Leading(goal)}
}

// Choose implements Guide.
func (p *pinned) Choose(s *state.State, earlier []state.Change) Choices {
	c := p.first
	if len(earlier) > 0 {
		next := slices.Clone(c.Channel.Successors(s.Find(c.Goal.Package).Bundle))
		c.Offers = offers(c.Channel, slices.DeleteFunc(next, func(i int) bool { return !p.leads[i] }))
	}
	return c
}
