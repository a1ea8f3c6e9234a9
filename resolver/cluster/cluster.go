// Package cluster reads what a request says of a cluster: its versions and APIs,
// and what OLM, Helm or an Open Cluster Management hub has installed there.
//
// Read, ReadFiles and ReadObjects give the same facts of the same objects. Only
// Read knows the APIs that are served and the version of Kubernetes.
package cluster

import (
	"time"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Options say what to read, and how. The zero value reads a whole cluster.
type Options struct {
	// Namespace is the one namespace of interest. What is installed in the others
	// is still read, as its neighbours.
	Namespace string
	// Catalogs renames catalogs, from the name of a ClusterCatalog or a CatalogSource
	// to the resolver's; a CatalogSource may be given as NAMESPACE/NAME. Without an
	// entry a catalog keeps its name, so that no other takes its packages over.
	Catalogs map[string]string

	// The rest is for Read alone.

	// Helm also lists the Secrets in which Helm keeps its releases.
	Helm bool
	// IgnoreGroups are API groups to go on without if they cannot be read.
	IgnoreGroups []string
	// Timeout bounds a whole read. Default: 30 seconds.
	Timeout time.Duration
}

// Snapshot is a cluster as it was read. It is safe for concurrent use.
type Snapshot struct {
	objects        *objects
	members        []member                   // of the cluster itself, by package and namespace
	addOns         map[string][]member        // by managed cluster
	operatorGroups map[string][]operatorGroup // by namespace
	storedAPIs     []string
}

// Scope is the part of a cluster that one request plans. The scopes of a Snapshot
// share the entries of their lists: clone one before changing it.
type Scope struct {
	// Namespace is empty for a whole cluster, and for all its ClusterExtensions.
	Namespace string
	// Cluster has the facts, with every list sorted.
	Cluster *tenonv1.Cluster
	// Policy is how the scope's own installer plans: by OLM v0's rules where there is
	// a Subscription, by OLM v1's where there are only ClusterExtensions, and in
	// report mode on a hub.
	Policy *tenonv1.Policy
	// Warnings say what was left out of the facts, and what a hub does not support.
	Warnings []*tenonv1.Warning
	// NoNamespace is set if the namespace is known not to exist.
	NoNamespace bool
	// NoOperatorGroup is set if the namespace is known to have no OperatorGroup.
	NoOperatorGroup bool
	// Requesters are its Subscriptions and ClusterExtensions.
	Requesters []Requester
}

// Requester is an object that asks OLM for a package, installed or not.
type Requester struct {
	Installer     tenonv1.Installer
	Name, Package string
	// Catalog is the resolver's name for a Subscription's CatalogSource, which the
	// other two name as the cluster does. A ClusterExtension has none of them.
	Catalog, SourceNamespace, Source string
}
