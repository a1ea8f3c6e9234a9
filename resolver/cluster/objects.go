package cluster

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	groupOLMv0   = "operators.coreos.com"
	groupOLMv1   = "olm.operatorframework.io"
	groupAddOn   = "addon.open-cluster-management.io"
	groupCluster = "cluster.open-cluster-management.io"
)

// The kinds that are read.
var (
	kindNamespace      = schema.GroupKind{Kind: "Namespace"}
	kindSecret         = schema.GroupKind{Kind: "Secret"}
	kindCRD            = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	kindClusterVersion = schema.GroupKind{Group: "config.openshift.io", Kind: "ClusterVersion"}
	kindCSV            = schema.GroupKind{Group: groupOLMv0, Kind: "ClusterServiceVersion"}
	kindSubscription   = schema.GroupKind{Group: groupOLMv0, Kind: "Subscription"}
	kindOperatorGroup  = schema.GroupKind{Group: groupOLMv0, Kind: "OperatorGroup"}
	kindExtension      = schema.GroupKind{Group: groupOLMv1, Kind: "ClusterExtension"}
	kindClusterCatalog = schema.GroupKind{Group: groupOLMv1, Kind: "ClusterCatalog"}
	kindAddOn          = schema.GroupKind{Group: groupAddOn, Kind: "ManagedClusterAddOn"}
	kindAddOnManager   = schema.GroupKind{Group: groupAddOn, Kind: "ClusterManagementAddOn"}
	kindManagedCluster = schema.GroupKind{Group: groupCluster, Kind: "ManagedCluster"}
	kindDecision       = schema.GroupKind{Group: groupCluster, Kind: "PlacementDecision"}
)

// objects holds the fields that matter of a cluster's objects, wherever they came from.
type objects struct {
	opts Options

	// Only a live cluster tells these.
	kubernetesVersion string
	apis              []string
	gaps              []*tenonv1.Warning // the facts that it withheld

	namespaces      map[string]bool // that any object names
	crds            collection[crd]
	clusterVersions collection[clusterVersion]
	csvs            collection[csv]
	copies          map[id]bool // of CSVs
	subscriptions   collection[subscription]
	operatorGroups  collection[operatorGroup]
	extensions      collection[clusterExtension]
	clusterCatalogs collection[clusterCatalog]
	releases        map[id]release
	addOns          collection[addOn]
	addOnManagers   collection[addOnManager]
	managedClusters collection[managedCluster]
	decisions       collection[placementDecision]
	// specs has every other object, since any may configure an add-on.
	specs map[schema.GroupKind]map[id]json.RawMessage
	// kinds has the resources whose kind is known, and need not be guessed.
	kinds map[schema.GroupResource]string
	// unread has the kinds whose absence proves nothing.
	unread map[schema.GroupKind]bool
}

func newObjects(opts Options) *objects {
	return &objects{
		opts: opts, namespaces: map[string]bool{}, copies: map[id]bool{}, releases: map[id]release{},
		specs: map[schema.GroupKind]map[id]json.RawMessage{}, kinds: map[schema.GroupResource]string{}, unread: map[schema.GroupKind]bool{},
	}
}

// add takes one object as JSON. The items of some lists do not state their own kind.
func (o *objects) add(gvk schema.GroupVersionKind, data []byte) error {
	kind := gvk.GroupKind()
	var head struct {
		Metadata id
		Spec     json.RawMessage
	}
	_ = json.Unmarshal(data, &head) // a fault matters only in a kind that is read, and shows there
	o.namespaces[head.Metadata.Namespace] = true
	var err error
	switch kind {
	case kindNamespace:
		o.namespaces[head.Metadata.Name] = true
	case kindCRD:
		err = o.addCRD(data)
	case kindClusterVersion:
		err = o.clusterVersions.add(data)
	case kindCSV:
		err = o.addCSV(data)
	case kindSubscription:
		err = o.subscriptions.add(data)
	case kindOperatorGroup:
		err = o.operatorGroups.add(data)
	case kindExtension:
		err = o.addExtension(data)
	case kindClusterCatalog:
		err = o.clusterCatalogs.add(data)
	case kindAddOn:
		err = o.addOns.add(data)
	case kindAddOnManager:
		err = o.addAddOnManager(gvk.Version, data)
	case kindManagedCluster:
		o.namespaces[head.Metadata.Name] = true
		err = o.managedClusters.add(data)
	case kindDecision:
		err = o.decisions.add(data)
	case kindSecret:
		o.addRelease(data)
		fallthrough
	default:
		o.addSpec(kind, head.Metadata, head.Spec)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", kind.Kind, head.Metadata, err)
	}
	return nil
}

// id names an object among those of its kind.
type id struct{ Namespace, Name string }

func (i id) String() string { return text.Printable(path.Join(i.Namespace, i.Name)) }

func (i id) compare(other id) int {
	return cmp.Or(cmp.Compare(i.Namespace, other.Namespace), cmp.Compare(i.Name, other.Name))
}

type metadata struct {
	Namespace, Name, UID, DeletionTimestamp string
	Labels, Annotations                     map[string]string
}

func (m metadata) id() id      { return id{m.Namespace, m.Name} }
func (m metadata) uid() string { return m.UID }

type object interface {
	id() id
	uid() string
}

// collection holds each object of a kind once, though a must-gather saves some twice.
type collection[T object] map[id]T

func (c *collection[T]) add(data []byte) error {
	o, err := unmarshal[T](data)
	if err != nil {
		return err
	}
	return c.put(o)
}

func (c *collection[T]) put(o T) error {
	if earlier := (*c)[o.id()].uid(); earlier != "" && o.uid() != "" && earlier != o.uid() {
		return fmt.Errorf("its uid is %s here and %s elsewhere: read the objects of one cluster at a time", text.Quote(o.uid()), text.Quote(earlier))
	}
	if *c == nil {
		*c = collection[T]{}
	}
	(*c)[o.id()] = o
	return nil
}

func (c collection[T]) sorted() []T {
	return slices.SortedFunc(maps.Values(c), func(a, b T) int { return a.id().compare(b.id()) })
}

func (c collection[T]) byNamespace() map[string][]T {
	groups := map[string][]T{}
	for _, o := range c.sorted() {
		groups[o.id().Namespace] = append(groups[o.id().Namespace], o)
	}
	return groups
}

func unmarshal[T any](data []byte) (T, error) {
	var value T
	err := json.Unmarshal(data, &value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s: unexpected %s", strings.ToLower(mismatch.Field), mismatch.Value)
	}
	return value, err
}

type condition struct{ Type, Status, Reason string }

// conditionOf returns the condition of a type, or the zero one.
func conditionOf(all []condition, typ string) condition {
	if i := slices.IndexFunc(all, func(c condition) bool { return c.Type == typ }); i >= 0 {
		return all[i]
	}
	return condition{}
}
