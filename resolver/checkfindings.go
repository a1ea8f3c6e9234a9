package resolver

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// findings returns the faults of the checked catalogs, sorted within each.
// published may be nil.
func (r *Resolver) findings(checked state.Catalogs, published *model.Catalog) []*tenonv1.Finding {
	found := make(map[*model.Catalog][]model.Finding, len(checked))
	for _, c := range checked {
		all := slices.Clone(c.Findings())
		for _, p := range c.Packages() {
			all = append(all, unsupportedKinds(p)...)
			if len(p.Bundles) > 1 {
				all = append(all, r.served.Graphs.Of(p).Findings()...)
			}
		}
		found[c] = all
	}
	if published != nil {
		for _, old := range published.Packages() {
			home, now := checked[0], (*upgrade.Graph)(nil)
			if p := checked.Package(old.Name); p != nil {
				home, now = p.Catalog, r.served.Graphs.Of(p)
			}
			found[home] = append(found[home], r.served.Graphs.Of(old).LostIn(now)...)
		}
	}

	var out []*tenonv1.Finding
	for _, c := range checked {
		slices.SortFunc(found[c], model.Finding.Compare)
		for _, f := range found[c] {
			out = append(out, &tenonv1.Finding{
				Reason: f.Reason, Package: f.Package, Bundle: f.Bundle, Channel: f.Channel, File: f.File, Message: f.Message, Catalog: c.Name(),
			})
		}
	}
	return out
}

// unsupportedKinds finds the operator bundles whose manifests OLM v0 would refuse.
func unsupportedKinds(p *model.Package) []model.Finding {
	const mostNamed = 4
	var found []model.Finding
	for _, b := range p.Bundles {
		var kinds []string
		for _, r := range b.Resources {
			if _, _, kind := r.API.Split(); !model.AppliedByOLM(r.API) {
				kinds = append(kinds, kind)
			}
		}
		if len(kinds) > 0 && isOperator(b) {
			found = append(found, model.Finding{
				Reason: tenonv1.ReasonUnsupportedKind, Package: p.Name, Bundle: b.Name, File: b.File,
				Message: "OLM v0 cannot install it, since it applies no " + text.List(model.Distinct(kinds), "or", mostNamed),
			})
		}
	}
	return found
}

// isOperator reports whether b is for OLM, and no chart or add-on.
func isOperator(b *model.Bundle) bool { return !b.IsChart() && (b.Channel == nil || !b.Channel.Loose) }

// markNovelty lets each finding of the baseline account for one of today's: the
// same one, or else one in the same place. Messages name heads and lines, which
// move.
func markNovelty(findings, baseline []*tenonv1.Finding) {
	type key struct{ reason, pkg, bundle, detail string }
	for _, f := range findings {
		f.Novelty = tenonv1.Novelty_NOVELTY_NEW
	}
	for _, detail := range []func(f *tenonv1.Finding) string{(*tenonv1.Finding).GetMessage, placeOf} {
		waiting := map[key][]*tenonv1.Finding{}
		for _, f := range findings {
			if k := (key{f.Reason, f.Package, f.Bundle, detail(f)}); f.Novelty == tenonv1.Novelty_NOVELTY_NEW {
				waiting[k] = append(waiting[k], f)
			}
		}
		baseline = slices.DeleteFunc(slices.Clone(baseline), func(old *tenonv1.Finding) bool {
			k := key{old.GetReason(), old.GetPackage(), old.GetBundle(), detail(old)}
			if len(waiting[k]) == 0 {
				return false
			}
			waiting[k][0].Novelty, waiting[k] = tenonv1.Novelty_NOVELTY_KNOWN, waiting[k][1:]
			return true
		})
	}
}

// placeOf tells apart findings of one reason, package and bundle.
func placeOf(f *tenonv1.Finding) string {
	if f.GetPackage() == "" {
		return f.GetFile()
	}
	return f.GetChannel()
}
