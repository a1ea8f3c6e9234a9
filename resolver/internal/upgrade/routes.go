package upgrade

import (
	"cmp"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Hop is an entry of a channel that an upgrade moves to.
type Hop struct {
	Channel *Channel
	Entry   int
}

// Bundle returns the entry's bundle.
func (h Hop) Bundle() *model.Bundle { return h.Channel.Entries[h.Entry].Bundle }

// Way says which hops a route may take.
type Way struct {
	Goal     Hop
	Channels []*Channel // the goal's among them
	// Named, if set, admits the skipped and off-chain entries that an install names.
	Named func(*model.Bundle) bool
	// Only, if set, returns a bundle's one successor in a channel, or -1.
	Only func(c *Channel, from *model.Bundle) int
}

// Routes knows, for every entry of some channels, the fewest changes of channel
// that lead from it to a goal. A route never visits a bundle twice, and its last
// hop is in the goal's channel.
type Routes struct {
	Way
	graph  *Graph
	onward map[*Channel][]onward // by entry
}

// onward is the best that can be done from an entry.
type onward struct {
	leads   bool
	changes int
	next    Hop // the first hop of one such route; zero at the goal
}

// ToDefaultHead returns the routes, over all channels, to the default channel's head.
func (g *Graph) ToDefaultHead() *Routes { return g.toDefaultHead() }

// Routes finds the routes of a way.
func (g *Graph) Routes(way Way) *Routes {
	if way.Goal == (Hop{g.Channels[0], 0}) && len(way.Channels) == len(g.Channels) && way.Named == nil && way.Only == nil {
		return g.ToDefaultHead()
	}
	return g.search(way, nil)
}

// search works back from the goal, one change of channel at a time, through the
// bundles that are not avoided.
func (g *Graph) search(way Way, avoided map[string]bool) *Routes {
	r := &Routes{Way: way, graph: g, onward: make(map[*Channel][]onward, len(way.Channels))}
	goal := way.Goal.Bundle()
	others := slices.DeleteFunc(slices.Clone(g.Package.Bundles), func(b *model.Bundle) bool { return b == goal || avoided[b.Name] })
	waiting := make(map[*Channel][]*model.Bundle, len(way.Channels)) // those with no known way on through a channel
	for _, c := range way.Channels {
		r.onward[c] = make([]onward, len(c.Entries))
	}
	type arrival struct{ at, next Hop }
	left := make(map[*model.Bundle]bool) // some way on is known
	level := []arrival{{at: way.Goal}}
	for changes := 0; len(level) > 0; changes++ {
		var later []arrival
		for ; len(level) > 0; level = level[1:] {
			at := level[0].at
			known := &r.onward[at.Channel][at.Entry]
			if known.leads || !r.usable(at) {
				continue
			}
			*known = onward{true, changes, level[0].next}
			if waiting[at.Channel] == nil {
				waiting[at.Channel] = slices.Clone(others)
			}
			for _, from := range r.takePredecessors(at, waiting, avoided) {
				if i := at.Channel.Index(from.Name); i >= 0 {
					level = append(level, arrival{Hop{at.Channel, i}, at})
				}
				if left[from] {
					continue
				}
				left[from] = true
				for _, c := range way.Channels {
					if i := c.Index(from.Name); i >= 0 && c != at.Channel {
						later = append(later, arrival{Hop{c, i}, at})
					}
				}
			}
		}
		level = later
	}
	return r
}

// takePredecessors returns the bundles that a hop succeeds. It leaves out those
// that it has already found for a skipRange of that channel.
func (r *Routes) takePredecessors(to Hop, waiting map[*Channel][]*model.Bundle, avoided map[string]bool) []*model.Bundle {
	c, e := to.Channel, &to.Channel.Entries[to.Entry]
	var found []*model.Bundle
	take := func(from *model.Bundle) bool {
		precedes := c.succeeds(to.Entry, from, c.Index(from.Name)) && (r.Only == nil || r.Only(c, from) == to.Entry)
		if precedes {
			found = append(found, from)
		}
		return precedes
	}
	if e.SkipRange != "" || c.Loose {
		waiting[c] = slices.DeleteFunc(waiting[c], take)
		return found
	}
	for _, name := range append([]string{e.Replaces}, e.Skips...) {
		if from := r.graph.Package.Bundle(name); from != nil && from != r.Goal.Bundle() && !avoided[name] {
			take(from)
		}
	}
	return found
}

func (w *Way) usable(h Hop) bool {
	return h.Entry < h.Channel.Chain || w.Named != nil && w.Named(h.Bundle())
}

// Leads reports whether a route leads from a bundle, or it is the goal.
func (r *Routes) Leads(from *model.Bundle) bool {
	// A route that comes back to from has a part that does not.
	return from.Name == r.Goal.Bundle().Name || len(r.firstHops(from, nil)) > 0
}

// Next returns the hops from a bundle, which is in a channel or in none, that lead
// on to the goal without a visited bundle. The best come first, each bundle once.
func (r *Routes) Next(from *model.Bundle, in *Channel, visited []*model.Bundle) []Hop {
	if from.Name == r.Goal.Bundle().Name {
		return nil
	}
	avoided := map[string]bool{from.Name: true}
	for _, b := range visited {
		avoided[b.Name] = true
	}
	hops := r.firstHops(from, avoided)
	if slices.ContainsFunc(hops, func(h Hop) bool { return r.passes(h, avoided) }) {
		r = r.graph.search(r.Way, avoided)
		hops = r.firstHops(from, avoided)
	}
	changes := func(h Hop) int {
		if h.Channel == in {
			return r.onward[h.Channel][h.Entry].changes
		}
		return r.onward[h.Channel][h.Entry].changes + 1
	}
	place := func(c *Channel) int { return slices.Index([]*Channel{r.Goal.Channel, in, c}, c) }
	slices.SortFunc(hops, func(a, b Hop) int {
		return cmp.Or(changes(a)-changes(b), place(a.Channel)-place(b.Channel), cmp.Compare(a.Channel.Name, b.Channel.Name), a.Entry-b.Entry)
	})
	offered := make(map[*model.Bundle]bool, len(hops))
	return slices.DeleteFunc(hops, func(h Hop) bool {
		again := offered[h.Bundle()]
		offered[h.Bundle()] = true
		return again
	})
}

func (r *Routes) firstHops(from *model.Bundle, avoided map[string]bool) []Hop {
	var hops []Hop
	for _, c := range r.Channels {
		for _, i := range c.Successors(from) {
			if h := (Hop{c, i}); r.onward[c][i].leads && !avoided[h.Bundle().Name] && (r.Only == nil || r.Only(c, from) == i) {
				hops = append(hops, h)
			}
		}
	}
	return hops
}

// passes reports whether the known route from a hop has a bundle that is avoided.
func (r *Routes) passes(h Hop, avoided map[string]bool) bool {
	for ; h.Channel != nil; h = r.onward[h.Channel][h.Entry].next {
		if avoided[h.Bundle().Name] {
			return true
		}
	}
	return false
}
