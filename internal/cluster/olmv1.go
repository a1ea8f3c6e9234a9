package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// catalogNameLabel is the label by which a selector names one ClusterCatalog.
const catalogNameLabel = "olm.operatorframework.io/metadata.name"

type clusterExtension struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Namespace string
		Source    struct {
			Catalog struct {
				PackageName string
				Channels    []string
				Selector    metav1.LabelSelector
			}
		}
	}
	Status struct {
		Conditions []metav1.Condition
		Install    struct {
			Bundle struct{ Name, Version string }
		}
	}
}

// extensions returns what OLM v1 has installed. It adds no dependencies, so all
// of that was requested.
func (c *Client) extensions(ctx context.Context, served Served) ([]installation, error) {
	all, err := list[clusterExtension](ctx, c, served, "olm.operatorframework.io/v1/ClusterExtension", "")
	var found []installation
	for _, ext := range all {
		source, bundle := ext.Spec.Source.Catalog, ext.Status.Install.Bundle
		if source.PackageName == "" || bundle.Name == "" || c.opts.Namespace != "" && c.opts.Namespace != ext.Spec.Namespace {
			continue
		}
		installed := &tenonv1.InstalledPackage{
			Package: source.PackageName,
			Bundle:  bundle.Name,
			Version: bundle.Version,
			Catalog: source.Selector.MatchLabels[catalogNameLabel],
			Health:  ext.health(),
			Origin:  tenonv1.Origin_ORIGIN_REQUESTED,
		}
		if len(source.Channels) == 1 { // of several, nothing records which one gave the bundle
			installed.Channel = source.Channels[0]
		}
		found = append(found, installation{installed, ext.Spec.Namespace, "ClusterExtension " + ext.Metadata.Name})
	}
	return found, err
}

func (e clusterExtension) health() tenonv1.Health {
	switch conditions := e.Status.Conditions; {
	case e.Metadata.DeletionTimestamp != nil:
		return tenonv1.Health_HEALTH_TERMINATING
	case meta.IsStatusConditionFalse(conditions, "Installed") || meta.IsStatusConditionFalse(conditions, "Available"):
		return tenonv1.Health_HEALTH_UNAVAILABLE
	case meta.IsStatusConditionTrue(conditions, "Installed"):
		return tenonv1.Health_HEALTH_AVAILABLE
	}
	return tenonv1.Health_HEALTH_UNSPECIFIED
}
