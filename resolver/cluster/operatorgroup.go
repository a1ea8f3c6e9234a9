package cluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type operatorGroup struct {
	metadata `json:"metadata"`
	Spec     struct {
		TargetNamespaces []string
		Selector         metav1.LabelSelector
	}
	Status struct{ Namespaces []string }
}

// omitsOperatorGroups reports whether they were left out when the objects were saved:
// there is none, but a CSV names its own. A live read omits only other namespaces'.
func (o *objects) omitsOperatorGroups() bool {
	if isLive := o.apis != nil; isLive || len(o.operatorGroups) > 0 {
		return false
	}
	for _, c := range o.csvs {
		if c.Annotations["olm.operatorGroup"] != "" {
			return true
		}
	}
	return false
}

// installModes returns what g demands that a bundle support, or nothing while its
// selector has matched no namespace.
func (g operatorGroup) installModes() []string {
	targets := slices.Compact(slices.Sorted(slices.Values(g.Spec.TargetNamespaces)))
	if len(targets) == 0 {
		if targets = g.Status.Namespaces; len(g.Spec.Selector.MatchLabels)+len(g.Spec.Selector.MatchExpressions) == 0 {
			targets = []string{metav1.NamespaceAll}
		}
	}
	switch own := slices.Contains(targets, g.Namespace); {
	case len(targets) == 0:
		return nil
	case len(targets) > 1 && own:
		return []string{"MultiNamespace", "OwnNamespace"}
	case len(targets) > 1:
		return []string{"MultiNamespace"}
	case own:
		return []string{"OwnNamespace"}
	case targets[0] == metav1.NamespaceAll:
		return []string{"AllNamespaces"}
	}
	return []string{"SingleNamespace"}
}
