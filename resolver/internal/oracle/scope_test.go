package oracle

import (
	"slices"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestClusterFactsAgreeWithBruteForce(t *testing.T) {
	forAll(t, 1500, features{scope: true}, allOfThese(agreesWithModel, isValid),
		"unsatisfied tenon.installModes", "unsatisfied tenon.storedApi", "unsatisfied tenon.openshiftVersions",
		"a neighbour relies on this scope", tenonv1.ReasonSharedWithNeighbor)
}

// allOfThese returns the first fault that any of some properties finds.
func allOfThese(properties ...property) property {
	return func(c *trial) *fault {
		for _, holds := range properties {
			if f := holds(c); f != nil {
				return f
			}
		}
		return nil
	}
}

var installModes = []string{"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"}

// A crd lists APIs of one kind.
type crd struct {
	versions          []string
	storage, unserved string
}

func (b *bundle) storage() []string { return mapped(b.crds, func(c crd) string { return c.storage }) }

// confine gives a bundle what a scope can object to.
func (m worldMaker) confine(b *bundle) {
	if m.percent(20) {
		b.modes = someOf(m.dice, m.between(1, 3), installModes)
	}
	if minor := m.between(9, 11); m.percent(12) {
		b.published = span{minor, oneOf(m.dice, minor, minor+1, anyVersion.high)}
	}
	if !m.percent(50) {
		return
	}
	for _, kind := range union(mapped(b.provides, kindOf), nil) {
		c := crd{versions: filter(b.provides, func(api string) bool { return kindOf(api) == kind })}
		c.storage = oneOf(m.dice, c.versions...)
		if other := oneOf(m.dice, kind, kind+"2"); !slices.Contains(c.versions, other) {
			c.versions, c.unserved = append(c.versions, other), other
		}
		b.crds = append(b.crds, c)
	}
}

func addScope(d dice, w *world, c *cluster, with features) {
	c.servesCRDs = true
	c.modes = someOf(d, oneOf(d, 0, 0, 1, 1, 2), installModes)
	c.stored = someOf(d, oneOf(d, 0, 1, 1, 2), with.apis())
	for d.percent(60) && len(c.neighbors) < 3 {
		candidates := filter(w.bundles, func(b *bundle) bool { return b.catalog != "" && !b.invalid })
		needy := filter(candidates, func(b *bundle) bool {
			return slices.ContainsFunc(b.needs, func(n *need) bool { return n.op == hasAPI && c.provides(n.name) })
		})
		if len(needy) > 0 && d.percent(70) {
			candidates = needy
		}
		if len(candidates) > 0 {
			b := oneOf(d, candidates...)
			// Its own facts stand in where its catalog is not searched.
			c.neighbors = append(c.neighbors, &record{bundle: b, from: b.catalog, stored: len(w.catalogs) > 1 || d.percent(20)})
		}
	}
}

// admits reports whether b passes what binds only a bundle that arrives.
func (c cluster) admits(b *bundle) bool {
	has := b.provides
	for _, d := range b.crds {
		has = union(has, d.versions)
	}
	loses := func(stored string) bool {
		return slices.Contains(mapped(has, kindOf), kindOf(stored)) && !slices.Contains(has, stored)
	}
	return !slices.ContainsFunc(c.stored, loses) && (b.published == span{} || c.openShift == 0 || b.published.has(c.openShift))
}

func (c cluster) neighborProvides(api string) bool {
	return slices.ContainsFunc(c.neighbors, func(r *record) bool { return slices.Contains(r.provides, api) })
}

// reliedOnBy returns the APIs that b requires as a neighbour. No override reaches those.
func (c cluster) reliedOnBy(b *bundle) []*need {
	return filter(b.needs, func(n *need) bool { return n.op == hasAPI && n.intent == required && c.applies(n) && !n.passes(b) })
}

// owed returns the neighbours' needs that a hop from c must leave met. A provider
// may be removed where another scope has one, but an upgrade rewrites the CRD of both.
func (q *query) owed(c cluster) (needs []*need) {
	for _, neighbor := range c.neighbors {
		needs = append(needs, filter(c.reliedOnBy(neighbor.bundle), func(n *need) bool {
			return q.mode != reportMode && slices.ContainsFunc(c.installed, func(r *record) bool {
				return n.passes(r.bundle) && (!slices.Contains(q.removes, r.pkg) || !c.neighborProvides(n.name))
			})
		})...)
	}
	return needs
}
