package survey

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// upgraded asks for all that req's cluster has or wants, as far as it goes.
func upgraded(req *tenonv1.ResolveRequest) *tenonv1.ResolveRequest {
	q := shallowCopy(req)
	q.Removes, q.Explain, q.View = nil, tenonv1.Explain_EXPLAIN_ALL, tenonv1.View_VIEW_BRIEF
	q.Policy = shallowCopy(cmp.Or(q.Policy, &tenonv1.Policy{}))
	q.Policy.Upgrades, q.Policy.MaxHops, q.Policy.Via = tenonv1.Upgrades_UPGRADES_ALL, 0, nil
	return q
}

// asItIs asks for nothing, so that the conditions are today's.
func asItIs(req *tenonv1.ResolveRequest) *tenonv1.ResolveRequest {
	q := upgraded(req)
	q.Installs, q.SharedConfig, q.Explain = nil, nil, tenonv1.Explain_EXPLAIN_NONE
	q.Policy.Upgrades, q.Policy.Dependencies = tenonv1.Upgrades_UPGRADES_NAMED, tenonv1.DependencyMode_DEPENDENCY_MODE_REPORT
	return q
}

// upgradedByAnyChannel is upgraded, but with no package bound to a channel.
func upgradedByAnyChannel(req *tenonv1.ResolveRequest) *tenonv1.ResolveRequest {
	q := upgraded(req)
	q.Explain, q.Policy.Via = tenonv1.Explain_EXPLAIN_NONE, []string{"*"}
	q.Cluster = shallowCopy(cmp.Or(q.Cluster, &tenonv1.Cluster{}))
	installed := map[string]bool{}
	for _, p := range q.Cluster.Installed {
		installed[p.Package] = true
	}
	free := func(installs []*tenonv1.Install) (freed []*tenonv1.Install) {
		for _, install := range installs {
			if installed[install.Package] {
				install = shallowCopy(install)
				install.Channel, install.Via = "", nil
			}
			freed = append(freed, install)
		}
		return freed
	}
	q.Installs, q.Cluster.Requested = free(q.Installs), free(q.Cluster.Requested)
	return q
}

// DistinctNeighbors deletes each neighbour whose bundle an earlier one has. That changes no
// row, and keeps an operator in each of a thousand namespaces from costing their square.
func DistinctNeighbors(neighbors []*tenonv1.Neighbor) []*tenonv1.Neighbor {
	type bundle struct {
		catalog, pkg, name, version string
		properties                  int
	}
	seen := map[bundle]bool{}
	return slices.DeleteFunc(neighbors, func(n *tenonv1.Neighbor) bool {
		p := n.Installed
		b := bundle{p.Catalog, p.Package, p.Bundle, p.Version, len(p.Properties)}
		again := seen[b]
		seen[b] = true
		return again
	})
}

// shallowCopy returns a message whose fields can be set without changing m.
func shallowCopy[M proto.Message](m M) M {
	c := m.ProtoReflect().New()
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		c.Set(field, value)
		return true
	})
	return c.Interface().(M)
}
