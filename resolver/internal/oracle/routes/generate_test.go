package routes

import "slices"

var channelNames = []string{"alpha", "beta", "fast", "stable"}

// bundlesOf returns versions 1 to count of a package. They fit every stage.
func bundlesOf(pkg string, count int) []*bundle {
	bundles := make([]*bundle, count)
	for i := range bundles {
		bundles[i] = &bundle{pkg: pkg, version: i + 1, stages: span{0, 9}}
	}
	return bundles
}

// listing spreads bundles, oldest first, over some channels. One in ten channels
// runs against the versions, so that edges can form a cycle.
func (t *trial) listing(bundles []*bundle, channels int) *listing {
	l := &listing{pkg: bundles[0].pkg}
	for _, name := range channelNames[:channels] {
		window := t.span(0, len(bundles)-1)
		if len(l.channels) == 0 && t.percent(70) {
			window.high = len(bundles) - 1
		}
		members := filter(bundles[window.low:window.high+1], func(b *bundle) bool { return b == bundles[window.high] || t.percent(85) })
		l.channels = append(l.channels, t.channel(name, members, bundles[len(bundles)-1].version))
	}
	if t.percent(30) {
		first := t.IntN(channels)
		l.channels = slices.Concat(l.channels[first:first+1], l.channels[:first], l.channels[first+1:])
	}
	return l
}

func (t *trial) channel(name string, members []*bundle, highest int) *channel {
	c, inOrder := &channel{name: name}, !t.percent(10)
	if !inOrder {
		t.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	}
	// outside returns a version that the channel lacks, or 0.
	outside := func(near int) int {
		version := near - t.between(1, 2)
		if t.percent(15) {
			version = t.between(1, highest)
		}
		if version < 1 || slices.ContainsFunc(members, func(b *bundle) bool { return b.version == version }) {
			return 0
		}
		return version
	}
	var skipped []int
	for i, b := range members {
		e := &entry{bundle: b}
		if i > 0 {
			e.replaces = c.head().version
		} else if t.percent(70) {
			e.replaces = outside(b.version)
		}
		if inOrder && c.aside == nil && i > 0 && i < len(members)-1 && t.percent(15) {
			c.aside, skipped = e, []int{b.version}
			continue
		}
		e.skips, skipped = skipped, nil
		if other := outside(b.version); other > 0 && t.percent(25) {
			e.skips = append(e.skips, other)
		}
		if b.version > 1 && t.percent(25) {
			e.skipRange = span{t.between(1, b.version-1), b.version - 1}
		}
		c.chain = slices.Insert(c.chain, 0, e)
	}
	return c
}
