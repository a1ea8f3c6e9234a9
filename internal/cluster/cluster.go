// Package cluster reads a request's cluster block from a live cluster: its
// versions, the APIs that it serves, and what OLM has installed.
//
// It uses client-go's bare REST client. The discovery client and the clientset
// would link every Kubernetes API type into the command, and register them all
// each time it starts.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// DefaultTimeout bounds one read of a cluster.
const DefaultTimeout = 30 * time.Second

// Options say which cluster to read, and how.
type Options struct {
	// Kubeconfig is the file to use. Default: as kubectl finds it, else the
	// pod's service account.
	Kubeconfig string
	// Context is the kubeconfig's context. Default: its current one.
	Context string
	// Namespace limits what is installed to one namespace. Default: all.
	Namespace string
	// Catalogs renames catalogs, from OLM's name to the resolver's. Without an
	// entry, a package's catalog is its CatalogSource's name, so that no other
	// catalog takes it over.
	Catalogs map[string]string
	// IgnoreGroups are API groups to go on without if they cannot be read. A
	// failure of any other group fails the read.
	IgnoreGroups []string
	// Timeout bounds a whole read. Default: DefaultTimeout.
	Timeout time.Duration
}

// Read returns the facts of a cluster, with every list sorted. It returns all of
// them or an error: a *DiscoveryError if some API groups do not answer.
func Read(ctx context.Context, opts Options) (*tenonv1.Cluster, error) {
	c, err := NewClient(opts)
	if err != nil {
		return nil, err
	}
	return c.Read(ctx)
}

// Client reads one cluster, as often as needed.
type Client struct {
	opts   Options
	config *rest.Config
	rest   *rest.RESTClient
}

// NewClient loads the kubeconfig. It does not contact the cluster.
func NewClient(opts Options) (*Client, error) {
	if len(rest.IsValidPathSegmentName(opts.Namespace)) > 0 {
		return nil, fmt.Errorf("%q is not the name of a namespace", opts.Namespace)
	}
	config, err := loadConfig(opts)
	switch {
	case clientcmd.IsEmptyConfig(err) && opts.Kubeconfig != "":
		return nil, fmt.Errorf("kubeconfig %s has no current context with a cluster", opts.Kubeconfig)
	case clientcmd.IsEmptyConfig(err):
		return nil, errors.New("no kubeconfig names a cluster: looked in $KUBECONFIG, else ~/.kube/config")
	case err != nil:
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	config.QPS = -1 // the server's priority and fairness paces clients
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	return &Client{opts: opts, config: config, rest: client}, nil
}

func loadConfig(opts Options) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = opts.Kubeconfig
	rules.MigrationRules = nil // they write to the home folder
	rules.WarnIfAllMissing = false
	overrides := &clientcmd.ConfigOverrides{CurrentContext: opts.Context}
	if opts.Kubeconfig == "" && opts.Context == "" {
		return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	}
	// What is named never falls back on the cluster that this pod runs in.
	loaded, err := rules.Load()
	if err != nil {
		return nil, err
	}
	return clientcmd.NewNonInteractiveClientConfig(*loaded, opts.Context, overrides, rules).ClientConfig()
}

// Config returns the settings of the connection, to build other clients from.
func (c *Client) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Read is as the package's Read.
func (c *Client) Read(ctx context.Context) (*tenonv1.Cluster, error) {
	limited, cancel := context.WithTimeout(ctx, c.opts.Timeout)
	defer cancel()
	facts, err := c.read(limited)
	if ctx.Err() == nil && limited.Err() != nil {
		// An ignored group may have used up the time of those after it.
		return nil, fmt.Errorf("cluster %s: not read within %s: %w", c.config.Host, c.opts.Timeout, cmp.Or(err, limited.Err()))
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, fmt.Errorf("cluster %s: %w", c.config.Host, err)
	}
	return facts, nil
}

func (c *Client) read(ctx context.Context) (*tenonv1.Cluster, error) {
	facts := &tenonv1.Cluster{}
	var err error
	if facts.KubernetesVersion, err = c.kubernetesVersion(ctx); err != nil {
		return nil, err
	}
	served, err := c.Discover(ctx)
	if err != nil {
		return nil, err
	}
	for _, api := range slices.Sorted(maps.Keys(served)) {
		facts.Apis = append(facts.Apis, string(api))
	}
	if facts.OpenshiftVersion, err = c.openShiftVersion(ctx, served); err != nil {
		return nil, err
	}
	if facts.Installed, err = c.installed(ctx, served); err != nil {
		return nil, err
	}
	return facts, nil
}

func (c *Client) ignores(group string) bool { return slices.Contains(c.opts.IgnoreGroups, group) }
