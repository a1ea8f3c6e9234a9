package mirror

import (
	"maps"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// channelGraph is a channel's replaces and skips, by position in its entries. A
// skipRange is not among them: opm does not count it when it looks for the head.
type channelGraph struct {
	replaces []int // -1 for none
	skips    [][]int
	skippers [][]int
}

func newChannelGraph(entries []*tenonv1.ChannelEntry) *channelGraph {
	n := len(entries)
	g := &channelGraph{replaces: slices.Repeat([]int{-1}, n), skips: make([][]int, n), skippers: make([][]int, n)}
	positions := make(map[string]int, n)
	for i, e := range entries {
		positions[e.Bundle] = i
	}
	for i, e := range entries {
		if j, ok := positions[e.Replaces]; ok {
			g.replaces[i] = j
		}
		for _, name := range e.Skips {
			if j, ok := positions[name]; ok {
				g.skips[i], g.skippers[j] = append(g.skips[i], j), append(g.skippers[j], i)
			}
		}
	}
	return g
}

// entrySet has positions in a channel's entries.
type entrySet map[int]bool

// join returns needed, with the fewest other entries that make a channel which opm
// accepts. Failing that it settles for one head, or else for needed alone.
func (g *channelGraph) join(needed entrySet) (kept entrySet, accepted bool) {
	if kept = g.smallest(needed, g.accepted); kept != nil {
		return kept, true
	}
	if kept = g.smallest(needed, func(kept entrySet) bool { return len(g.heads(kept)) == 1 }); kept != nil {
		return kept, false
	}
	return needed, false
}

// smallest tries each stretch of a chain of replaces, with the rest of needed hung
// from it by skips. It returns the smallest that passes, or nil.
func (g *channelGraph) smallest(needed entrySet, passes func(entrySet) bool) (best entrySet) {
	// A stretch is worth ending only at what is needed, or leads there by skips.
	ends, order := maps.Clone(needed), slices.Sorted(maps.Keys(needed))
	for queue := slices.Clone(order); len(queue) > 0; queue = queue[1:] {
		for _, i := range g.skippers[queue[0]] {
			if !ends[i] {
				ends[i], queue = true, append(queue, i)
			}
		}
	}
	for _, head := range slices.Sorted(maps.Keys(ends)) {
		stretch, base := entrySet{}, maps.Clone(needed)
		for i := head; i >= 0 && !stretch[i] && (best == nil || len(base) < len(best)); i = g.replaces[i] {
			stretch[i], base[i] = true, true
			adrift := func(i int) bool { return !stretch[i] && len(g.skippers[i]) == 0 }
			if !ends[i] || slices.ContainsFunc(order, adrift) {
				continue
			}
			kept := maps.Clone(base)
			for _, j := range order {
				if !stretch[j] {
					g.hang(j, kept)
				}
			}
			if (best == nil || len(kept) < len(best)) && passes(kept) {
				best = kept
			}
		}
	}
	return best
}

// hang adds to kept the shortest path of skips from another of kept to entry, if there is one.
func (g *channelGraph) hang(entry int, kept entrySet) {
	skipped := map[int]int{entry: entry} // by entry on the way: the one that it skips
	for queue := []int{entry}; len(queue) > 0; queue = queue[1:] {
		for _, i := range g.skippers[queue[0]] {
			if _, seen := skipped[i]; seen {
				continue
			}
			if kept[i] {
				for j := queue[0]; j != entry; j = skipped[j] {
					kept[j] = true
				}
				return
			}
			skipped[i], queue = queue[0], append(queue, i)
		}
	}
}

// heads returns those of kept that no other replaces or skips.
func (g *channelGraph) heads(kept entrySet) []int {
	heads := maps.Clone(kept)
	for i := range kept {
		delete(heads, g.replaces[i])
		for _, j := range g.skips[i] {
			delete(heads, j)
		}
	}
	return slices.Sorted(maps.Keys(heads))
}

// accepted is opm's rule: there is one head, and each entry is skipped, or is on
// the chain from the head, which ends before the first that is skipped.
func (g *channelGraph) accepted(kept entrySet) bool {
	heads := g.heads(kept)
	if len(heads) != 1 {
		return false
	}
	rest := maps.Clone(kept)
	for i := range kept {
		for _, j := range g.skips[i] {
			delete(rest, j)
		}
	}
	for i := heads[0]; rest[i]; i = g.replaces[i] {
		delete(rest, i)
	}
	return len(rest) == 0
}
