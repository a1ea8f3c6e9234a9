// Package olm writes a plan as the objects that ask OLM for it: Subscriptions
// for OLM v0, and ClusterExtensions for OLM v1. An object can ask for only one
// hop, so comments before the objects say how to go on from there. It also
// writes InstallPlans, which are only for reading.
package olm

import (
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// Options holds what the objects need and a plan does not say.
type Options struct {
	// Namespace is where the packages are installed.
	Namespace string
	// Sources says what the cluster calls each catalog.
	Sources *Sources
	// Existing are the objects that a read of the cluster has shown.
	Existing []cluster.Requester
	// OperatorGroup is the name of an OperatorGroup to write after the
	// Subscriptions, or "" for none.
	OperatorGroup string
	// ServiceAccount is that of the ClusterExtensions, or "" for none.
	ServiceAccount string
	// Package is the GetPackage call.
	Package func(*tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error)
	// Manifests is the GetManifests call.
	Manifests func(*tenonv1.GetManifestsRequest, func(*tenonv1.GetManifestsResponse) error) error
}

// Result is what a stream does not say.
type Result struct {
	// Notes name what is left out, and what deserves attention.
	Notes []string
	// LacksSteps is set if some of the plan's steps are not for this installer.
	LacksSteps bool
}
