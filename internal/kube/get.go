package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// pageSize is how many objects one request lists. A CRD or a CSV can be 1 MiB.
const pageSize = "50"

// get sends a request and decodes its JSON answer.
func get[T any](ctx context.Context, request *rest.Request) (T, error) {
	var value T
	result := request.Do(ctx)
	body, err := result.Raw()
	if err != nil {
		return value, result.Error() // unlike Raw's error, it has the server's message
	}
	if err := json.Unmarshal(body, &value); err != nil {
		return value, fmt.Errorf("unexpected answer from %s: %w", request.URL().Path, err)
	}
	return value, nil
}

// Query selects objects of a resource. An empty field selects all.
type Query struct{ Namespace, Labels, Fields string }

// List gives each object that matches to each, as JSON, holding one page at a time.
func (c *Client) List(ctx context.Context, resource Resource, query Query, each func([]byte) error) error {
	type page struct {
		Kind     string
		Metadata metav1.ListMeta
		Items    []json.RawMessage
	}
	for next := ""; ; {
		request := c.request(resource, query.Namespace)
		for name, value := range map[string]string{"limit": pageSize, "labelSelector": query.Labels, "fieldSelector": query.Fields, "continue": next} {
			if value != "" {
				request.Param(name, value)
			}
		}
		got, err := get[page](ctx, request)
		if err == nil && got.Items == nil && !strings.HasSuffix(got.Kind, "List") {
			err = errors.New("the answer is not a list")
		}
		for i := 0; err == nil && i < len(got.Items); i++ {
			err = each(got.Items[i])
		}
		if err != nil {
			return fmt.Errorf("list %s: %w", resource.GroupResource(), err)
		}
		if next = got.Metadata.Continue; next == "" {
			return nil
		}
	}
}

// Get returns one object as JSON.
func (c *Client) Get(ctx context.Context, resource Resource, namespace, name string) ([]byte, error) {
	object, err := get[json.RawMessage](ctx, c.request(resource, namespace).Name(name))
	if err != nil {
		return nil, fmt.Errorf("get %s %s: %w", resource.GroupResource(), name, err)
	}
	return object, nil
}

func (c *Client) request(resource Resource, namespace string) *rest.Request {
	return c.rest.Get().AbsPath(pathOf(resource.GroupVersion())).NamespaceIfScoped(namespace, resource.Namespaced).Resource(resource.Resource)
}

func pathOf(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}
