package upgrade

import (
	"cmp"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Ranked returns the entries of some channels as one channel without edges, in
// the order in which OLM v1 chooses. It has the first channel's name, if named.
func (g *Graph) Ranked(channels []*Channel, named bool) *Channel {
	key := rankedKey{first: channels[0], all: len(channels) > 1, named: named}
	keep := len(channels) == 1 || len(channels) == len(g.Channels)
	if kept, ok := g.ranked.Load(key); ok && keep {
		return kept.(*Channel)
	}
	var entries []model.Entry
	for _, b := range g.Package.Bundles {
		if slices.ContainsFunc(channels, func(c *Channel) bool { return c.Index(b.Name) >= 0 }) {
			entries = append(entries, model.Entry{Bundle: b, OnChain: true})
		}
	}
	slices.SortStableFunc(entries, func(a, b model.Entry) int { return g.CompareRank(a.Bundle, b.Bundle) })
	for i := range entries {
		entries[i].Depth, entries[i].Branch = i, i
	}
	name := ""
	if named {
		name = channels[0].Name
	}
	ranked := newChannel(model.NewChannel(name, entries, len(entries)))
	if keep {
		g.ranked.Store(key, ranked)
	}
	return ranked
}

// rankedKey names one channel, or all of them.
type rankedKey struct {
	first      *Channel
	all, named bool
}

// CompareRank is negative if OLM v1 prefers a to b: first what is not deprecated,
// then the highest version and release. Neither need be in the catalog.
func (g *Graph) CompareRank(a, b *model.Bundle) int {
	deprecated := func(b *model.Bundle) int {
		if listed := g.Package.Bundle(b.Name); listed != nil && listed.Deprecation != "" {
			return 1
		}
		return 0
	}
	return cmp.Or(deprecated(a)-deprecated(b), b.CompareAsOLMv1(a))
}

// Declares reports whether the channel's entry for to replaces from, skips it or
// covers it by its skipRange, whichever way that leads.
func (c *Channel) Declares(from, to *model.Bundle) bool {
	i := c.Index(to.Name)
	switch {
	case i < 0 || from.Name == to.Name:
		return false
	case c.Loose:
		return to.Version.Compare(from.Version) > 0
	}
	return names(&c.Entries[i], from.Name) || c.Entries[i].Range.Contains(from.Version)
}
