//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestOLMRunsWhatTheInstallerApplies(t *testing.T) {
	withOLM(t)
	s := newScope(t, "applied", operator{name: "lathe", channels: stable("1.0.0", "2.0.0")})
	s.apply("{apiVersion: operators.coreos.com/v1, kind: OperatorGroup, metadata: {name: all, namespace: applied}}")
	server := serve(t, s.catalog)
	for _, stage := range []struct{ install, bundle string }{
		{"versionRange: '<2'", "lathe.v1.0.0"},
		{"versionRange: '>=2'", "lathe.v2.0.0"},
		{"versionRange: '<2', edges: EDGES_IGNORE", "lathe.v1.0.0"},
	} {
		request := writeFile(t, "request.yaml", "installs: [{package: lathe, "+stage.install+"}]")
		run(t.Context(), t, env.installer, "--server", server, "--namespace", s.namespace, "--kubeconfig", env.kubeconfig, "-f", request).want(t, 0)
		s.awaitSucceeded(stage.bundle)
		s.wantOnly(stage.bundle)
		s.await("the operator may read its kind everywhere", func() bool { return mayList(t, "applied:lathe", "lathe.example.test", "items") })
	}
}

// mayList asks the API server whether a ServiceAccount may list a resource in all namespaces.
func mayList(t *testing.T, account, group, resource string) bool {
	t.Helper()
	review := parseObjects(t, fmt.Sprintf(`{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview,
		spec: {user: 'system:serviceaccount:%s', resourceAttributes: {verb: list, group: %s, resource: %s}}}`, account, group, resource))[0]
	answer, err := env.kube.Resource(authorizationv1.SchemeGroupVersion.WithResource("subjectaccessreviews")).Create(t.Context(), review, metav1.CreateOptions{})
	check(t, err)
	allowed, _, err := unstructured.NestedBool(answer.Object, "status", "allowed")
	check(t, err)
	return allowed
}
