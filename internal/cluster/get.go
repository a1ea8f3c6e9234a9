package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/tenon-resolver/tenon/internal/model"
)

// pageSize is how many objects one request lists. A CSV can be 1 MiB.
const pageSize = "100"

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

// list returns the objects of an API in the client's scope that match a label
// selector. There are none if the API is not served, or fails and is ignored.
func list[T any](ctx context.Context, c *Client, served Served, api model.API, selector string) ([]T, error) {
	resource, ok := served[api]
	if !ok {
		return nil, nil
	}
	type page struct {
		Kind     string
		Metadata metav1.ListMeta
		Items    []T
	}
	var items []T
	for next := ""; ; {
		request := c.rest.Get().AbsPath("apis", resource.Group, resource.Version).
			NamespaceIfScoped(c.opts.Namespace, resource.Namespaced).Resource(resource.Resource).Param("limit", pageSize)
		if selector != "" {
			request.Param("labelSelector", selector)
		}
		if next != "" {
			request.Param("continue", next)
		}
		got, err := get[page](ctx, request)
		if err == nil && got.Items == nil && !strings.HasSuffix(got.Kind, "List") {
			err = errors.New("the answer is not a list")
		}
		switch {
		case err != nil && c.ignores(resource.Group):
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("list %s: %w", resource.GroupResource(), err)
		}
		items = append(items, got.Items...)
		if next = got.Metadata.Continue; next == "" {
			return items, nil
		}
	}
}
