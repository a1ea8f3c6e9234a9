package cluster

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/tenon-resolver/tenon/internal/kube"
	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
)

// Read reads a live cluster, and lists each kind once. It needs to list what OLM has
// installed, in Options.Namespace if that is set, and OpenShift's ClusterVersion.
// Any other list that is forbidden costs only its fact, with a warning.
func Read(ctx context.Context, config *rest.Config, opts Options) (*Snapshot, error) {
	if len(rest.IsValidPathSegmentName(opts.Namespace)) > 0 {
		return nil, fmt.Errorf("%q is not the name of a namespace", opts.Namespace)
	}
	timeout := cmp.Or(opts.Timeout, limits.ReadTime)
	client, err := kube.NewClient(config, timeout, opts.IgnoreGroups...)
	if err != nil {
		return nil, fmt.Errorf("cluster %s: %w", config.Host, err)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	l := &live{objects: newObjects(opts), client: client}
	err = l.read(limited)
	if ctx.Err() == nil && limited.Err() != nil {
		// An ignored group may have used up the time of those after it.
		return nil, fmt.Errorf("cluster %s: not read within %s: %w", config.Host, timeout, cmp.Or(err, limited.Err()))
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, fmt.Errorf("cluster %s: %w", config.Host, err)
	}
	return l.snapshot(), nil
}

// listing is a kind to list, in the first of its versions that is served.
type listing struct {
	kind     schema.GroupKind
	versions []string
	query    kube.Query
	// fact is what a read goes without if this is forbidden. With none, the read fails.
	fact string
	// crossesScopes is set if the objects of other namespaces are neighbours.
	crossesScopes bool
}

var (
	v1       = []string{"v1"}
	v1alpha1 = []string{"v1alpha1"}
	// Without a conversion webhook, v1beta1 drops the defaults of v1alpha1.
	addOnVersions = []string{"v1alpha1", "v1beta1"}

	clusterListings = []listing{
		{kind: kindClusterVersion, versions: v1},
		{kind: kindCSV, versions: v1alpha1, query: kube.Query{Labels: "!" + copiedLabel}, crossesScopes: true},
		{kind: kindSubscription, versions: v1alpha1, crossesScopes: true},
		{kind: kindExtension, versions: v1},
		{kind: kindOperatorGroup, versions: []string{"v1", "v1alpha2"}, fact: "install modes"},
		{kind: kindClusterCatalog, versions: v1, fact: "the labels of catalogs"},
		{kind: kindCRD, versions: v1, fact: "stored APIs"},
		{kind: kindAddOn, versions: addOnVersions, fact: "add-ons"},
		{kind: kindManagedCluster, versions: v1, fact: "the labels and versions of managed clusters"},
	}
	addOnListings = []listing{
		{kind: kindAddOnManager, versions: addOnVersions, fact: addOnConfigs},
		{kind: kindDecision, versions: []string{"v1beta1"}, fact: addOnConfigs, crossesScopes: true},
	}
	helmListing = listing{kind: kindSecret, versions: v1, query: kube.Query{Labels: "owner=helm", Fields: "type=" + releaseType}, fact: "Helm releases", crossesScopes: true}
)

const addOnConfigs = "the configurations of add-ons"

// live fills objects from an API server.
type live struct {
	*objects
	client *kube.Client
	served kube.Served
}

func (l *live) read(ctx context.Context) (err error) {
	if l.kubernetesVersion, err = l.client.Version(ctx); err != nil {
		return err
	}
	if l.served, err = l.client.Discover(ctx); err != nil {
		return err
	}
	for _, api := range slices.Sorted(maps.Keys(l.served)) {
		l.apis = append(l.apis, string(api))
	}
	listings := slices.Clone(clusterListings)
	if l.opts.Helm {
		listings = append(listings, helmListing)
	}
	for _, what := range listings {
		if err := l.list(ctx, what); err != nil {
			return err
		}
	}
	for _, followUp := range []func(context.Context) error{l.readCopies, l.readConfigs, l.readNamespace} {
		if err := followUp(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (l *live) list(ctx context.Context, what listing) error {
	gvk, resource, served := l.locate(what.kind, what.versions)
	if !served {
		return nil
	}
	add := func(data []byte) error { return l.add(gvk, data) }
	if what.crossesScopes && l.opts.Namespace != "" {
		err := l.client.List(ctx, resource, what.query, add)
		if !withheld(err) || what.kind == kindDecision {
			return l.excuse(what.kind, what.fact, err)
		}
		l.gaps = append(l.gaps, partlyRead("", "neighbours are not all known: %v", err))
	}
	what.query.Namespace = l.opts.Namespace
	return l.excuse(what.kind, what.fact, l.client.List(ctx, resource, what.query, add))
}

func (l *live) locate(kind schema.GroupKind, versions []string) (_ schema.GroupVersionKind, _ kube.Resource, served bool) {
	for _, version := range versions {
		if resource, ok := l.served[model.NewAPI(kind.Group, version, kind.Kind)]; ok {
			return kind.WithVersion(version), resource, true
		}
	}
	return schema.GroupVersionKind{}, kube.Resource{}, false
}

// excuse returns the error of reading a kind, unless the read can go on without it.
func (l *live) excuse(kind schema.GroupKind, fact string, err error) error {
	switch {
	case err == nil:
		return nil
	case l.client.Ignores(kind.Group):
	case fact != "" && withheld(err):
		l.gaps = append(l.gaps, partlyRead("", "%s are not known: %v", fact, err))
	default:
		return err
	}
	l.unread[kind] = true
	return nil
}

// withheld reports whether asking again would be refused again.
func withheld(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) }

// readCopies asks for each CSV that a Subscription names and the list of originals lacks.
func (l *live) readCopies(ctx context.Context) error {
	gvk, resource, served := l.locate(kindCSV, v1alpha1)
	for _, sub := range l.subscriptions.sorted() {
		wanted := sub.csv()
		_, original := l.csvs[wanted]
		if !served || original || wanted.Name == "" || sub.generated() || l.opts.Namespace != "" && l.opts.Namespace != sub.Namespace {
			continue
		}
		query := kube.Query{Namespace: wanted.Namespace, Fields: fields.OneTermEqualSelector("metadata.name", wanted.Name).String()}
		err := l.client.List(ctx, resource, query, func(data []byte) error { return l.add(gvk, data) })
		if err := l.excuse(kindCSV, "copied CSVs", err); err != nil {
			return err
		}
	}
	return nil
}

// readConfigs reads what configures the add-ons.
func (l *live) readConfigs(ctx context.Context) error {
	if len(l.addOns) == 0 {
		return nil
	}
	for _, what := range addOnListings {
		if err := l.list(ctx, what); err != nil {
			return err
		}
	}
	placed, wanted := l.placed(), map[schema.GroupResource][]id{}
	for _, a := range l.addOns {
		for _, ref := range l.configRefs(a, placed) {
			wanted[ref.GroupResource] = append(wanted[ref.GroupResource], ref.id)
		}
	}
	for _, api := range l.apis {
		resource := l.served[model.API(api)]
		if names := wanted[resource.GroupResource()]; names != nil {
			delete(wanted, resource.GroupResource()) // one version will do
			_, _, kind := model.API(api).Split()
			l.kinds[resource.GroupResource()] = kind
			gvk := resource.GroupVersion().WithKind(kind)
			if err := l.excuse(gvk.GroupKind(), addOnConfigs, l.readNamed(ctx, gvk, resource, names)); err != nil {
				return err
			}
		}
	}
	return nil
}

// readNamed lists a custom resource once. ConfigMaps and Secrets are mostly other
// people's, so it asks for those by name.
func (l *live) readNamed(ctx context.Context, gvk schema.GroupVersionKind, resource kube.Resource, names []id) error {
	if gvk.Group != "" {
		return l.client.List(ctx, resource, kube.Query{}, func(data []byte) error { return l.add(gvk, data) })
	}
	slices.SortFunc(names, id.compare)
	for _, name := range slices.Compact(names) {
		if _, err := l.client.Get(ctx, resource, name.Namespace, name.Name); err == nil {
			l.addSpec(gvk.GroupKind(), name, nil)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// readNamespace asks whether the namespace exists, unless an object has shown it.
func (l *live) readNamespace(ctx context.Context) error {
	if l.opts.Namespace == "" || l.namespaces[l.opts.Namespace] {
		return nil
	}
	namespaces := kube.Resource{GroupVersionResource: schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}}
	_, err := l.client.Get(ctx, namespaces, "", l.opts.Namespace)
	if l.namespaces[l.opts.Namespace] = err == nil; apierrors.IsNotFound(err) {
		return nil
	}
	return l.excuse(kindNamespace, "namespaces", err)
}
