package remote

import (
	"context"
	"io/fs"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
)

// liveRegistry is operator-registry's server, over a catalog that can be replaced.
type liveRegistry struct {
	api.UnimplementedRegistryServer
	api.UnimplementedExperimentalRegistryServer
	*publisher
	store atomic.Value // a cache.Cache
	conns connections

	beforeGetBundle func()
	listOnly        func(*api.Bundle) bool
}

func startRegistry(t *testing.T, secure bool) *publisher {
	return (&liveRegistry{}).start(t, secure, true)
}

func (l *liveRegistry) start(t *testing.T, secure, experimental bool) *publisher {
	l.publisher = &publisher{publish: func(files fs.FS) {
		store, err := cache.New(t.TempDir())
		must(err)
		t.Cleanup(func() { store.Close() })
		must(cache.LoadOrRebuild(t.Context(), store, files))
		l.store.Store(store)
	}}
	var err error
	l.conns.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	must(err)
	l.ref = "grpc://" + l.conns.Addr().String()
	var options []grpc.ServerOption
	if secure {
		lender := httptest.NewTLSServer(nil)
		lender.Close()
		cert := lender.TLS.Certificates[0]
		options = append(options, grpc.Creds(credentials.NewServerTLSFromCert(&cert)))
		l.ref, l.caFile = "grpcs://"+l.conns.Addr().String(), writeCA(t, cert)
	}
	s := grpc.NewServer(options...)
	api.RegisterRegistryServer(s, l)
	if experimental {
		api.RegisterExperimentalRegistryServer(s, l)
	}
	go func() { _ = s.Serve(&l.conns) }()
	t.Cleanup(s.Stop)
	return l.publisher
}

func (l *liveRegistry) real() *server.RegistryServer {
	return server.NewRegistryServer(l.store.Load().(cache.Cache))
}

func (l *liveRegistry) ListPackages(req *api.ListPackageRequest, stream api.Registry_ListPackagesServer) error {
	return l.real().ListPackages(req, stream)
}

func (l *liveRegistry) GetPackage(ctx context.Context, req *api.GetPackageRequest) (*api.Package, error) {
	return l.real().GetPackage(ctx, req)
}

func (l *liveRegistry) GetBundle(ctx context.Context, req *api.GetBundleRequest) (*api.Bundle, error) {
	if l.beforeGetBundle != nil {
		l.beforeGetBundle()
	}
	return l.real().GetBundle(ctx, req)
}

func (l *liveRegistry) ExperimentalListPackageCustomSchemas(req *api.ExperimentalListPackageCustomSchemasRequest, stream api.ExperimentalRegistry_ExperimentalListPackageCustomSchemasServer) error {
	return server.NewExperimentalRegistryServer(l.store.Load().(cache.Cache)).ExperimentalListPackageCustomSchemas(req, stream)
}

func (l *liveRegistry) ListBundles(req *api.ListBundlesRequest, stream api.Registry_ListBundlesServer) error {
	f, sent := l.meet(), 0
	return l.real().ListBundles(req, bundleSender{stream, func(b *api.Bundle) error {
		switch sent++; {
		case f == refuses:
			return status.Error(codes.PermissionDenied, "no")
		case f == breaks:
			return status.Error(codes.Internal, "broken")
		case f == cutsOff && sent == 3:
			l.conns.cut()
		case f == hangs, f == stalls && sent == 3:
			<-stream.Context().Done()
		case l.listOnly != nil && !l.listOnly(b):
			return nil
		}
		return stream.Send(b)
	}})
}

type bundleSender struct {
	api.Registry_ListBundlesServer
	send func(*api.Bundle) error
}

func (s bundleSender) Send(b *api.Bundle) error { return s.send(b) }

// connections is a listener that can drop all that it accepted.
type connections struct {
	net.Listener
	mu   sync.Mutex
	open []net.Conn
}

func (c *connections) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.open = append(c.open, conn)
	}
	return conn, err
}

func (c *connections) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.open {
		conn.Close()
	}
}

func TestARegistryReplacedMidwayIsFetchedAgain(t *testing.T) {
	l := &liveRegistry{}
	var next atomic.Value
	l.beforeGetBundle = func() { l.store.Store(next.Load()) }
	p := l.start(t, false, true)
	p.publish(pottery("wheel"))
	next.Store(l.store.Load())
	p.publish(pottery())
	if got := packageNames(load(t, open(t, p.ref, Options{}))); got != "glaze kiln loom wheel" {
		t.Errorf("got %s", got)
	}
}

func TestAListingThatEndsEarlyIsRefused(t *testing.T) {
	l := &liveRegistry{listOnly: func(b *api.Bundle) bool { return b.GetPackageName() != "loom" }}
	p := l.start(t, false, true)
	p.publish(pottery())
	loadFails(t, open(t, p.ref, Options{}), "does not list loom.v2.0.0, the head of channel alpha of loom")
}

func TestAnOlderRegistryLeavesConstraintTypesUnknown(t *testing.T) {
	p := (&liveRegistry{}).start(t, false, false)
	p.publish(pottery())
	if got := strings.Join(contents(t, load(t, open(t, p.ref, Options{}))), "\n"); !strings.Contains(got, "unknown type") {
		t.Errorf("the constraint of an undefined type is gone:\n%s", got)
	}
}

func TestAnotherServiceIsNotARegistry(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	s := grpc.NewServer()
	go func() { _ = s.Serve(listener) }()
	defer s.Stop()
	loadFails(t, open(t, "grpc://"+listener.Addr().String(), Options{}), "not a catalog registry")
}
