//go:build e2e

package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

func TestAPIServerAcceptsTheDeployment(t *testing.T) {
	built := run(t.Context(), t, "kustomize", "build", filepath.Join(repository, "server", "deploy")).want(t, 0).stdout
	create(t, "", `{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	create(t, "strict", built)

	byKind := map[string]*unstructured.Unstructured{}
	for _, object := range parseObjects(t, built) {
		byKind[object.GetKind()] = object
	}
	for _, kind := range []string{"Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"} {
		if byKind[kind] == nil {
			t.Fatalf("there is no %s", kind)
		}
	}
	// Admission judges pods, and no controller is here to create the Deployment's.
	spec, _, err := unstructured.NestedMap(byKind["Deployment"].Object, "spec", "template", "spec")
	check(t, err)
	delete(spec, "serviceAccountName")
	create(t, "strict", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}")
	pod := parseObjects(t, "{apiVersion: v1, kind: Pod, metadata: {name: tenon}}")[0]
	pod.Object["spec"] = spec
	_, err = objects(t, "v1/Pod", "strict").Create(t.Context(), pod, metav1.CreateOptions{})
	check(t, err)
}

func TestInstallPlanReadsBack(t *testing.T) {
	createNamespace(t, "plans")
	printed := tenon(t, "resolve", "kuadrant-operator", "--server", serve(t, env.bundles), "--namespace", "plans", "-o", "installplan").want(t, 0).stdout
	create(t, "plans", printed)

	stored, err := objects(t, "operators.coreos.com/v1alpha1/InstallPlan", "plans").List(t.Context(), metav1.ListOptions{})
	check(t, err)
	if len(stored.Items) != 1 {
		t.Fatalf("%d InstallPlans are stored, want one", len(stored.Items))
	}
	var sent, got v1alpha1.InstallPlan
	check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(parseObjects(t, printed)[0].Object, &sent))
	check(t, runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Items[0].Object, &got))
	if !slices.EqualFunc(got.Status.Plan, sent.Status.Plan, func(a, b *v1alpha1.Step) bool { return *a == *b }) {
		t.Errorf("steps read back as\n%v\nwant\n%v", got.Status.Plan, sent.Status.Plan)
	}
	var csvs []string
	for _, step := range got.Status.Plan {
		if step.Resource.Kind == v1alpha1.ClusterServiceVersionKind {
			csvs = append(csvs, step.Resource.Name)
		}
	}
	if len(csvs) != 4 || csvs[3] != "kuadrant-operator.v0.11.1" {
		t.Errorf("the steps' CSVs are %v, want kuadrant after its three dependencies", csvs)
	}
	slices.Sort(csvs)
	wantEqual(t, "spec.clusterServiceVersionNames", slices.Sorted(slices.Values(got.Spec.ClusterServiceVersionNames)), csvs...)
}
