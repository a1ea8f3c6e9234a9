package oracle

import (
	"math/bits"
	"slices"
	"strings"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// named returns the bundles of those names, and whether each name is that of one bundle.
func (w *world) named(names []string) (s set, plain bool) {
	s = w.where(func(b *bundle) bool { return slices.Contains(names, b.name()) })
	return s, bits.OnesCount64(uint64(s)) == len(union(names, nil))
}

// readFact returns what a fact says of an end state, going by its data alone,
// and the bundles that it names. It returns nil if a name is in two catalogs.
func (c *trial) readFact(f *tenonv1.Fact) (holds func(set) bool, mentioned set) {
	these, plain := c.named(f.Bundles)
	others, alsoPlain := c.named(mapped(f.Others, (*tenonv1.BundleRef).GetBundle))
	if !plain || !alsoPlain {
		return nil, 0
	}
	today := c.cluster.state()
	switch f.Kind {
	case tenonv1.FactKind_FACT_KIND_REQUESTED, tenonv1.FactKind_FACT_KIND_INSTALLED, tenonv1.FactKind_FACT_KIND_PICKED:
		holds = these.meets
	case tenonv1.FactKind_FACT_KIND_REMOVED:
		removed := c.ofPackage(f.Package)
		holds = func(s set) bool { return !s.meets(removed) }
	case tenonv1.FactKind_FACT_KIND_REQUIRES:
		holds = func(s set) bool { return !s.meets(these) || s.meets(others) }
	case tenonv1.FactKind_FACT_KIND_CONFLICTS:
		holds = func(s set) bool { return !s.meets(these) || !s.meets(others) }
	case tenonv1.FactKind_FACT_KIND_SHARED_API:
		holds = func(s set) bool { return bits.OnesCount64(uint64(s&others)) <= 1 || s&others&^today == 0 }
	case tenonv1.FactKind_FACT_KIND_EXCLUDED:
		holds = func(s set) bool { return !s.meets(these) }
	default:
		holds = func(set) bool { return false }
	}
	return holds, these | others
}

// checkFacts checks that facts rule out every end state, and that each is needed for that.
func (c *trial) checkFacts(p *tenonv1.PackageStatus) *fault {
	var facts []func(set) bool
	var mentioned set
	if c.confusesScopes(p.Explanation.Facts) {
		c.seen["facts name a package of two scopes"]++
		return nil
	}
	for _, f := range p.Explanation.Facts {
		holds, names := c.readFact(f)
		if holds == nil {
			c.seen["facts name a bundle of two catalogs"]++
			return nil
		}
		if f.Text == "" || !c.isTrue(f) {
			return faultf("false fact "+word(f.Kind), "%s: {%v}", p.Package, f)
		}
		c.seen["fact "+f.Kind.String()]++
		facts, mentioned = append(facts, holds), mentioned|names
	}
	states := []set{0}
	for _, pkg := range c.packages {
		others := states
		for _, b := range c.members(mentioned & c.ofPackage(pkg)) {
			states = slices.Concat(states, mapped(others, func(s set) set { return s | b.bit }))
		}
	}
	var needed set
	for _, s := range states {
		var broken set
		for i, holds := range facts {
			if !holds(s) {
				broken |= 1 << i
			}
		}
		if broken == 0 {
			return faultf("facts can all hold, "+p.Reason, "those of %s, with %v", p.Package, mapped(c.members(s), (*bundle).name))
		}
		if bits.OnesCount64(uint64(broken)) == 1 {
			needed |= broken
		}
	}
	if idle := bits.TrailingZeros64(uint64(^needed)); idle < len(facts) || p.Explanation.Minimality != tenonv1.Minimality_MINIMALITY_MINIMAL {
		return faultf("idle fact, "+p.Reason, "number %d of %s", idle+1, p.Package)
	}
	return nil
}

// confusesScopes reports whether facts are about a neighbour, and also about its
// package in another scope. Only their texts tell those apart.
func (c *trial) confusesScopes(facts []*tenonv1.Fact) bool {
	return slices.ContainsFunc(facts, func(neighbor *tenonv1.Fact) bool {
		if neighbor.Kind != tenonv1.FactKind_FACT_KIND_INSTALLED || !strings.Contains(neighbor.Text, " in namespace ns") {
			return false
		}
		c.seen["fact about a neighbour"]++
		return slices.ContainsFunc(facts, func(f *tenonv1.Fact) bool {
			return f != neighbor && f.Package == neighbor.Package && f.Kind != tenonv1.FactKind_FACT_KIND_REQUIRES ||
				slices.ContainsFunc(f.Others, func(b *tenonv1.BundleRef) bool { return b.Package == neighbor.Package })
		})
	})
}

// isTrue reports whether the catalogs and the request bear a fact out.
func (c *trial) isTrue(f *tenonv1.Fact) bool {
	these, _ := c.named(f.Bundles)
	others, _ := c.named(mapped(f.Others, (*tenonv1.BundleRef).GetBundle))
	each := func(s set, is func(*bundle) bool) bool { return s&^c.where(is) == 0 }
	switch f.Kind {
	case tenonv1.FactKind_FACT_KIND_REQUESTED:
		return c.install(f.Package) != nil
	case tenonv1.FactKind_FACT_KIND_REMOVED:
		return slices.Contains(c.removes, f.Package)
	case tenonv1.FactKind_FACT_KIND_REQUIRES:
		return each(these, func(b *bundle) bool {
			return slices.ContainsFunc(slices.Concat(c.needsOf(b, required), c.cluster.reliedOnBy(b)), func(n *need) bool { return others&^n.matches == 0 })
		})
	case tenonv1.FactKind_FACT_KIND_EXCLUDED:
		later := c.cluster // with all that any plan could store
		if len(later.stored) > 0 {
			for _, b := range c.bundles {
				later.stored = union(later.stored, b.storage())
			}
		}
		return f.Reason != tenonv1.ReasonClusterIncompatible || each(these, func(b *bundle) bool { return !later.fits(b) || !later.admits(b) })
	case tenonv1.FactKind_FACT_KIND_CONFLICTS:
		return each(these, func(b *bundle) bool { return others&^c.excludes(b) == 0 })
	case tenonv1.FactKind_FACT_KIND_SHARED_API:
		return each(others, func(b *bundle) bool { return slices.Contains(mapped(b.provides, apiName), f.Api) })
	}
	return true
}
