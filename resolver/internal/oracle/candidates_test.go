package oracle

import (
	"cmp"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// An offer is a bundle, and the channel that it would be taken from.
type offer struct {
	*bundle
	channel string
}

func (c *channel) entry(version int) *entry {
	return find(c.entries, func(e *entry) bool { return e.version == version })
}

func (e *entry) names(version int) bool {
	return e.replaces == version || slices.Contains(e.skips, version)
}

func (c *channel) skipped(e *entry) bool {
	return slices.ContainsFunc(c.entries, func(other *entry) bool { return slices.Contains(other.skips, e.version) })
}

func (c *channel) byVersion() []*entry {
	return slices.SortedFunc(slices.Values(c.entries), func(a, b *entry) int { return b.version - a.version })
}

// chain returns the entries from the head down. No generated channel has a cycle.
func (c *channel) chain() (chain []*entry) {
	heads := filter(c.entries, func(e *entry) bool {
		return !c.skipped(e) && !slices.ContainsFunc(c.entries, func(other *entry) bool { return other.replaces == e.version })
	})
	if len(heads) != 1 {
		return c.byVersion()
	}
	for e := heads[0]; e != nil; e = c.entry(e.replaces) {
		chain = append(chain, e)
	}
	return chain
}

// depth returns how far a version is from the head, or -1 off the chain.
func (c *channel) depth(version int) int { return slices.Index(c.chain(), c.entry(version)) }

// candidates returns the entries that anybody may get, then those that a pin names.
func (c *channel) candidates(pin span) []*entry {
	open := filter(c.chain(), func(e *entry) bool { return !c.skipped(e) })
	return append(open, filter(c.byVersion(), func(e *entry) bool { return pin.has(e.version) && !slices.Contains(open, e) })...)
}

// leads reports whether e succeeds a version.
func (c *channel) leads(from int, e *entry) bool {
	named := e.names(from)
	if e.version == from || !named && !e.skipRange.has(from) {
		return false
	}
	switch here, there := c.depth(from), c.depth(e.version); {
	case here >= 0 && there >= 0:
		return there < here
	case named:
		return true
	default:
		back := c.entry(from) != nil && c.entry(from).names(e.version)
		return e.version > from && !back && (here < 0 || c.distance(e) <= here)
	}
}

// distance is depth, but off the chain one more than that of the nearest entry that skips or replaces e.
func (c *channel) distance(e *entry) int {
	if depth := c.depth(e.version); depth >= 0 {
		return depth
	}
	parents := filter(c.entries, func(p *entry) bool { return p.names(e.version) })
	return 1 + slices.Min(mapped(parents, c.distance))
}

func (c *channel) successors(from int, pin span) []*entry {
	return filter(c.candidates(pin), func(e *entry) bool { return c.leads(from, e) })
}

// reaches reports whether some successors in a row lead from one version to another.
func (c *channel) reaches(from, to int, pin span) bool {
	found := []int{from}
	for i := 0; i < len(found); i++ {
		for _, e := range c.successors(found[i], pin) {
			if !slices.Contains(found, e.version) {
				found = append(found, e.version)
			}
		}
	}
	return slices.Contains(found, to)
}

func (c *channel) offers(entries []*entry) []offer {
	return mapped(entries, func(e *entry) offer { return offer{e.bundle, c.name} })
}

// matches returns the candidates that an install accepts in the end.
func (c *channel) matches(in *install) []*entry {
	return filter(c.candidates(in.pin), func(e *entry) bool { return !in.pinned() || in.pin.has(e.version) })
}

// channelsFor returns where an install looks, or why it has nowhere to.
func (c *trial) channelsFor(in *install, r *record) ([]*channel, string) {
	catalog, name := in.catalog, in.channel
	if r != nil {
		catalog, name = cmp.Or(catalog, r.from), cmp.Or(name, r.channel)
	}
	for _, searched := range c.searched() {
		l := c.listing(searched, in.pkg)
		switch {
		case l == nil || catalog != "" && catalog != searched:
			continue
		case name == "" && (in.pinned() || c.under(olmV1, in.pkg)):
			return l.channels, ""
		case name == "":
			return l.channels[:1], ""
		}
		if ch := find(l.channels, func(ch *channel) bool { return ch.name == name }); ch != nil {
			return []*channel{ch}, ""
		}
		return nil, tenonv1.ReasonChannelNotFound
	}
	return nil, tenonv1.ReasonPackageNotFound
}

// offersFor returns the new bundles that an install may get in one hop, best
// first, or the reason that blocks it.
func (c *trial) offersFor(in *install, r *record) (offers []offer, reason string) {
	channels, reason := c.channelsFor(in, r)
	if reason != "" {
		return nil, reason
	}
	if c.under(olmV1, in.pkg) {
		return c.offersOfOLMv1(channels, in, r)
	}
	for _, ch := range channels {
		offers = append(offers, ch.offers(ch.matches(in))...)
	}
	switch {
	case r != nil && !in.pinned():
		return channels[0].offers(channels[0].successors(r.version, span{})), ""
	case len(offers) == 0 && (r == nil || !in.pin.has(r.version)):
		return nil, tenonv1.ReasonVersionNotFound
	case r == nil:
		return offers, ""
	}
	for _, ch := range channels {
		for _, goal := range ch.matches(in) {
			if goal.version == r.version {
				return nil, ""
			}
			if ch.reaches(r.version, goal.version, in.pin) {
				return ch.offers(filter(ch.successors(r.version, in.pin), func(e *entry) bool { return ch.reaches(e.version, goal.version, in.pin) })), ""
			}
		}
	}
	if in.pin.has(r.version) {
		return nil, ""
	}
	return nil, tenonv1.ReasonNoUpgradePath
}

// dependencyOffers returns all that the catalogs offer to a bundle of one catalog, best first.
func (c *trial) dependencyOffers(own string) (offers []offer) {
	catalogs := slices.Clone(c.searched())
	slices.SortStableFunc(catalogs, func(a, b string) int { return rank([]string{own}, a) - rank([]string{own}, b) })
	for _, catalog := range catalogs {
		var others []offer
		for _, pkg := range c.packages {
			if l := c.listing(catalog, pkg); l != nil && c.installer == olmV1 {
				ranked, _ := c.offersOfOLMv1(l.channels, &install{pkg: pkg}, nil)
				offers = append(offers, ranked...)
			} else if l != nil {
				offers = append(offers, l.channels[0].offers(l.channels[0].candidates(span{}))...)
				for _, ch := range l.channels[1:] {
					others = append(others, ch.offers(ch.candidates(span{}))...)
				}
			}
		}
		offers = append(offers, others...)
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return rank(c.prefer, a.pkg) - rank(c.prefer, b.pkg) })
	return offers
}

// rank returns a name's place in a list, or the place after the last.
func rank(list []string, name string) int {
	if i := slices.Index(list, name); i >= 0 {
		return i
	}
	return len(list)
}
