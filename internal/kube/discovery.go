package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apidiscovery "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	// acceptAggregated asks for all groups in one document. Servers before 1.30
	// answer with a list of groups instead.
	acceptAggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json"
	// parallelGroups bounds the requests for single groups that are in flight.
	parallelGroups = 16
)

// Served holds every version of every kind that a cluster serves.
type Served map[model.API]Resource

// Resource says where the objects of an API are.
type Resource struct {
	schema.GroupVersionResource
	Namespaced bool
}

// add files a resource under the group version that serves it. The kind's own
// group and version are mostly left empty, and are not where to apply it.
func (s Served) add(gv schema.GroupVersion, name, kind string, namespaced bool) {
	api := model.NewAPI(gv.Group, gv.Version, kind)
	if kind == "" || strings.Contains(name, "/") { // only subresources
		return
	}
	// Of resources that share a kind, take the same one whatever their order.
	if other, ok := s[api]; !ok || cmp.Or(len(name)-len(other.Resource), strings.Compare(name, other.Resource)) < 0 {
		s[api] = Resource{gv.WithResource(name), namespaced}
	}
}

// DiscoveryError means that a cluster has API groups that it cannot describe,
// usually because the service behind an APIService is down.
type DiscoveryError struct {
	Failures []string // each names a group version, and the cause
}

func (e *DiscoveryError) Error() string {
	return "discovery failed for " + strings.Join(e.Failures, ", ") +
		"; a plan would take those APIs for absent, so repair or delete the APIService, or ignore the group"
}

// Discover returns what the cluster serves.
func (c *Client) Discover(ctx context.Context) (Served, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	served := Served{}
	var undescribed []schema.GroupVersion
	for _, root := range []string{"/api", "/apis"} {
		index, err := get[groupIndex](ctx, c.rest.Get().AbsPath(root).SetHeader("Accept", acceptAggregated))
		if err != nil {
			return nil, fmt.Errorf("discover %s: %w", root, err)
		}
		if index.Items == nil && index.Groups == nil && index.Versions == nil {
			return nil, fmt.Errorf("discover %s: the answer is not a list of API groups", root)
		}
		undescribed = append(undescribed, index.addTo(served)...)
	}
	if err := c.discoverEach(ctx, undescribed, served); err != nil {
		return nil, err
	}
	return served, nil
}

// groupIndex is any of the documents that /api and /apis answer with.
type groupIndex struct {
	Items    []apidiscovery.APIGroupDiscovery // aggregated
	Groups   []metav1.APIGroup                // /apis of an older server
	Versions []string                         // /api of an older server
}

// addTo adds the resources that the index describes, and returns the group
// versions that it only names or holds a stale copy of.
func (index groupIndex) addTo(served Served) (undescribed []schema.GroupVersion) {
	for _, version := range index.Versions {
		undescribed = append(undescribed, schema.GroupVersion{Version: version})
	}
	for _, group := range index.Groups {
		for _, version := range group.Versions {
			undescribed = append(undescribed, schema.GroupVersion{Group: group.Name, Version: version.Version})
		}
	}
	for _, group := range index.Items {
		for _, version := range group.Versions {
			gv := schema.GroupVersion{Group: group.Name, Version: version.Version}
			if version.Freshness == apidiscovery.DiscoveryFreshnessStale {
				undescribed = append(undescribed, gv)
				continue
			}
			for _, r := range version.Resources {
				if r.ResponseKind != nil {
					served.add(gv, r.Resource, r.ResponseKind.Kind, r.Scope == apidiscovery.ScopeNamespace)
				}
			}
		}
	}
	return undescribed
}

// discoverEach asks each group version for its own resources.
func (c *Client) discoverEach(ctx context.Context, versions []schema.GroupVersion, served Served) error {
	slices.SortFunc(versions, func(a, b schema.GroupVersion) int { return strings.Compare(a.String(), b.String()) })
	lists := make([]metav1.APIResourceList, len(versions))
	errs := make([]error, len(versions))
	var requests errgroup.Group
	requests.SetLimit(parallelGroups)
	for i, gv := range versions {
		requests.Go(func() error {
			lists[i], errs[i] = c.discoverOne(ctx, gv)
			return nil
		})
	}
	_ = requests.Wait()

	var failures []string
	for i, gv := range versions {
		if errs[i] != nil && !c.Ignores(gv.Group) {
			failures = append(failures, fmt.Sprintf("%s (%s)", gv, text.Clip(errs[i].Error(), 200)))
		}
		for _, r := range lists[i].APIResources {
			served.add(gv, r.Name, r.Kind, r.Namespaced)
		}
	}
	if failures != nil {
		return &DiscoveryError{failures}
	}
	return nil
}

func (c *Client) discoverOne(ctx context.Context, gv schema.GroupVersion) (metav1.APIResourceList, error) {
	// A group that hangs leaves time to read the rest.
	ctx, cancel := context.WithTimeout(ctx, c.timeout/3)
	defer cancel()
	resources, err := get[metav1.APIResourceList](ctx, c.rest.Get().AbsPath(pathOf(gv)))
	if err == nil && resources.GroupVersion == "" && resources.APIResources == nil {
		err = errors.New("the answer is not a list of resources")
	}
	return resources, err
}
