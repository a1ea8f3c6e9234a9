package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// describe words a fix: what to do, and what the plan then does that it did not.
func (f *fixer) describe(changes []change, tried *plan.Plan) string {
	var names []string
	for _, c := range changes {
		if c.remedy == alsoAsk || c.remedy == retarget {
			c.name = f.asked(c.install)
		}
		names = append(names, c.name)
	}
	list := text.List(names, "and", mostNamed)
	action := [...]string{
		takeRoute:    "Let " + list + ` change channel, with via ["*"] (--any-channel)`,
		ignoreEdges:  "Move " + list + " without an edge, with EDGES_IGNORE (--ignore-edges)",
		skipResource: "Leave out resources of " + list + " by making them optional",
		alsoAsk:      "Also ask for " + list,
		retarget:     "Ask for " + list,
		doWithout:    "Make " + list + " optional, if you can do without",
		drop:         "Do not ask for " + list,
		remove:       "Remove " + list,
	}[changes[0].remedy]
	return action + ": " + f.effect(changes, tried) + "."
}

// asked names an install by what sets it apart from the one that it replaces.
func (f *fixer) asked(i *tenonv1.Install) string {
	old := cmp.Or(f.plan.Install(i.Package), new(request.Install))
	name := cmp.Or(i.Bundle, strings.TrimSpace(i.Package+" "+i.VersionRange))
	switch {
	case i.Catalog != old.Catalog:
		return name + " from catalog " + i.Catalog
	case i.Channel != old.Channel && i.Channel != "":
		return name + " from channel " + i.Channel
	case i.Channel != old.Channel:
		return name + " with no channel"
	case !slices.Equal(i.Via, old.Via) && len(i.Via) > 0:
		return name + " via " + strings.Join(i.Via, ", ")
	case old.Pinned() && i.Bundle == "" && i.VersionRange == "":
		return "any version of " + name
	default:
		return name
	}
}

// effect names the package and those that the failure is about, and counts the rest.
func (f *fixer) effect(changes []change, tried *plan.Plan) string {
	name, bystanders := f.slot.Package, 0
	involved := func(b *model.Bundle) bool {
		return f.refusal != nil && f.refusal.Bundle.Package == b.Package ||
			slices.ContainsFunc(changes, func(c change) bool { return c.name == b.Package }) ||
			slices.ContainsFunc(f.core, func(id solve.Fact) bool { t := f.fact(id).Target; return t != nil && t.Matches(b) })
	}
	var upgrades, installs []string
	for _, now := range tried.End().Installed {
		switch b := now.Bundle; {
		case b.Package == name || tried.Keeps(b) || f.plan.End().Has(b):
		case tried.Today().Find(b.Package) != nil:
			upgrades = append(upgrades, b.Package+" to "+report.Version(b))
		case involved(b):
			installs = append(installs, b.Label())
		default:
			bystanders++
		}
	}
	var own string
	switch now := tried.End().Find(name); {
	case now == nil:
		own = "removes " + name
	case tried.Keeps(now.Bundle):
		own = "keeps " + now.Label()
	case tried.Lowers(state.Change{From: tried.Today().Find(name), To: now}):
		own = "downgrades " + name + " to " + report.Version(now.Bundle)
	case tried.Today().Find(name) != nil:
		upgrades = slices.Insert(upgrades, 0, name+" to "+report.Version(now.Bundle))
	default:
		installs = slices.Insert(installs, 0, now.Label())
	}
	if bystanders > 0 {
		installs = append(installs[:min(len(installs), mostNamed)], text.Count(bystanders+max(len(installs)-mostNamed, 0), "other package"))
	}
	var clauses []string
	if len(upgrades) > 0 {
		clauses = append(clauses, "upgrades "+text.List(upgrades, "and", mostNamed))
	}
	if len(installs) > 0 {
		clauses = append(clauses, "installs "+text.List(installs, "and", mostNamed+1))
	}
	if own != "" {
		clauses = append(clauses, own)
	}
	return strings.Join(clauses, ", and ")
}
