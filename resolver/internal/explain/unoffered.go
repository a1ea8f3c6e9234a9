package explain

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// unoffered is a package that has a match for a need, but no candidate in it.
type unoffered struct {
	name      string
	bundles   []*model.Bundle // those that match, best first
	slot      *rules.Slot     // set if it is requested, installed or removed
	unapplied string          // set if each is a chart that would arrive without the CRD
}

// findUnoffered returns the packages that a catalog has for t, and options has not.
func (in *inquiry) findUnoffered(ctx context.Context, t *model.Target, of *rules.Slot, options []solve.Var) []unoffered {
	offered := map[string]bool{of.Package: of.Neighbor == nil}
	for _, v := range options {
		offered[in.slotOf(v).Package] = true
	}
	var matches []*model.Bundle
	for _, catalog := range in.hop.State.Catalogs {
		bundles, _ := catalog.Matching(ctx, t) // one that costs too much matches nothing
		for _, b := range bundles {
			if !offered[b.Package] {
				matches = append(matches, b)
			}
		}
	}
	var found []unoffered
	for _, bundles := range groupBy(matches, func(b *model.Bundle) string { return b.Package }) {
		w := unoffered{name: bundles[0].Package, bundles: bundles}
		if s := in.hop.Slot(w.name); s != nil && !s.Open() {
			w.slot = s
		}
		w.unapplied = in.unapplied(ctx, t, w)
		found = append(found, w)
	}
	return found
}

// unapplied says, as a clause, why no chart of w would bring the CRD that t needs, or else returns "".
func (in *inquiry) unapplied(ctx context.Context, t *model.Target, w unoffered) string {
	var install *request.Install
	if w.slot != nil {
		install = w.slot.Install
	}
	matchesIn := func(s *state.State) bool {
		return slices.ContainsFunc(w.bundles, func(b *model.Bundle) bool {
			arriving := in.hop.Request.Arriving(ctx, s, install, b)
			return arriving == b || t.Matches(arriving)
		})
	}
	switch {
	case matchesIn(in.hop.State):
		return ""
	case matchesIn(state.New(nil, &model.Cluster{}, nil)):
		return "the cluster has that kind without that version, and Helm would not apply the CRD of " + w.name + " over it"
	}
	return "the values of " + w.name + " turn off the subchart that has that CRD"
}

// obstacle says, as a clause, why none of an unoffered package's matches is on offer.
func (in *inquiry) obstacle(w unoffered) string {
	s := w.slot
	switch {
	case w.unapplied != "":
		return w.unapplied
	case s == nil && !in.hop.Request.Policy.Adds():
		return w.name + " is neither installed nor requested, and this mode adds nothing unasked"
	case s == nil:
		return "the channels of " + w.name + " skip " + report.Versions(w.bundles) + ", which must be asked for by name"
	case s.Remove:
		return "the request removes " + w.name
	case s.Choices.Miss != "":
		return w.name + " is blocked (" + s.Choices.Miss + ")"
	case s.Installed == nil:
		return "you asked for " + askedFor(s)
	}
	current, today := s.Installed.Bundle, in.plan.Today().Find(w.name)
	isToday := func(b *model.Bundle) bool { return today.Is(b) && b.Catalog.Name() == today.CatalogName() }
	anyNewer := func(than *model.Bundle) bool {
		return slices.ContainsFunc(w.bundles, func(b *model.Bundle) bool { return b.Version.Compare(than.Version) > 0 })
	}
	switch {
	case today != nil && !anyNewer(today.Bundle) && !slices.ContainsFunc(w.bundles, isToday):
		return today.Label() + " is installed, and no upgrade leads back"
	case in.plan.Piloted() && !in.hop.Request.Policy.Adds():
		return current.Label() + " is installed, and this mode moves no package for another"
	case in.plan.Piloted():
		return "no upgrade that fits leads there from " + current.Label()
	case !anyNewer(current) && !today.Is(current):
		return "this plan takes " + w.name + " to " + report.Version(current)
	case s.Install == nil && today.Is(current):
		return current.Label() + " is installed and you did not ask to upgrade it"
	case s.Install == nil:
		return "this plan brings " + current.Label() + ", and no single upgrade leads from that to a match"
	case len(s.Choices.Offers) > 0 && in.hop.Picked(s) != s.Current:
		return w.name + " is at " + report.Version(current) + ", more than one hop away"
	default:
		return w.name + " gets no further than " + report.Version(current)
	}
}

// askedFor names what an install asks for.
func askedFor(s *rules.Slot) string {
	switch i := s.Install; {
	case i.Bundle != "":
		return i.Bundle
	case i.Range != "":
		return i.Package + " " + i.Range
	case s.Choices.Channel.Name == "":
		return i.Package + " from catalog " + s.Choices.Graph.Package.Catalog.Name()
	default:
		return i.Package + " from channel " + s.Choices.Channel.Name
	}
}

// nowhere continues "... needs t" where no catalog has a match.
func (in *inquiry) nowhere(t *model.Target) string {
	catalogs := in.hop.State.Catalogs
	switch current := in.hop.State.Find(t.Package); {
	case t.Package == "" && t.API != "" && in.hop.State.Cluster.Unbacked(t.API):
		return ", which no package provides: the cluster has only a leftover CRD"
	case t.Package == "" && t.API != "" && in.hop.State.Platform(t.API):
		return ", which no package provides: OLM v0 does not count what the cluster serves"
	case t.Package == "" && t.API != "":
		return ", which no package provides"
	case t.Package == "":
		return ", and no catalog has one"
	case current != nil:
		return ", but " + current.Label() + " is installed and no catalog has a match"
	case catalogs.Package(t.Package) == nil:
		return ", which is in no catalog"
	}
	var all []*model.Bundle
	for _, catalog := range catalogs {
		if p := catalog.Package(t.Package); p != nil {
			all = append(all, p.Bundles...)
		}
	}
	return ", but there is only " + report.Bundles(all)
}

// lack continues "... needs f.Target" for a need that cannot be met.
func (in *inquiry) lack(ctx context.Context, f *rules.Fact) string {
	options := in.outside(f.Slot, f.Others)
	var names []string
	for _, versions := range in.byPackage(options) {
		names = append(names, in.slotOf(versions[0]).Package)
	}
	if len(names) == 1 {
		return ", but " + in.name(options) + " does not fit"
	} else if len(names) > 1 {
		return ", but none of " + text.List(names, "and", mostNamed) + " fits"
	}
	if held := in.findUnoffered(ctx, f.Target, f.Slot, nil); len(held) > 0 {
		return ", but " + in.obstacle(held[0])
	}
	return in.nowhere(f.Target)
}
