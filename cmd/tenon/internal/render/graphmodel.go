package render

import (
	"cmp"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Route is what a picture marks of a cluster. The zero Route marks nothing.
type Route struct {
	Catalog   string
	Installed string          // the bundle's name, if it is known
	Version   string          // as the cluster gave it
	Steps     []*tenonv1.Step // the package's upgrades, in order
}

// edgeKind is why an arrow is drawn. Of two between the same nodes, the later kind shows.
type edgeKind int

const (
	bySkipRange edgeKind = iota + 1
	bySkips
	byReplaces
	onRoute
)

// graphNode is a bundle, or a run of bundles that is folded into the oldest.
type graphNode struct {
	labels   []string // of its bundles, oldest first
	channels []string
	heads    []string // the channels that it is the head of
	stranded []string // those whose head it cannot reach
	deadEnd  bool
	unlisted bool   // the catalog lacks it
	mark     string // "installed", or the channel that the route reaches it through
	onRoute  bool
	out, in  map[*graphNode]edgeKind
}

func newGraphNode(label string) *graphNode {
	return &graphNode{labels: []string{label}, out: map[*graphNode]edgeKind{}, in: map[*graphNode]edgeKind{}}
}

func link(from, to *graphNode, kind edgeKind) {
	if from != nil && to != nil && from != to {
		from.out[to] = max(from.out[to], kind)
		to.in[from] = from.out[to]
	}
}

// graphNodes returns a node for each bundle, oldest first. Every replaces and skips is
// an edge, but a skipRange only where it gives the hop that an upgrade takes.
func graphNodes(p *tenonv1.GetPackageResponse, route Route) []*graphNode {
	var nodes []*graphNode
	named, versions := map[string]*graphNode{}, map[string]int{}
	for _, b := range p.Bundles {
		versions[b.Version]++
	}
	for _, b := range slices.Backward(p.Bundles) {
		label := b.Version
		if label == "" || versions[label] > 1 {
			label = b.Name
		}
		named[b.Name] = newGraphNode(label)
		nodes = append(nodes, named[b.Name])
	}
	if named[route.Installed] == nil && route.Installed+route.Version != "" {
		n := newGraphNode(cmp.Or(route.Version, route.Installed))
		n.unlisted, named[route.Installed], nodes = true, n, slices.Insert(nodes, 0, n)
	}
	for _, c := range p.Channels {
		for i, e := range c.Entries {
			n := named[e.Bundle]
			n.channels, n.deadEnd = append(n.channels, c.Name), e.DeadEnd
			if i == 0 {
				n.heads = append(n.heads, c.Name)
			}
			if e.Stranded {
				n.stranded = append(n.stranded, c.Name)
			}
			if c.Name == "" && i > 0 { // any newer version succeeds any older
				link(n, named[c.Entries[i-1].Bundle], byReplaces)
			}
			if e.Replaces != "" {
				link(named[e.Replaces], n, byReplaces)
			}
			for _, skipped := range e.Skips {
				link(named[skipped], n, bySkips)
			}
		}
		for _, u := range c.Upgrades {
			if c.Name != "" {
				link(named[u.From], named[u.To], bySkipRange)
			}
		}
	}
	if at := named[route.Installed]; at != nil {
		at.onRoute, at.mark = true, "installed"
		for _, step := range route.Steps {
			if next := named[step.Bundle]; next != nil {
				link(at, next, onRoute)
				next.onRoute, next.mark, at = true, "", next
				if step.Channel != "" {
					next.mark = "through " + step.Channel
				}
			}
		}
	}
	return nodes
}

// shortestFold is the fewest bundles that are drawn as one.
const shortestFold = 5

// fold merges each run of neighbouring versions that are alike.
func fold(nodes []*graphNode) (folded []*graphNode) {
	for len(nodes) > 0 {
		n := 1
		for n < len(nodes) && continues(nodes[n-1], nodes[n]) {
			n++
		}
		if n < shortestFold {
			n = 1
		}
		folded = append(folded, nodes[0])
		for _, next := range nodes[1:n] {
			nodes[0].absorb(next)
		}
		nodes = nodes[n:]
	}
	return folded
}

// continues reports whether drawing a and the next version b as one hides no way
// in that a lacks, and no way out that b lacks.
func continues(a, b *graphNode) bool {
	if len(a.heads)+len(b.heads) > 0 || a.deadEnd != b.deadEnd || a.onRoute != b.onRoute || a.mark != b.mark ||
		!slices.Equal(a.channels, b.channels) || !slices.Equal(a.stranded, b.stranded) {
		return false
	}
	if a.out[b] == 0 && (len(a.out) != len(b.out) || len(a.in) != len(b.in)) {
		return false
	}
	for to := range a.out {
		if to != b && b.out[to] == 0 {
			return false
		}
	}
	for from := range b.in {
		if from != a && a.in[from] == 0 {
			return false
		}
	}
	return true
}

func (n *graphNode) absorb(other *graphNode) {
	n.labels = append(n.labels, other.labels...)
	for to, kind := range other.out {
		delete(to.in, other)
		link(n, to, kind)
	}
	for from, kind := range other.in {
		delete(from.out, other)
		link(from, n, kind)
	}
}

// implied reports whether n's edge to a node is only a skipRange of another channel,
// which also covers a bundle that n leads to. The later edge stands for both.
func (n *graphNode) implied(to *graphNode) bool {
	if n.out[to] != bySkipRange || slices.ContainsFunc(n.channels, func(c string) bool { return slices.Contains(to.channels, c) }) {
		return false
	}
	for next := range n.out {
		if next.out[to] != 0 {
			return true
		}
	}
	return false
}
