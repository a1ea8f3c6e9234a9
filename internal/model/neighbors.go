package model

import (
	"cmp"
	"maps"
	"slices"
)

// Neighbor is a bundle that is installed in another scope of the cluster.
type Neighbor struct {
	*Bundle
	Namespace string
}

// Where completes "installed ...".
func (n *Neighbor) Where() string {
	if n.Namespace == "" {
		return "in another scope"
	}
	return "in namespace " + n.Namespace
}

// NeighborNeed is a neighbour's dependency on an API.
type NeighborNeed struct {
	*Neighbor
	Constraint *Constraint
}

// Neighbors is all of a scope's neighbours. The zero value has none.
type Neighbors struct {
	provided  map[API]bool
	needs     map[API][]NeighborNeed
	byPackage map[string][]*Neighbor
}

// NewNeighbors indexes neighbours. Their order plays no part.
func NewNeighbors(all []*Neighbor) Neighbors {
	if len(all) == 0 {
		return Neighbors{}
	}
	slices.SortStableFunc(all, func(a, b *Neighbor) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Package, b.Package))
	})
	x := Neighbors{make(map[API]bool, 4*len(all)), make(map[API][]NeighborNeed), make(map[string][]*Neighbor, len(all))}
	for _, n := range all {
		x.byPackage[n.Package] = append(x.byPackage[n.Package], n)
		for _, api := range n.Provides {
			x.provided[api] = true
		}
		for _, c := range n.Constraints {
			if c.Kind == Requires && c.Target.API != "" && !n.HasAPI(c.Target.API) {
				x.needs[c.Target.API] = append(x.needs[c.Target.API], NeighborNeed{n, c})
			}
		}
	}
	return x
}

// Provide reports whether a neighbour provides an API that api covers.
func (x Neighbors) Provide(api API) bool {
	if x.provided[api] {
		return true
	}
	return len(x.provided) > 0 && !api.Exact() && slices.ContainsFunc(slices.Collect(maps.Keys(x.provided)), api.Covers)
}

// Needing returns the dependencies on an API, by namespace.
func (x Neighbors) Needing(api API) []NeighborNeed { return x.needs[api] }

// Having returns the neighbours that are a package, by namespace.
func (x Neighbors) Having(name string) []*Neighbor { return x.byPackage[name] }

// Any reports whether there are neighbours.
func (x Neighbors) Any() bool { return x.byPackage != nil }
