package upgrade

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/tenon-resolver/tenon/internal/model"
)

// keptSuccessors bounds a list of successors that is kept, so that a channel's
// memory stays linear in its length.
const keptSuccessors = 256

// Channel is a channel with its edges. The numbers that its methods take and
// return are positions in Entries, where 0 is the head.
type Channel struct {
	*model.Channel
	edges func() *edges
}

// edges indexes what a channel's entries declare.
type edges struct {
	naming     map[string][]int        // by bundle: the entries that replace or skip it
	ranged     []int                   // the entries with a skipRange; all of a loose channel
	successors []atomic.Pointer[[]int] // by entry, found on first use
}

func newChannel(c *model.Channel) *Channel {
	return &Channel{c, sync.OnceValue(func() *edges {
		x := &edges{naming: make(map[string][]int), successors: make([]atomic.Pointer[[]int], len(c.Entries))}
		for i := range c.Entries {
			e := &c.Entries[i]
			for _, name := range append([]string{e.Replaces}, e.Skips...) {
				if name != "" {
					x.naming[name] = append(x.naming[name], i)
				}
			}
			if e.SkipRange != "" || c.Loose {
				x.ranged = append(x.ranged, i)
			}
		}
		return x
	})}
}

// Head returns the channel's most preferred bundle.
func (c *Channel) Head() *model.Bundle { return c.Entries[0].Bundle }

// Successors returns the entries that succeed from, nearest the head first. from
// need not be in this channel, or in any catalog. Skipped and off-chain entries
// are included. The caller must not change the result.
func (c *Channel) Successors(from *model.Bundle) []int {
	x, at := c.edges(), c.Index(from.Name)
	if c.Loose {
		newer := sort.Search(len(c.Entries), func(i int) bool { return c.Entries[i].Bundle.Version.Compare(from.Version) <= 0 })
		if 0 <= at && at < newer {
			return slices.Concat(x.ranged[:at], x.ranged[at+1:newer])
		}
		return x.ranged[:newer:newer]
	}
	listed := at >= 0 && c.Entries[at].Bundle.Version.Equal(from.Version)
	if listed {
		if kept := x.successors[at].Load(); kept != nil {
			return *kept
		}
	}
	var found []int
	for _, declared := range [][]int{x.naming[from.Name], x.ranged} {
		for _, i := range declared {
			if c.succeeds(i, from, at) {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	found = slices.Clip(slices.Compact(found))
	if listed && len(found) <= keptSuccessors {
		x.successors[at].Store(new(found))
	}
	return found
}

// ChainSuccessors is Successors, less the entries that an install must name to get.
func (c *Channel) ChainSuccessors(from *model.Bundle) []int {
	all := c.Successors(from)
	return all[:sort.SearchInts(all, c.Chain)]
}

// succeeds reports whether entry i succeeds from, whose position is at, or -1.
func (c *Channel) succeeds(i int, from *model.Bundle, at int) bool {
	e, onChain := &c.Entries[i], at >= 0 && c.Entries[at].OnChain
	switch {
	case c.Loose:
		return i != at && e.Bundle.Version.Compare(from.Version) > 0
	case i == at, onChain && !nearer(e, &c.Entries[at]):
		return false
	case names(e, from.Name):
		return true
	case !e.Range.Contains(from.Version):
		return false
	case onChain && e.OnChain:
		return true
	// Off the chain, only versions keep a skipRange from leading back.
	case onChain && e.Depth > c.Entries[at].Depth, at >= 0 && names(&c.Entries[at], e.Bundle.Name):
		return false
	default:
		return e.Bundle.Version.Compare(from.Version) >= 0
	}
}

// Newer reports whether entry i is newer than from: nearer the head if from is on
// the chain or skipped, else of a higher version.
func (c *Channel) Newer(i int, from *model.Bundle) bool {
	if at := c.Index(from.Name); at >= 0 && (c.Entries[at].OnChain || c.Entries[at].Skipped) {
		return nearer(&c.Entries[i], &c.Entries[at])
	}
	return c.Entries[i].Bundle.Version.Compare(from.Version) > 0
}

// names reports whether e replaces or skips the bundle of that name.
func names(e *model.Entry, bundle string) bool {
	return bundle != "" && (e.Replaces == bundle || slices.Contains(e.Skips, bundle))
}

// nearer reports whether a is nearer the head than b. What hangs off an entry of
// the chain, however deep, stands between that entry and the next on the chain.
func nearer(a, b *model.Entry) bool {
	switch {
	case a.Branch != b.Branch:
		return a.Branch < b.Branch
	case a.OnChain != b.OnChain:
		return b.OnChain
	default:
		return a.Depth < b.Depth
	}
}
