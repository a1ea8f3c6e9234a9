package build

import (
	"cmp"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// graph is a channel's entries while they are put in order.
type graph struct {
	nodes  []node // by name
	byName map[string]int
}

// node is an entry. One with no bundle still links its neighbours.
type node struct {
	*EntrySpec
	bundle   *model.Bundle
	replaced int // the node that it replaces, or -1
	depth    int // -1 until it is reached
	branch   int // the depth at which the way to it leaves the chain, or its own
	walk     int // the first walk to pass it, in cycle

	superseded, skipped, onChain bool
}

func newGraph(entries []*EntrySpec, bundles map[string]*model.Bundle) *graph {
	g := &graph{nodes: make([]node, len(entries)), byName: make(map[string]int, len(entries))}
	for i, e := range entries {
		g.nodes[i] = node{EntrySpec: e, bundle: bundles[e.Name], replaced: -1, depth: -1}
		g.byName[e.Name] = i
	}
	for i := range g.nodes {
		n := &g.nodes[i]
		if j, ok := g.byName[n.Replaces]; ok {
			n.replaced = j
			g.nodes[j].superseded = g.nodes[j].superseded || j != i
		}
		for _, name := range n.Skips {
			if j, ok := g.byName[name]; ok && j != i {
				g.nodes[j].superseded, g.nodes[j].skipped = true, true
			}
		}
	}
	return g
}

// order returns the nodes that have a bundle, most preferred first, how many of
// them an install may take, and why they are in order of version, if they are.
func (g *graph) order() (ordered []*node, chain int, broken string) {
	for i := range g.nodes {
		if g.nodes[i].bundle != nil {
			ordered = append(ordered, &g.nodes[i])
		}
	}
	offered := func(n *node) bool { return n.onChain && !n.skipped }
	if broken = g.findChain(); broken == "" && !slices.ContainsFunc(ordered, offered) {
		broken = "no entry on its chain has a bundle"
	}
	if broken != "" {
		rankByVersion(ordered)
	}
	slices.SortFunc(ordered, func(a, b *node) int {
		switch {
		case offered(a) && offered(b):
			return cmp.Compare(a.depth, b.depth)
		case offered(a):
			return -1
		case offered(b):
			return 1
		}
		return newestFirst(a.bundle, b.bundle)
	})
	for chain < len(ordered) && offered(ordered[chain]) {
		chain++
	}
	return ordered, chain, broken
}

// rankByVersion makes one chain of nodes. Of equal versions, one that nothing
// supersedes leads.
func rankByVersion(nodes []*node) {
	slices.SortFunc(nodes, func(a, b *node) int {
		if a.superseded == b.superseded || a.bundle.Compare(b.bundle) != 0 {
			return newestFirst(a.bundle, b.bundle)
		}
		if b.superseded {
			return -1
		}
		return 1
	})
	someRemain := slices.ContainsFunc(nodes, func(n *node) bool { return !n.skipped })
	for i, n := range nodes {
		n.depth, n.branch, n.onChain, n.skipped = i, i, true, n.skipped && someRemain
	}
}

// findChain finds the chain and each node's depth, or says why it cannot.
func (g *graph) findChain() (broken string) {
	const mostNamed = 4
	heads := g.names(func(n *node) bool { return !n.superseded })
	if len(heads) > 1 {
		return "it has " + text.Count(len(heads), "head") + ", " + text.List(heads, "and", mostNamed)
	}
	cycle := g.cycle()
	if len(cycle) == 0 {
		if len(heads) == 1 {
			g.setDepths(g.byName[heads[0]])
		}
		// What the only head does not lead to hangs from a cycle through skips.
		cycle = g.names(func(n *node) bool { return n.depth < 0 })
	}
	if len(cycle) > 0 {
		return "it has a cycle among " + text.List(cycle, "and", mostNamed)
	}
	return ""
}

func (g *graph) names(keep func(*node) bool) (names []string) {
	for i := range g.nodes {
		if keep(&g.nodes[i]) {
			names = append(names, g.nodes[i].Name)
		}
	}
	return names
}

// cycle returns the members of a cycle of replaces, if there is one.
func (g *graph) cycle() []string {
	for start := range g.nodes {
		i := start
		for ; i >= 0 && g.nodes[i].walk == 0; i = g.nodes[i].replaced {
			g.nodes[i].walk = start + 1
		}
		if i >= 0 && g.nodes[i].walk == start+1 {
			names := []string{g.nodes[i].Name}
			for j := g.nodes[i].replaced; j != i; j = g.nodes[j].replaced {
				names = append(names, g.nodes[j].Name)
			}
			slices.Sort(names)
			return names
		}
	}
	return nil
}

// setDepths gives the chain its depths from head, and then each other node one more
// than the nearest that skips or replaces it.
func (g *graph) setDepths(head int) {
	for i, depth := head, 0; i >= 0; i, depth = g.nodes[i].replaced, depth+1 {
		g.nodes[i].depth, g.nodes[i].branch, g.nodes[i].onChain = depth, depth, true
	}
	queue := append(make([]int, 0, len(g.nodes)), head)
	for at := 0; at < len(queue); at++ {
		n := &g.nodes[queue[at]]
		reach := func(i int) {
			if g.nodes[i].depth < 0 {
				g.nodes[i].depth, g.nodes[i].branch = n.depth+1, n.branch
				if n.onChain {
					g.nodes[i].branch++
				}
				queue = append(queue, i)
			}
		}
		if n.replaced >= 0 && n.onChain {
			queue = append(queue, n.replaced)
		} else if n.replaced >= 0 {
			reach(n.replaced)
		}
		for _, name := range n.Skips {
			if i, ok := g.byName[name]; ok {
				reach(i)
			}
		}
	}
}
