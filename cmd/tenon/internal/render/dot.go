package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const longestLabel = 200 // bytes of one line

var verbFills = map[verb]string{
	install: "#d3f0d6", upgrade: "#d3e5f7", downgrade: "#fbe6c2", reconfigure: "#d3e5f7", remove: "#fbe6c2", keep: "#eeeeee", absent: "#eeeeee", blocked: "#f8d2d0",
}

// labelEscapes disarm Graphviz's quotes, backslash sequences and entities.
var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `&quot;`, "&", "&amp;", "<", "&lt;", ">", "&gt;")

// Dot writes a plan as a Graphviz graph: a box for each package, with an arrow
// to each dependency. What is missing is dashed.
func Dot(w io.Writer, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse) error {
	var out bytes.Buffer
	out.WriteString(`digraph plan {
  rankdir=LR
  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11, margin="0.2,0.08"]
  edge [fontname="Helvetica", fontsize=10]
`)
	all := entries(req, resp)
	nodes := map[string]int{} // by package, or by what is missing
	for i, e := range all {
		nodes[e.Package] = i
		skipped := ""
		if len(e.Skipped) > 0 {
			skipped = text.Count(len(e.Skipped), "resource") + " skipped"
		}
		action := joined(" ", string(e.verb()), strings.ReplaceAll(e.versions(), arrow, " → "))
		fmt.Fprintf(&out, "  n%d [label=%s, fillcolor=%q]\n", i, label(e.Package, action, e.status().text, skipped), verbFills[e.verb()])
	}
	count := len(all)
	for i, e := range all {
		for _, dependency := range e.needs {
			fmt.Fprintf(&out, "  n%d -> n%d\n", i, nodes[dependency.Package])
		}
		for _, u := range e.Unsatisfied {
			missing := cmp.Or(u.Package, u.Api, u.Constraint.GetType())
			if _, drawn := nodes[missing]; !drawn {
				nodes[missing] = count
				fmt.Fprintf(&out, "  n%d [label=%s, style=\"rounded,dashed\"]\n", count, label(missing))
				count++
			}
			fmt.Fprintf(&out, "  n%d -> n%d [label=%s, style=dashed]\n", i, nodes[missing], label(intentWord(u.Intent)))
		}
	}
	out.WriteString("}\n")
	_, err := out.WriteTo(w)
	return err
}

func label(lines ...string) string {
	for i, line := range lines {
		lines[i] = labelEscapes.Replace(text.Clip(Line(line), longestLabel))
	}
	return `"` + joined(`\n`, lines...) + `"`
}
