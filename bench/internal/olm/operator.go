package olm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/operator-framework/api/pkg/lib/version"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	v1listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1"
	listers "github.com/operator-framework/operator-lifecycle-manager/pkg/api/client/listers/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/projection"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/solver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/lib/operatorlister"
	"github.com/operator-framework/operator-registry/pkg/api"
	registrycache "github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/client"
	"github.com/operator-framework/operator-registry/pkg/server"
	"github.com/sirupsen/logrus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	namespace  = "bench"
	sourceName = "catalog"
)

// operator is OLM's resolver, wired as its catalog operator wires it, with
// listers in memory for an API server. It lasts as long as its process.
type operator struct {
	registry            client.Interface
	catalog             cache.OperatorFinder
	resolver            *resolver.Resolver
	subscriptions, csvs toolscache.Indexer
}

// newOperator returns once OLM has its snapshot of the catalog, so that no
// request pays for it.
func newOperator(ctx context.Context, catalogDir, cacheDir string) (*operator, error) {
	registryClient, err := serveRegistry(ctx, catalogDir, cacheDir)
	if err != nil {
		return nil, err
	}
	o := &operator{registry: registryClient, subscriptions: newIndexer(), csvs: newIndexer()}
	sources, groups := newIndexer(), newIndexer()
	if err := errors.Join(
		sources.Add(&v1alpha1.CatalogSource{ObjectMeta: named(sourceName)}),
		groups.Add(&operatorsv1.OperatorGroup{ObjectMeta: named("group")}),
	); err != nil {
		return nil, err
	}
	lister := operatorlister.NewLister()
	lister.OperatorsV1().RegisterOperatorGroupLister(namespace, v1listers.NewOperatorGroupLister(groups))
	alpha := lister.OperatorsV1alpha1()
	alpha.RegisterCatalogSourceLister(namespace, listers.NewCatalogSourceLister(sources))
	alpha.RegisterSubscriptionLister(namespace, listers.NewSubscriptionLister(o.subscriptions))
	alpha.RegisterClusterServiceVersionLister(namespace, listers.NewClusterServiceVersionLister(o.csvs))

	log := logrus.New()
	log.SetOutput(io.Discard)
	provider := resolver.SourceProviderFromRegistryClientProvider(o, alpha.CatalogSourceLister(), log)
	// OLM uses the API client only for a CSV with no Subscription, and there is none.
	caches := resolver.NewOperatorCacheProvider(lister, nil, provider, log)
	o.resolver = resolver.NewDefaultResolver(caches, log)
	// Snapshots are taken in the background. Error waits for them all, so that none
	// sees a namespace that is half set up.
	snapshots := caches.Namespaced(namespace)
	o.catalog = snapshots.Catalog(cache.SourceKey{Name: sourceName, Namespace: namespace})
	return o, snapshots.Error()
}

// serveRegistry serves a catalog in memory, as `opm serve` would.
func serveRegistry(ctx context.Context, catalogDir, cacheDir string) (client.Interface, error) {
	store, err := registrycache.New(cacheDir)
	if err != nil {
		return nil, err
	}
	if err := registrycache.LoadOrRebuild(ctx, store, os.DirFS(catalogDir)); err != nil {
		return nil, err
	}
	listener, s := bufconn.Listen(1<<20), grpc.NewServer()
	api.RegisterRegistryServer(s, server.NewRegistryServer(store))
	go func() { _ = s.Serve(listener) }() // The client reports a server that is gone.
	conn, err := grpc.NewClient("passthrough:///registry",
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
	if err != nil {
		return nil, err
	}
	return client.NewClientFromConn(conn), nil
}

// ClientsForNamespaces implements resolver.RegistryClientProvider.
func (o *operator) ClientsForNamespaces(...string) map[registry.CatalogKey]client.Interface {
	return map[registry.CatalogKey]client.Interface{{Name: sourceName, Namespace: namespace}: o.registry}
}

// subscribe makes the namespace hold a Subscription to the default channel of
// each install, and a CSV for each of those that is installed.
func (o *operator) subscribe(ctx context.Context, req *tenonv1.ResolveRequest) ([]*v1alpha1.Subscription, error) {
	if err := errors.Join(o.subscriptions.Replace(nil, ""), o.csvs.Replace(nil, "")); err != nil {
		return nil, err
	}
	installed := map[string]string{}
	for _, p := range req.GetCluster().GetInstalled() {
		installed[p.GetPackage()] = p.GetBundle()
		if err := o.addCSV(p.GetPackage(), p.GetBundle()); err != nil {
			return nil, err
		}
	}
	var subscriptions []*v1alpha1.Subscription
	for _, install := range req.GetInstalls() {
		name := install.GetPackage()
		p, err := o.registry.GetPackage(ctx, name)
		if err != nil {
			return nil, err
		}
		s := &v1alpha1.Subscription{
			ObjectMeta: named(name),
			Spec: &v1alpha1.SubscriptionSpec{
				CatalogSource: sourceName, CatalogSourceNamespace: namespace,
				Package: name, Channel: p.GetDefaultChannelName(),
			},
			Status: v1alpha1.SubscriptionStatus{InstalledCSV: installed[name], CurrentCSV: installed[name]},
		}
		if err := o.subscriptions.Add(s); err != nil {
			return nil, err
		}
		subscriptions = append(subscriptions, s)
	}
	return subscriptions, nil
}

// addCSV records a bundle as installed, with the annotation that OLM leaves on it.
func (o *operator) addCSV(pkg, bundle string) error {
	entries := o.catalog.Find(cache.PkgPredicate(pkg), cache.CSVNamePredicate(bundle))
	if len(entries) == 0 || entries[0].Version == nil {
		return fmt.Errorf("OLM's catalog has no bundle %s with a version", bundle)
	}
	properties, err := projection.PropertiesAnnotationFromPropertyList(entries[0].Properties)
	if err != nil {
		return err
	}
	csv := &v1alpha1.ClusterServiceVersion{ObjectMeta: named(bundle)}
	csv.Annotations = map[string]string{projection.PropertiesAnnotationKey: properties}
	csv.Spec.Version = version.OperatorVersion{Version: *entries[0].Version}
	return o.csvs.Add(csv)
}

// resolve is the part that is timed.
func (o *operator) resolve(subscriptions []*v1alpha1.Subscription) (Answer, error) {
	entries, err := o.resolver.Resolve([]string{namespace}, subscriptions)
	if errors.As(err, new(solver.NotSatisfiable)) {
		return Answer{}, nil
	}
	answer := Answer{Satisfiable: err == nil}
	for _, e := range entries {
		answer.Bundles = append(answer.Bundles, e.Name)
	}
	return answer, err
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: namespace} }

func newIndexer() toolscache.Indexer {
	return toolscache.NewIndexer(toolscache.MetaNamespaceKeyFunc,
		toolscache.Indexers{toolscache.NamespaceIndex: toolscache.MetaNamespaceIndexFunc})
}
