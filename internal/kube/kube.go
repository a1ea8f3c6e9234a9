// Package kube talks to a Kubernetes API server: its version, the APIs that it
// serves, and their objects as JSON.
//
// It uses client-go's bare REST client. The discovery client and the clientset
// would link every Kubernetes API type into the command, and register them all
// each time it starts.
package kube

import (
	"slices"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Client reads one cluster, as often as needed.
type Client struct {
	rest    *rest.RESTClient
	timeout time.Duration
	ignored []string
}

// NewClient does not contact the cluster. Discovery takes at most timeout, and goes
// on without the ignored API groups if they fail.
func NewClient(config *rest.Config, timeout time.Duration, ignored ...string) (*Client, error) {
	config = rest.CopyConfig(config)
	if config.QPS == 0 {
		config.QPS = -1 // the server's priority and fairness paces clients
	}
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.UnversionedRESTClientFor(dynamic.ConfigFor(config))
	if err != nil {
		return nil, err
	}
	return &Client{client, timeout, ignored}, nil
}

// Ignores reports whether to go on without an API group if it fails.
func (c *Client) Ignores(group string) bool { return slices.Contains(c.ignored, group) }
