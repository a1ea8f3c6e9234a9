package rules

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// addNeighbors gives a slot to each neighbour that needs an API which this scope
// provides. Its bundle has only those needs, so it meets and clashes with nothing.
func (b *builder) addNeighbors() {
	neighbors := b.State.Cluster.Neighbors
	if !neighbors.Any() {
		return
	}
	slots := make(map[*model.Neighbor]*Slot)
	for _, installed := range b.State.Installed {
		for _, api := range installed.Provides {
			needs, providers := neighbors.Needing(api), b.State.Providing(api)
			stays := func(i *state.Installed) bool { return !b.Slot(i.Package).Remove }
			// Another scope's provider stands in for one that goes, but not for an upgrade that rewrites the CRD.
			if providers[0] != installed || neighbors.Provide(api) && !slices.ContainsFunc(providers, stays) {
				continue
			}
			for _, need := range needs {
				s := slots[need.Neighbor]
				if s == nil {
					bare := &model.Bundle{Name: need.Name, Package: need.Package, Version: need.Version}
					s = &Slot{Package: need.Package, Installed: &state.Installed{Bundle: bare}, Neighbor: need.Neighbor}
					s.Current, slots[need.Neighbor] = b.addCandidate(s, Offer{Bundle: bare}), s
					b.keep(s)
				}
				s.Installed.Constraints = append(s.Installed.Constraints, need.Constraint)
			}
		}
	}
}
