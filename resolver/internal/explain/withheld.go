package explain

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// withheld is a package that could meet a need, but has no option in it.
type withheld struct {
	name    string
	bundles []*model.Bundle // those that match, best first
	slot    *rules.Slot     // set if it is requested, installed or removed
}

// findWithheld returns the packages that a catalog has for t, and options has not.
func (q *inquiry) findWithheld(ctx context.Context, t *model.Target, of *rules.Slot, options []solve.Var) []withheld {
	offered := map[string]bool{of.Package: true}
	for _, v := range options {
		offered[q.hop.Nodes[v].Slot.Package] = true
	}
	var found []withheld
	places := make(map[string]int)
	for _, catalog := range q.hop.Request.Catalogs {
		bundles, _ := catalog.Matching(ctx, t) // one that costs too much matches nothing
		for _, b := range bundles {
			if offered[b.Package] {
				continue
			}
			i, ok := places[b.Package]
			if !ok {
				i, places[b.Package] = len(found), len(found)
				found = append(found, withheld{name: b.Package})
				if s := q.hop.Slot(b.Package); s != nil && !s.Open() {
					found[i].slot = s
				}
			}
			found[i].bundles = append(found[i].bundles, b)
		}
	}
	return found
}

// obstacle says, as a clause, why none of a withheld package's matches is on offer.
func (q *inquiry) obstacle(w withheld) string {
	s := w.slot
	switch {
	case s == nil && !q.hop.Request.Policy.Adds():
		return w.name + " is neither installed nor requested, and this mode adds nothing unasked"
	case s == nil:
		return "the channels of " + w.name + " skip " + versions(w.bundles) + ", which must be asked for by name"
	case s.Remove:
		return "the request removes " + w.name
	case s.Choices.Miss != "":
		return w.name + " is blocked (" + s.Choices.Miss + ")"
	case s.Installed == nil:
		return "you asked for " + wish(s)
	}
	there, today := s.Installed.Bundle, s.Installed
	for today.Previous != nil {
		today = today.Previous
	}
	anyNewer := func(than *model.Bundle) bool {
		return slices.ContainsFunc(w.bundles, func(b *model.Bundle) bool { return b.Version.Compare(than.Version) > 0 })
	}
	switch {
	case today.Hop == 0 && !anyNewer(today.Bundle) && !slices.Contains(w.bundles, today.Bundle):
		return today.Bundle.Label() + " is installed, and nothing is ever downgraded"
	case !anyNewer(there) && s.Installed.Hop > 0:
		return "this plan takes " + w.name + " to " + version(there)
	case s.Install == nil && s.Installed.Hop == 0:
		return there.Label() + " is installed and you did not ask to upgrade it"
	case s.Install == nil:
		return "this plan brings " + there.Label() + ", and no single upgrade leads from that to a match"
	case len(s.Choices.Offers) > 0 && q.hop.Picked(s) != s.Stay:
		return w.name + " is at " + version(there) + ", more than one hop away"
	default:
		return w.name + " gets no further than " + version(there)
	}
}

// wish names what an install asks for.
func wish(s *rules.Slot) string {
	switch i := s.Install; {
	case i.Bundle != "":
		return i.Bundle
	case i.Range != "":
		return i.Package + " " + i.Range
	case s.Choices.Channel.Name == "":
		return i.Package + " from catalog " + s.Choices.Package.Catalog.Name()
	default:
		return i.Package + " from channel " + s.Choices.Channel.Name
	}
}

// nowhere continues "... needs t" where no catalog has a match.
func (q *inquiry) nowhere(t *model.Target) string {
	r := q.hop.Request
	switch there := q.hop.State.Find(t.Package); {
	case t.Package == "" && t.API != "" && q.hop.State.Cluster.Unbacked(t.API):
		return ", which no package provides: the cluster has only a leftover CRD"
	case t.Package == "" && t.API != "":
		return ", which no package provides"
	case t.Package == "":
		return ", and no catalog has one"
	case there != nil:
		return ", but " + there.Bundle.Label() + " is installed and no catalog has a match"
	case r.Package(t.Package) == nil:
		return ", which is in no catalog"
	}
	var all []*model.Bundle
	for _, catalog := range r.Catalogs {
		if p := catalog.Package(t.Package); p != nil {
			all = append(all, p.Bundles...)
		}
	}
	return ", but there is only " + span(all)
}

// lack continues "... needs f.Target" for a need that cannot be met.
func (q *inquiry) lack(ctx context.Context, f *rules.Fact) string {
	var options []solve.Var
	var names []string
	for _, v := range f.Others {
		if s := q.hop.Nodes[v].Slot; s != f.Slot {
			if options = append(options, v); !slices.Contains(names, s.Package) {
				names = append(names, s.Package)
			}
		}
	}
	if len(options) > 0 {
		if len(names) == 1 {
			return ", but " + span(q.bundles(options)) + " does not fit"
		}
		return ", but none of " + text.List(names, "and", mostNamed) + " fits"
	}
	if held := q.findWithheld(ctx, f.Target, f.Slot, nil); len(held) > 0 {
		return ", but " + q.obstacle(held[0])
	}
	return q.nowhere(f.Target)
}
