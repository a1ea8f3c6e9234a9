//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"

	"github.com/tenon-resolver/tenon/internal/kube"
	"github.com/tenon-resolver/tenon/internal/model"
)

const (
	crdAPI         model.API = "apiextensions.k8s.io/v1/CustomResourceDefinition"
	csvAPI         model.API = "operators.coreos.com/v1alpha1/ClusterServiceVersion"
	clusterRoleAPI model.API = "rbac.authorization.k8s.io/v1/ClusterRole"
	configMapAPI   model.API = "v1/ConfigMap"
)

var crdResource = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

func locate(ctx context.Context, api model.API) (kube.Resource, error) {
	served, err := env.cluster.Discover(ctx)
	resource, ok := served[api]
	if err == nil && !ok {
		err = fmt.Errorf("%s is not served", api)
	}
	return resource, err
}

// objects returns the client of an API, in a namespace if it has them. Like the
// helpers below, it also works in a cleanup, when the test's context has ended.
func objects(t *testing.T, api model.API, namespace string) dynamic.ResourceInterface {
	t.Helper()
	resource, err := locate(context.Background(), api)
	check(t, err)
	if !resource.Namespaced {
		namespace = ""
	}
	return env.kube.Resource(resource.GroupVersionResource).Namespace(namespace)
}

func apiOf(object *unstructured.Unstructured) model.API {
	return model.API(object.GetAPIVersion() + "/" + object.GetKind())
}

func parseObjects(t *testing.T, documents string) []*unstructured.Unstructured {
	t.Helper()
	var all []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return all
		}
		check(t, err)
		all = append(all, object)
	}
}

// create creates objects, with their status, and refuses fields that the API
// server does not know. One without a namespace gets the given one.
func create(t *testing.T, namespace, documents string) {
	t.Helper()
	for _, object := range parseObjects(t, documents) {
		if object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
		client := objects(t, apiOf(object), object.GetNamespace())
		created, err := client.Create(t.Context(), object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
		check(t, err)
		if status, ok := object.Object["status"]; ok {
			created.Object["status"] = status
			_, err := client.UpdateStatus(t.Context(), created, metav1.UpdateOptions{FieldValidation: metav1.FieldValidationStrict})
			check(t, err)
		}
	}
}

func createNamespace(t *testing.T, name string) {
	t.Helper()
	create(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
}

// snapshot holds objects by "Kind/name".
type snapshot map[string]unstructured.Unstructured

// installedIn returns the installer's records in a namespace, and the objects
// that it has applied for that namespace.
func installedIn(t *testing.T, namespace string) snapshot {
	t.Helper()
	found := snapshot{}
	for _, api := range []model.API{
		crdAPI, csvAPI, clusterRoleAPI, configMapAPI, "v1/Service", "autoscaling/v2/HorizontalPodAutoscaler",
		"rbac.authorization.k8s.io/v1/Role", "rbac.authorization.k8s.io/v1/RoleBinding",
	} {
		list, err := objects(t, api, namespace).List(context.Background(), metav1.ListOptions{})
		check(t, err)
		for _, item := range list.Items {
			owners := slices.Collect(maps.Values(item.GetAnnotations()))
			if item.GetNamespace() != "" || slices.ContainsFunc(owners, func(owner string) bool { return strings.HasPrefix(owner, namespace+"/") }) {
				found[item.GetKind()+"/"+item.GetName()] = item
			}
		}
	}
	return found
}

// names returns the sorted names that start with a prefix, without it.
func (s snapshot) names(prefix string) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			names = append(names, rest)
		}
	}
	return names
}

func (s snapshot) resourceVersions() []string {
	var versions []string
	for _, name := range s.names("") {
		object := s[name]
		versions = append(versions, name+"@"+object.GetResourceVersion())
	}
	return versions
}

// wipe deletes what installedIn finds, and waits until it is gone.
func wipe(t *testing.T, namespace string) {
	t.Helper()
	for _, object := range installedIn(t, namespace) {
		check(t, objects(t, apiOf(&object), namespace).Delete(context.Background(), object.GetName(), metav1.DeleteOptions{}))
	}
	check(t, eventually(context.Background(), func(context.Context) error {
		if left := installedIn(t, namespace).names(""); len(left) > 0 {
			return fmt.Errorf("still there: %v", left)
		}
		return nil
	}))
}

func wantEqual(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\ngot  %q\nwant %q", what, got, want)
	}
}
