package olm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// The modes whose target namespaces follow from the plan.
const (
	allNamespaces = string(v1alpha1.InstallModeTypeAllNamespaces)
	ownNamespace  = string(v1alpha1.InstallModeTypeOwnNamespace)
)

// groupSpec is an OperatorGroup's spec. With no targets, it is for all namespaces.
type groupSpec struct {
	TargetNamespaces []string `json:"targetNamespaces,omitempty"`
}

// needsGroup reports whether the stream ends with an OperatorGroup.
func (p *plan) needsGroup() bool {
	return p.OperatorGroup != "" && slices.ContainsFunc(p.members, func(m *member) bool { return m.isWanted() || len(m.moves) > 0 })
}

// operatorGroup returns a group that suits every bundle that the namespace will run.
func (p *plan) operatorGroup() (object[groupSpec], error) {
	group := object[groupSpec]{
		APIVersion: "operators.coreos.com/v1", Kind: "OperatorGroup",
		Metadata: metav1.ObjectMeta{Name: p.OperatorGroup, Namespace: p.Namespace},
	}
	modes, err := p.candidateModes()
	if err != nil {
		return group, err
	}
	var refusals []string
	for _, mode := range modes {
		refusal := p.firstAgainst(mode)
		if refusal == "" && mode == ownNamespace {
			group.Spec.TargetNamespaces = []string{p.Namespace}
		}
		if refusal == "" {
			return group, nil
		}
		refusals = append(refusals, refusal)
	}
	return group, fmt.Errorf("no OperatorGroup suits all the packages: %s\n"+
		"Install them in separate namespaces, or give cluster.installModes in the request, so that versions are chosen to fit",
		strings.Join(refusals, ", and "))
}

// candidateModes returns the modes that the group may have, best first.
func (p *plan) candidateModes() ([]string, error) {
	switch demanded := slices.Compact(slices.Clone(p.req.GetCluster().GetInstallModes())); {
	case len(demanded) == 1 && (demanded[0] == allNamespaces || demanded[0] == ownNamespace):
		return demanded, nil
	case len(demanded) > 0:
		return nil, fmt.Errorf("an OperatorGroup for %s targets other namespaces, which the request does not name: write it yourself, and leave out --operator-group", all(demanded))
	}
	// Two groups that provide one API may not watch the same namespace.
	if slices.ContainsFunc(p.resp.Warnings, func(w *tenonv1.Warning) bool { return w.Reason == tenonv1.ReasonSharedWithNeighbor }) {
		return []string{ownNamespace, allNamespaces}, nil
	}
	return []string{allNamespaces, ownNamespace}, nil
}

// firstAgainst names a bundle that does not support a mode, or returns "".
func (p *plan) firstAgainst(mode string) string {
	for _, m := range p.members {
		bundles := m.moves
		if len(bundles) == 0 && m.removal == nil && m.Bundle != "" {
			bundles = append(bundles, m.next())
		}
		for _, step := range bundles {
			if !p.metadata(m, step.Bundle).supports(mode) {
				return step.Bundle + " does not support " + mode
			}
		}
	}
	return ""
}
