package oracle

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// A graph has, for each step, the set of the steps that it leads to.
type graph []set

func newGraph(moves []*move, linked func(a, b *move) bool) graph {
	g := make(graph, len(moves))
	for i, a := range moves {
		for j, b := range moves {
			if i != j && linked(a, b) {
				g[i] |= 1 << j
			}
		}
	}
	for via := range g {
		for i := range g {
			if g.leads(i, via) {
				g[i] |= g[via]
			}
		}
	}
	return g
}

func (g graph) leads(from, to int) bool { return g[from].meets(1 << to) }

// checkOrder checks that `after` has each edge that safety needs, and ties no strangers together.
func (c *trial) checkOrder(moves []*move) *fault {
	var listed []string
	for _, m := range moves {
		if m.Id == "" || slices.Contains(listed, m.Id) || len(union(listed, m.After)) > len(listed) {
			return faultf("ids", "the step of %s has no id of its own, or waits for one that is not listed before it", m.Bundle)
		}
		listed = append(listed, m.Id)
	}
	waits := newGraph(moves, func(a, b *move) bool { return slices.Contains(a.After, b.Id) })
	// A step cannot be asked to wait for one that has as good a reason to wait for it.
	var rivals [weakest + 1]graph
	for strength := range rivals {
		rivals[strength] = newGraph(moves, func(a, b *move) bool { return a.Hop == b.Hop && c.mayWait(a, b, strength) })
	}
	related := c.relatives(moves)
	for i, a := range moves {
		for j, b := range moves {
			why, strength := c.mustWait(a, b)
			switch {
			case i == j:
			case !related(a.Package, b.Package):
				if c.seen["unrelated steps"]++; waits.leads(i, j) {
					return faultf("needless wait", "%s waits for %s", a.Bundle, b.Bundle)
				}
			case why == "":
			case waits.leads(i, j):
				c.seen["waits for "+why]++
			case rivals[strength].leads(j, i):
				c.seen["cycle"]++
			default:
				return faultf("no wait for "+why, "%s does not wait for %s", a.Bundle, b.Bundle)
			}
		}
	}
	return nil
}

// The strengths of the reasons to wait.
const (
	strongest = iota
	middling
	weakest
)

// mayWait reports whether a has a reason of some strength, or a stronger one, to wait for b.
func (q *query) mayWait(a, b *move, strength int) bool {
	clash := a.next != nil && b.old != nil && (q.excludes(a.next.bundle).meets(b.old.bit) || q.excludes(b.old.bundle).meets(a.next.bit))
	return clash || strength >= middling && q.usesInTurn(a, a.next, b.next) ||
		(strength == weakest || strength == middling && a.next == nil && b.next == nil) && q.usesInTurn(a, b.old, a.old)
}

// takesOver reports whether a provides an API that b stops providing.
func takesOver(a, b *move) bool {
	return brings(a.Step) && b.old != nil && a.Package != b.Package && b.Hop <= a.Hop && slices.ContainsFunc(a.next.provides, func(api string) bool {
		return slices.Contains(b.old.provides, api) && (b.next == nil || !slices.Contains(b.next.provides, api))
	})
}

// uses reports whether b meets a dependency of a, or supports a resource, that has one of the intents.
func (q *query) uses(a, b *record, intents ...tenonv1.Intent) bool {
	if a == nil || b == nil {
		return false
	}
	supported := func(m manifest) bool {
		return slices.Contains(b.provides, m.api) && slices.Contains(intents, q.resourceIntent(a.bundle, m))
	}
	return slices.ContainsFunc(a.ships, supported) || slices.ContainsFunc(q.needsOf(a.bundle, intents...), func(n *need) bool { return n.matches.meets(b.bit) })
}

// usesInTurn is uses, directly or through what a hop leaves alone.
func (q *query) usesInTurn(m *move, a, b *record) bool {
	found := []*record{a}
	for i := 0; i < len(found); i++ {
		found = append(found, filter(m.before.installed, func(r *record) bool {
			return m.after.state().meets(r.bit) && !slices.Contains(found, r) && q.uses(found[i], r, allIntents...)
		})...)
	}
	return slices.ContainsFunc(found, func(r *record) bool { return q.uses(r, b, allIntents...) })
}

// relies reports whether, on a cluster, only b meets some requirement of a.
func (q *query) relies(c cluster, a, b *record) bool {
	return a != nil && b != nil && slices.ContainsFunc(q.needsOf(a.bundle, required), func(n *need) bool {
		return n.matches&c.state() == b.bit && (!c.serves(n.test) || q.under(olmV0, a.pkg) && !q.cluster.state().meets(a.bit) && !q.cluster.state().meets(b.bit))
	})
}

// mustWait says what b is to a, if a has to wait for it.
func (q *query) mustWait(a, b *move) (what string, strength int) {
	current := b.next != nil && a.after.state().meets(b.next.bit)
	switch {
	case b.Hop > a.Hop:
	case b.Hop < a.Hop && a.Package == b.Package:
		return "its own earlier hop", strongest
	case takesOver(a, b):
		return "an API to be dropped", strongest
	case brings(a.Step) && current && q.relies(a.after, a.next, b.next):
		return "a dependency", middling
	case brings(a.Step) && current && a.before.listsAPIs && slices.ContainsFunc(a.next.ships, func(m manifest) bool {
		return slices.Contains(b.next.provides, m.api) && !b.before.hasAPI(m.api)
	}):
		return "a resource's API", middling
	case a.Action == actionRemove && b.Action == actionRemove && q.relies(b.before, b.old, b.before.record(a.Package)):
		return "a dependent to go", middling
	case a.Action == actionRemove && b.Action == actionUpgrade && q.relies(b.before, b.old, b.before.record(a.Package)):
		return "a dependent to move on", weakest
	case b.Hop < a.Hop && current && q.relies(a.before, b.next, a.old):
		return "an earlier hop", strongest
	}
	return "", weakest
}

// relatives returns a test of whether anything ties two packages together, however loosely.
func (c *trial) relatives(moves []*move) func(a, b string) bool {
	records := slices.Clone(c.cluster.installed)
	for _, m := range moves {
		if m.next != nil {
			records = append(records, m.next)
		}
	}
	family := map[string]string{}
	for _, pkg := range c.packages {
		family[pkg] = pkg
	}
	for _, a := range records {
		for _, b := range records {
			if from, to := family[a.pkg], family[b.pkg]; c.uses(a, b, allIntents...) || c.excludes(a.bundle).meets(b.bit) {
				for _, pkg := range filter(c.packages, func(pkg string) bool { return family[pkg] == from }) {
					family[pkg] = to
				}
			}
		}
	}
	return func(a, b string) bool { return family[a] == family[b] }
}
