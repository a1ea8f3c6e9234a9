package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// byExample tells a core in which no one cause holds for a range of versions:
// each fails with other versions of its dependencies. It says which packages
// cannot agree, and then follows their newest versions alone.
func (q *question) byExample(ctx context.Context) []cause {
	// The example assumes the first bundle of each root. The core then still rules
	// them out, and shrinks to a few facts.
	example := *q
	example.inquiry = newInquiry(q.plan, q.hop)
	example.wanted = q.wanted[:min(len(q.wanted), 1)]
	var roots, rest []solve.Fact
	var rivals, disputed []string
	for _, id := range q.core {
		f := *q.fact(id)
		if f.Kind == rules.Removed || !isRoot(&f) {
			if rest = append(rest, id); f.Kind == rules.Requires && f.Target.Package != "" {
				disputed = append(disputed, f.Target.Package)
			}
			continue
		}
		if f.Slot != q.slot {
			rivals = append(rivals, q.rival(&f))
		}
		f.Vars = f.Vars[:1]
		if roots = append(roots, example.assume(f)); id == q.goal {
			example.goal = roots[len(roots)-1]
		}
	}
	disputed = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(disputed))), func(name string) bool { return name == q.Package })
	lead := "Whichever versions are taken, " + q.Package + " and what it needs disagree"
	if len(rivals) > 0 {
		lead = "Whichever versions are taken, " + strings.Join(append([]string{q.Package}, rivals[:min(len(rivals), mostNamed)]...), ", ") + " and what they need disagree"
	}
	if len(disputed) > 0 {
		lead += " about " + text.List(disputed, "or", mostNamed+1)
	}
	lead += "."

	prover, err := example.clauses.Prover(ctx)
	minimal := false
	if err == nil {
		example.core, minimal, _ = prover.Core(ctx, append(roots, rest...), q.budget)
	}
	if !minimal {
		return []cause{{text: lead}}
	}
	n := example.newNarrator()
	n.example = true
	return []cause{{text: lead + " For example:", causes: n.causes(ctx)}}
}

// rival names another root of the core.
func (q *question) rival(f *rules.Fact) string {
	switch s := f.Slot; {
	case f.Kind == rules.Picked:
		return noted(q.name(f.Vars), "picked first")
	case s.Neighbor != nil:
		return noted(s.Package, "installed "+s.Neighbor.Where())
	case s.Installed != nil:
		return noted(s.Package, "installed as "+report.Version(s.Installed.Bundle))
	default:
		return noted(s.Package, "also requested")
	}
}
