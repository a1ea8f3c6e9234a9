package explain

import (
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// This file finds and names the other side of a clash.

// onPathAsAnother reports whether the path supposes another version of v's package.
func (n *narrator) onPathAsAnother(v solve.Var) bool {
	supposed := n.supposed[n.slotOf(v)]
	return supposed != nil && !slices.Contains(supposed, v)
}

// opposes reports whether any of the candidates that a fact sets against another
// could be installed with what the path supposes. One version of a package is
// never blamed on another.
func (n *narrator) opposes(opponents []solve.Var) bool {
	return slices.ContainsFunc(opponents, func(v solve.Var) bool { return !n.onPathAsAnother(v) })
}

// blame returns those of opponents that the path allows. It notes where they are
// only some of the versions that the path supposes.
func (n *narrator) blame(opponents []solve.Var) []solve.Var {
	allowed := slices.DeleteFunc(slices.Clone(opponents), n.onPathAsAnother)
	for _, v := range allowed {
		if slices.ContainsFunc(n.supposed[n.slotOf(v)], func(supposed solve.Var) bool { return !slices.Contains(allowed, supposed) }) {
			n.overstated = true
		}
	}
	return allowed
}

// opponents returns the other side of a conflict or a shared API that v is in.
func (n *narrator) opponents(f *rules.Fact, v solve.Var) []solve.Var {
	switch {
	case f.Kind == rules.SharedAPI:
		return n.rivals(f, v)
	case slices.Contains(f.Vars, v):
		return f.Others
	default:
		return f.Vars
	}
}

// rivals returns the other providers of a shared API that the core calls for.
func (n *narrator) rivals(f *rules.Fact, v solve.Var) []solve.Var {
	return slices.DeleteFunc(n.outside(n.slotOf(v), f.Others), func(other solve.Var) bool {
		alternative := slices.ContainsFunc(n.meets[other], func(id solve.Fact) bool { return slices.Contains(n.meets[v], id) })
		called := len(n.meets[other]) > 0 && !alternative || slices.Contains(n.wanted, other) ||
			slices.ContainsFunc(n.needs[n.slotOf(other)], func(id solve.Fact) bool {
				return n.fact(id).Kind != rules.Requires && slices.Contains(n.fact(id).Vars, other)
			})
		return !called
	})
}

// parties is party for bundles of several packages. It names those that the core calls for.
func (n *narrator) parties(vars []solve.Var) string {
	var names []string
	for _, versions := range n.byPackage(vars) {
		if s := n.slotOf(versions[0]); len(n.needs[s]) > 0 || s == n.slot {
			names = append(names, n.party(versions))
		}
	}
	if len(names) == 0 {
		return n.party(n.byPackage(vars)[0])
	}
	return text.List(names, "or", mostNamed)
}

// party names bundles of one package, and why it is there.
func (n *narrator) party(vars []solve.Var) string {
	s := n.slotOf(vars[0])
	name := n.name(vars)
	switch {
	case s == n.slot:
		return name
	case s.Neighbor != nil:
		return noted(name, "installed "+s.Neighbor.Where())
	case s.Installed != nil && n.plan.Keeps(s.Installed.Bundle) && len(vars) == 1 && vars[0] == s.Current:
		return noted(name, "installed")
	case s.Installed != nil && n.plan.Keeps(s.Installed.Bundle):
		return noted(name, "installed as "+report.Version(s.Installed.Bundle))
	case s.Install != nil:
		return noted(name, "also requested")
	case s.Installed != nil:
		return noted(name, "in this plan")
	}
	var chain []string
	for seen := map[*rules.Slot]bool{s: true}; s.Open() && len(n.needs[s]) > 0; {
		user := n.fact(n.needs[s][0]).Slot
		for _, id := range n.needs[s] {
			n.told[id] = n.told[id] || n.fact(id).Slot == user
		}
		if s = user; seen[s] {
			break
		}
		seen[s], chain = true, append(chain, s.Package)
	}
	if len(chain) > mostNamed {
		chain = []string{chain[0], "...", chain[len(chain)-1]}
	}
	if len(chain) == 0 {
		return name
	}
	return noted(name, "needed by "+strings.Join(chain, ", for "))
}
