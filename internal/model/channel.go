package model

import (
	"slices"
	"sort"
	"sync/atomic"

	"github.com/tenon-resolver/tenon/internal/versions"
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
	// Loose marks the channel of bundles that need none. It has no edges: any
	// newer version succeeds any older.
	Loose bool
	File  string

	positions  map[string]int
	successors []atomic.Pointer[[]int] // of each entry, found on first use
	counting   []int                   // 0, 1, 2... in the channel of loose bundles
}

// Entry is a bundle's place in a channel.
type Entry struct {
	Bundle    *Bundle
	Replaces  string
	Skips     []string
	SkipRange string         // as written; empty if unreadable
	Range     versions.Range // SkipRange, parsed

	// Its place in the channel's graph. All are zero in a Loose channel.
	Depth   int  // how far it is from the head
	Branch  int  // the same, but an off-chain entry is only one further than the chain entry that it hangs from
	OnChain bool // replaces leads to it from the head
	Skipped bool // another entry skips it

}

// Covers reports whether e's skipRange contains v.
func (e *Entry) Covers(v Version) bool { return e.Range.Contains(v) }

// names reports whether e replaces or skips the bundle of that name.
func (e *Entry) names(bundle string) bool {
	return bundle != "" && (e.Replaces == bundle || slices.Contains(e.Skips, bundle))
}

// nearer reports whether e is nearer the head than other. What hangs off a chain
// entry, however deep, stands between that entry and the next on the chain.
func (e *Entry) nearer(other *Entry) bool {
	switch {
	case e.Branch != other.Branch:
		return e.Branch < other.Branch
	case e.OnChain != other.OnChain:
		return other.OnChain
	default:
		return e.Depth < other.Depth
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
	if c.Loose {
		newer := sort.Search(len(c.Entries), func(i int) bool { return c.Entries[i].Bundle.Version.Compare(from.Version) <= 0 })
		if 0 <= at && at < newer {
			return slices.Concat(c.counting[:at], c.counting[at+1:newer])
		}
		return c.counting[:newer:newer]
	}
	own := at >= 0 && c.Entries[at].Bundle.Version.Equal(from.Version)
	if own {
		if kept := c.successors[at].Load(); kept != nil {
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
		c.successors[at].Store(new(found))
	}
	return found
}

// succeeds reports whether entry i succeeds from, whose position is at, or -1.
func (c *Channel) succeeds(i int, from *Bundle, at int) bool {
	onChain := at >= 0 && c.Entries[at].OnChain
	if i == at || onChain && !c.Entries[i].nearer(&c.Entries[at]) {
		return false
	}
	e := &c.Entries[i]
	if e.names(from.Name) {
		return true
	}
	if !e.Covers(from.Version) {
		return false
	}
	if onChain && c.Entries[i].OnChain {
		return true
	}
	// Off the chain only versions keep a skipRange from leading back.
	if onChain && c.Entries[i].Depth > c.Entries[at].Depth || at >= 0 && c.Entries[at].names(e.Bundle.Name) {
		return false
	}
	return e.Bundle.Version.Compare(from.Version) >= 0
}

// Newer reports whether the entry at position i is newer than from: nearer the
// head if from is on the chain or skipped, else of a higher version.
func (c *Channel) Newer(i int, from *Bundle) bool {
	if at := c.Index(from.Name); at >= 0 && !c.Loose && (c.Entries[at].OnChain || c.Entries[at].Skipped) {
		return c.Entries[i].nearer(&c.Entries[at])
	}
	return c.Entries[i].Bundle.Version.Compare(from.Version) > 0
}

// stranded reports whether no upgrade leads on from an entry other than the head.
func (c *Channel) stranded(at int) bool {
	if at == 0 || c.Loose {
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

// NewChannel returns a channel of entries, in the order of that field.
func NewChannel(name string, entries []Entry, chain int) *Channel {
	c := &Channel{Name: name, Entries: entries, Chain: chain, positions: make(map[string]int, len(entries))}
	for i := range entries {
		c.positions[entries[i].Bundle.Name] = i
	}
	c.successors = make([]atomic.Pointer[[]int], len(entries))
	return c
}

// NewLooseChannel returns the channel of bundles that need none, given newest first.
func NewLooseChannel(bundles []*Bundle) *Channel {
	c := &Channel{Loose: true, Chain: len(bundles), positions: make(map[string]int, len(bundles))}
	for i, b := range bundles {
		c.Entries = append(c.Entries, Entry{Bundle: b})
		c.counting = append(c.counting, i)
		c.positions[b.Name] = i
	}
	return c
}
