package legs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// mostCauses is how many obstacles the text of a blocker lists.
const mostCauses = 6

// wall is the bundles that one obstacle keeps a package from.
type wall struct {
	obstacle string
	bundles  []*model.Bundle
}

// blocker says which versions would fit the leg's stop, and why none is reached.
func (s *scout) blocker(ctx context.Context) (*tenonv1.Blocker, error) {
	x, stop, b := s.stretch(ctx, s.leg), s.stages[s.leg+1].name(), s.start.Bundle
	misfit := x.after.Misfits(b)[0]
	e := &tenonv1.Explanation{Minimality: tenonv1.Minimality_MINIMALITY_NOT_MINIMAL, Facts: []*tenonv1.Fact{
		{Kind: rules.Installed, Package: b.Package, Bundles: []string{b.Name}, Text: b.Label() + " is installed."},
		{
			Kind: rules.Excluded, Package: b.Package, Bundles: []string{b.Name}, Reason: tenonv1.ReasonClusterIncompatible,
			Constraint: misfit.Proto(), Text: report.Misfit(x.after, b, misfit),
		},
	}}
	verdict, walls, err := x.verdict(ctx)
	lines := []string{b.Package + " keeps the cluster from " + stop + ": " + report.Version(b) + " " + misfit.Text + ".", "", verdict}
	if len(walls) == 0 {
		e.Facts = append(e.Facts, &tenonv1.Fact{Kind: tenonv1.FactKind_FACT_KIND_NOT_FOUND, Package: b.Package, Text: verdict})
	}
	for i, w := range walls {
		fact := &tenonv1.Fact{Kind: rules.Excluded, Package: b.Package, Text: report.Bundles(w.bundles) + " " + report.FullStop(w.obstacle)}
		for _, barred := range w.bundles {
			fact.Bundles = append(fact.Bundles, barred.Name)
		}
		if e.Facts = append(e.Facts, fact); i < mostCauses {
			lines = append(lines, "  - "+fact.Text)
		}
	}
	if more := len(walls) - mostCauses; more > 0 {
		lines = append(lines, "The facts hold "+text.Count(more, "more cause")+".")
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "\n", " ")
	}
	e.Text = strings.Join(lines, "\n")
	return &tenonv1.Blocker{Package: b.Package, Bundle: b.Name, Reason: tenonv1.ReasonClusterIncompatible, Explanation: e}, err
}

// fitting returns the package's newer bundles, in a stage's catalog, that fit the leg's stop.
func (x *stretch) fitting(stage int) []*model.Bundle {
	pkg := x.find(stage)
	if pkg == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(pkg.Bundles), func(b *model.Bundle) bool {
		return b.Compare(x.start.Bundle) <= 0 || len(x.after.Misfits(b)) > 0
	})
}

// verdict returns a sentence on the versions that would fit, and what bars the way to them.
func (x *stretch) verdict(ctx context.Context) (string, []wall, error) {
	if x.removing(x.start.Package) {
		return "It cannot be removed, because another package still needs it.", nil, nil
	}
	fitting := x.fitting(x.leg)
	if len(fitting) == 0 {
		said := "No catalog that is searched before that upgrade has the package."
		if x.graph != nil {
			said = "No newer version in catalog " + x.graph.Package.Catalog.Name() + " fits."
		}
		if later := x.fitting(x.leg + 1); len(later) > 0 {
			said += " Catalog " + later[0].Catalog.Name() + " has " + report.Versions(later) + ", but comes only with the upgrade."
		}
		return said, nil, nil
	}
	would := report.Versions(fitting) + " would fit, but "
	if x.gaveUp(x.start.Package) {
		return would + "the search for a way round its dependencies gave up after " + text.Count(mostDetours, "detour") + ".", nil, nil
	}
	// What the edges alone lead to.
	var ends, accepted bool
	err := x.explore(ctx, x.origin(), func(*model.Bundle, string) bool { return true }, func(p *place) (verdict, error) {
		ends, accepted = ends || len(x.after.Misfits(p.bundle)) == 0, accepted || x.canEnd(p)
		return goOn, nil
	})
	switch {
	case err != nil:
		return "", nil, err
	case !ends:
		return would + x.noEdges(), nil, nil
	case !accepted:
		return would + "the request confines it to " + cmp.Or(x.install.Bundle, x.install.Range) + ".", nil, nil
	}
	walls, err := x.walls(ctx)
	if len(walls) == 0 {
		return would + "other packages need it to pass versions from which none is reached.", nil, err
	}
	return would + "every way there is barred:", walls, err
}

func (x *stretch) noEdges() string {
	from := " leads there from " + report.Version(x.start.Bundle)
	if names := x.confinedTo(); names != nil {
		from += " in channel " + strings.Join(names, " or ")
	}
	if x.installer() == request.OLMv0 {
		return "no upgrade that OLM v0 offers" + from + "."
	}
	return "no upgrade" + from + "."
}

// walls returns the hops that end the search, by obstacle, the newest first.
func (x *stretch) walls(ctx context.Context) ([]wall, error) {
	var walls []wall
	seen := make(map[string]bool)
	err := x.explore(ctx, x.origin(), func(b *model.Bundle, obstacle string) bool {
		at := slices.IndexFunc(walls, func(w wall) bool { return w.obstacle == obstacle })
		switch {
		case seen[b.Name]:
		case at < 0:
			walls = append(walls, wall{obstacle, []*model.Bundle{b}})
		default:
			walls[at].bundles = append(walls[at].bundles, b)
		}
		seen[b.Name] = true
		return false
	}, func(*place) (verdict, error) { return goOn, nil })
	newest := func(w wall) *model.Bundle { return slices.MaxFunc(w.bundles, (*model.Bundle).Compare) }
	slices.SortStableFunc(walls, func(a, b wall) int { return newest(b).Compare(newest(a)) })
	return walls, err
}
