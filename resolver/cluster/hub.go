package cluster

import (
	"maps"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// The objects of an Open Cluster Management hub.
type (
	addOn struct {
		metadata `json:"metadata"`
		Spec     struct{ Configs []configRef }
		Status   struct{ Conditions []condition }
	}
	managedCluster struct {
		metadata `json:"metadata"`
		Status   struct {
			Version struct{ Kubernetes string }
		}
	}
)

// ownReasons are those that a plan gives an Available condition. One that was
// written back to an add-on is not its probe.
var ownReasons = []string{
	tenonv1.ReasonAsExpected, tenonv1.ReasonUnhealthy, tenonv1.ReasonDependencyNotSatisfied, tenonv1.ReasonDependencyDegraded,
	tenonv1.ReasonRequiredDependencyNotSatisfied, tenonv1.ReasonRequiredResourceNotSupported, tenonv1.ReasonPackageNotFound,
	tenonv1.ReasonChannelNotFound, tenonv1.ReasonVersionNotFound, tenonv1.ReasonNoUpgradePath, tenonv1.ReasonInvalidBundle,
	tenonv1.ReasonUnknownConstraint, tenonv1.ReasonClusterIncompatible, tenonv1.ReasonForbidden, tenonv1.ReasonConflict,
	tenonv1.ReasonInstallerUnsupported, tenonv1.ReasonInvalidConfig,
}

func (a addOn) health() tenonv1.Health {
	switch available := conditionOf(a.Status.Conditions, tenonv1.ConditionAvailable); {
	case a.DeletionTimestamp != "":
		return tenonv1.Health_HEALTH_TERMINATING
	case available.Status == "" || slices.Contains(ownReasons, available.Reason):
		return tenonv1.Health_HEALTH_UNSPECIFIED
	case available.Status == tenonv1.ConditionTrue:
		return tenonv1.Health_HEALTH_AVAILABLE
	}
	return tenonv1.Health_HEALTH_UNAVAILABLE
}

// managedAddOns returns what a hub has installed on its managed clusters.
func (o *objects) managedAddOns() (members []member) {
	placed := o.placed()
	for _, a := range o.addOns {
		m := member{
			source: fromHub, namespace: a.Namespace, object: "ManagedClusterAddOn " + a.Name,
			installed: &tenonv1.InstalledPackage{Package: a.Name, Health: a.health(), Origin: tenonv1.Origin_ORIGIN_REQUESTED},
			requested: &tenonv1.Install{Package: a.Name},
		}
		refs := o.configRefs(a, placed)
		m.requested.Config, m.err = o.layers(a, refs)
		m.warnings = o.addOnManagers[id{Name: a.Name}].unsupported(refs)
		members = append(members, m)
	}
	return members
}

// managedScope starts the scope of a managed cluster, which has none of the hub's own facts.
func (o *objects) managedScope(name string) *Scope {
	c := o.managedClusters[id{Name: name}]
	return &Scope{
		Namespace: name,
		Cluster:   &tenonv1.Cluster{KubernetesVersion: c.Status.Version.Kubernetes, Labels: maps.Clone(c.Labels)},
		Policy:    &tenonv1.Policy{Dependencies: tenonv1.DependencyMode_DEPENDENCY_MODE_REPORT},
	}
}
