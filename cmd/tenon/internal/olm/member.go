package olm

import (
	"cmp"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// member gathers what a request, its plan and the catalog say of one package.
type member struct {
	*tenonv1.PackageStatus
	installed *tenonv1.InstalledPackage   // nil unless it is installed
	install   *tenonv1.Install            // nil unless it is asked for
	moves     []*tenonv1.Step             // the steps that give it a bundle, by hop
	removal   *tenonv1.Step               // nil unless it is removed
	listing   *tenonv1.GetPackageResponse // nil unless a served catalog has it
	existing  cluster.Requester           // its object, if a read of the cluster has shown one
	object    string                      // the name of its object, or "" if that is unknown
	written   bool                        // the stream has its object
}

// members returns a plan's packages, each after those that it depends on.
func members(req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse) []*member {
	byName, needs := map[string]*member{}, map[string][]string{}
	for _, status := range resp.Packages {
		byName[status.Package] = &member{PackageStatus: status}
		for _, dependent := range status.RequiredBy {
			needs[dependent] = append(needs[dependent], status.Package)
		}
	}
	named := func(name string) *member { return cmp.Or(byName[name], &member{}) }
	for _, installed := range req.GetCluster().GetInstalled() {
		named(installed.Package).installed = installed
	}
	for _, install := range asked(req) {
		m := named(install.Package)
		m.install = cmp.Or(m.install, install)
	}

	var ordered []*member
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if !seen[name] && byName[name] != nil {
			seen[name] = true
			for _, dependency := range needs[name] {
				visit(dependency)
			}
			ordered = append(ordered, byName[name])
		}
	}
	for _, step := range resp.Steps {
		switch m := named(step.Package); step.Action {
		case tenonv1.Action_ACTION_REMOVE:
			m.removal = step
		case tenonv1.Action_ACTION_INSTALL, tenonv1.Action_ACTION_UPGRADE, tenonv1.Action_ACTION_DOWNGRADE:
			m.moves = append(m.moves, step)
		}
		visit(step.Package)
	}
	for _, status := range resp.Packages {
		visit(status.Package)
	}
	return ordered
}

// asked returns what a request asks for. The first install of a package counts.
func asked(req *tenonv1.ResolveRequest) []*tenonv1.Install {
	if req.GetPolicy().GetUpgrades() != tenonv1.Upgrades_UPGRADES_ALL {
		return req.Installs
	}
	all := slices.Concat(req.Installs, req.GetCluster().GetRequested())
	for _, installed := range req.GetCluster().GetInstalled() {
		all = append(all, &tenonv1.Install{Package: installed.Package})
	}
	return all
}

// isWanted reports whether the package is added, or is asked for and stays.
func (m *member) isWanted() bool {
	if m.State == tenonv1.State_STATE_BLOCKED || m.State == tenonv1.State_STATE_REMOVED {
		return false
	}
	return m.install != nil || m.installed == nil
}

// next returns the package's first move, or its end state if it has none.
func (m *member) next() *tenonv1.Step {
	if len(m.moves) > 0 {
		return m.moves[0]
	}
	return &tenonv1.Step{Bundle: m.Bundle, Version: m.Version, Channel: m.Channel, Catalog: m.Catalog}
}

// firstHop returns the hop from which the package has an object.
func (m *member) firstHop() uint32 {
	if m.installed != nil {
		return 1
	}
	return max(m.next().Hop, 1)
}

// moveIn returns the package's move in a hop, and the one before. Either may be nil.
func (m *member) moveIn(hop uint32) (move, before *tenonv1.Step) {
	for _, step := range m.moves {
		if step.Hop == hop {
			return step, before
		}
		before = step
	}
	return nil, nil
}

// endsAtHead reports whether the package's channel has nothing after its last bundle.
func (m *member) endsAtHead() bool {
	return slices.ContainsFunc(m.listing.GetChannels(), func(c *tenonv1.Channel) bool {
		return c.Name == m.Channel && len(c.Entries) > 0 && c.Entries[0].Bundle == m.Bundle
	})
}
