package render

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	routeColor = "#1a5fb4"
	headFill   = "#fbe6c2"
)

var edgeStyles = map[edgeKind]string{
	bySkipRange: ` [style=dotted]`,
	bySkips:     ` [style=dashed]`,
	onRoute:     ` [color="` + routeColor + `", penwidth=2.5]`,
}

// Graph writes a package for Graphviz, with the newest bundles on the right. The
// response must have its upgrades.
func Graph(w io.Writer, p *tenonv1.GetPackageResponse, route Route) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, `digraph upgrades {
  graph [rankdir=LR, ranksep=0.35, nodesep=0.2, fontname="Helvetica", fontsize=11, label=%s]
  node [shape=box, style="rounded,filled", fillcolor="#eeeeee", fontname="Helvetica", fontsize=11, margin="0.12,0.04", height=0.3]
  edge [color="#5e5c64", arrowsize=0.7]
`, label(p.Package.GetName(), "solid: replaces    dashed: skips    dotted: skipRange"))
	nodes := fold(graphNodes(p, route))
	numbers := make(map[*graphNode]int, len(nodes))
	for i, n := range nodes {
		numbers[n] = i
		fmt.Fprintf(&out, "  n%d [%s]\n", i, n.attributes(p.Package.GetDefaultChannel()))
	}
	for i, n := range nodes {
		for _, to := range slices.SortedFunc(maps.Keys(n.out), func(a, b *graphNode) int { return numbers[a] - numbers[b] }) {
			if !n.implied(to) {
				fmt.Fprintf(&out, "  n%d -> n%d%s\n", i, numbers[to], edgeStyles[n.out[to]])
			}
		}
	}
	out.WriteString("}\n")
	_, err := out.WriteTo(w)
	return err
}

func (n *graphNode) attributes(defaultChannel string) string {
	const mostNamed = 3
	lines, style := []string{n.labels[0]}, ""
	if count := len(n.labels); count > 1 {
		lines = []string{n.labels[0] + " … " + n.labels[count-1], text.Count(count, "bundle")}
		style = `, shape=box3d, style=filled`
	}
	fill := ""
	for _, name := range n.heads {
		if name == "" {
			continue
		}
		if fill = headFill; name == defaultChannel {
			name += " (default)"
		}
		lines = append(lines, "head of "+name)
	}
	if n.unlisted {
		lines = append(lines, "not in the catalog")
	} else if len(n.channels) == 0 {
		lines = append(lines, "in no channel")
	}
	if len(n.stranded) > 0 {
		lines = append(lines, "stranded in "+text.List(n.stranded, "and", mostNamed))
	}
	if n.deadEnd {
		lines = append(lines, "dead end")
	}
	switch {
	case n.deadEnd || len(n.stranded) > 0:
		fill = verbFills[blocked]
	case n.onRoute:
		fill = verbFills[upgrade]
	}
	if fill != "" {
		style += fmt.Sprintf(", fillcolor=%q", fill)
	}
	if n.onRoute {
		lines, style = append(lines, n.mark), style+fmt.Sprintf(", color=%q, penwidth=2", routeColor)
	}
	return "label=" + label(lines...) + style
}
