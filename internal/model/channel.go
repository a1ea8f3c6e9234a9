package model

import (
	"slices"
	"sort"
	"sync/atomic"
)

// Channel is a stream of upgrades.
type Channel struct {
	Name string
	// Entries are in order of preference: the chain from the head, less what is
	// skipped; then the skipped and off-chain entries. There is at least one.
	Entries []Entry
	// Chain counts the leading entries that any install or dependency may take.
	Chain int
	// Broken says why the channel is ordered by version, or is empty.
	Broken      string
	Deprecation string

	file      string
	positions map[string]int
	places    []place // of each entry; nil in the channel of loose bundles
	counting  []int   // 0, 1, 2... in the channel of loose bundles
}

// Entry is a bundle's place in a channel.
type Entry struct {
	Bundle    *Bundle
	Replaces  string
	Skips     []string
	SkipRange string // as written; empty if unreadable
}

// names reports whether e replaces or skips the bundle of that name.
func (e *Entry) names(bundle string) bool {
	return bundle != "" && (e.Replaces == bundle || slices.Contains(e.Skips, bundle))
}

// place is where an entry stands in its channel's graph.
type place struct {
	depth      int // how far it is from the head
	branch     int // the same, but an off-chain entry is only one further than the chain entry that it hangs from
	onChain    bool
	skipped    bool
	skipRange  catalogRange
	successors atomic.Pointer[[]int] // found on first use
}

// nearer reports whether p is nearer the head than other. What hangs off a chain
// entry, however deep, stands between that entry and the next on the chain.
func (p *place) nearer(other *place) bool {
	switch {
	case p.branch != other.branch:
		return p.branch < other.branch
	case p.onChain != other.onChain:
		return other.onChain
	default:
		return p.depth < other.depth
	}
}

// keptSuccessors bounds a list of successors that is kept, so that a channel's
// memory stays linear in its length.
const keptSuccessors = 256

// Index returns the position in Entries of the bundle with that name, or -1.
func (c *Channel) Index(bundle string) int {
	if i, ok := c.positions[bundle]; ok {
		return i
	}
	return -1
}

// Successors returns, in rising order, the positions in Entries of the bundles
// that succeed from, which need not be in this channel or in any catalog. Those
// at or past Chain are included: the caller decides whether they are candidates.
// The caller must not change the result.
func (c *Channel) Successors(from *Bundle) []int {
	at := c.Index(from.Name)
	if c.places == nil {
		newer := sort.Search(len(c.Entries), func(i int) bool { return c.Entries[i].Bundle.Version.compare(&from.Version) <= 0 })
		if 0 <= at && at < newer {
			return slices.Concat(c.counting[:at], c.counting[at+1:newer])
		}
		return c.counting[:newer:newer]
	}
	own := at >= 0 && c.Entries[at].Bundle.Version == from.Version
	if own {
		if kept := c.places[at].successors.Load(); kept != nil {
			return *kept
		}
	}
	var found []int
	for i := range c.Entries {
		if c.succeeds(i, from, at) {
			found = append(found, i)
		}
	}
	found = slices.Clip(found)
	if own && len(found) <= keptSuccessors {
		c.places[at].successors.Store(new(found))
	}
	return found
}

// succeeds reports whether entry i succeeds from, whose position is at, or -1.
func (c *Channel) succeeds(i int, from *Bundle, at int) bool {
	onChain := at >= 0 && c.places[at].onChain
	if i == at || onChain && !c.places[i].nearer(&c.places[at]) {
		return false
	}
	e := &c.Entries[i]
	if e.names(from.Name) {
		return true
	}
	if !c.places[i].skipRange.contains(&from.Version) {
		return false
	}
	if onChain && c.places[i].onChain {
		return true
	}
	// Off the chain only versions keep a skipRange from leading back.
	if onChain && c.places[i].depth > c.places[at].depth || at >= 0 && c.Entries[at].names(e.Bundle.Name) {
		return false
	}
	return e.Bundle.Version.compare(&from.Version) >= 0
}

// Newer reports whether the entry at position i is newer than from: nearer the
// head if from is on the chain or skipped, else of a higher version.
func (c *Channel) Newer(i int, from *Bundle) bool {
	if at := c.Index(from.Name); at >= 0 && c.places != nil && (c.places[at].onChain || c.places[at].skipped) {
		return c.places[i].nearer(&c.places[at])
	}
	return c.Entries[i].Bundle.Version.compare(&from.Version) > 0
}

// stranded reports whether no upgrade leads on from an entry other than the head.
func (c *Channel) stranded(at int) bool {
	if at == 0 || c.places == nil {
		return false
	}
	from := c.Entries[at].Bundle
	if at <= c.Chain && c.succeeds(at-1, from, at) { // the usual case, without a scan
		return false
	}
	for i := range c.Chain {
		if c.succeeds(i, from, at) {
			return false
		}
	}
	return true
}

// looseChannel returns the channel of bundles that need none, given newest first.
func looseChannel(bundles []*Bundle) *Channel {
	c := &Channel{Chain: len(bundles), positions: make(map[string]int, len(bundles))}
	for i, b := range bundles {
		c.Entries = append(c.Entries, Entry{Bundle: b})
		c.counting = append(c.counting, i)
		c.positions[b.Name] = i
	}
	return c
}
