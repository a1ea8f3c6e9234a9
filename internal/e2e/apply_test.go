//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// applyObjects does what `kubectl apply --server-side --force-conflicts` does with
// a YAML stream, for kinds whose plural is regular.
func applyObjects(ctx context.Context, documents string) error {
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(documents)); ; {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case object == nil: // only comments
			continue
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		_, err := env.kube.Resource(resource).Namespace(object.GetNamespace()).
			Apply(ctx, object.GetName(), object, metav1.ApplyOptions{FieldManager: "e2e", Force: true})
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
}

// list returns a resource's objects as their Go type.
func list[T any](ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]T, error) {
	found, err := env.kube.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	data, err := found.MarshalJSON()
	if err != nil {
		return nil, err
	}
	var typed struct{ Items []T }
	err = json.Unmarshal(data, &typed)
	return typed.Items, err
}

func listIn[T any](s *scope, resource schema.GroupVersionResource) []T {
	s.t.Helper()
	items, err := list[T](s.t.Context(), resource, s.namespace)
	check(s.t, err)
	return items
}
