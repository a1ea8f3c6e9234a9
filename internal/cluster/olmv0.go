package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// What OLM v0 writes on its objects.
const (
	copiedLabel         = "olm.copiedFrom"
	homeAnnotation      = "olm.operatorNamespace"
	generatedAnnotation = "olm.generated-by" // on a Subscription that OLM made for a dependency
)

// The fields that are read. operator-framework/api's own types would refuse a
// whole list for one CSV whose version or deployments they cannot decode.
type (
	subscription struct {
		Metadata metav1.ObjectMeta
		Spec     struct{ Name, Channel, Source string }
		Status   struct{ InstalledCSV, CurrentCSV string }
	}
	csv struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Version, Replaces string
			platform
		}
		Status struct{ Phase, Reason string }
	}
)

// operators returns what OLM v0 has installed. The CSVs say what that is; a
// Subscription only adds where it came from. A CSV that belongs to no package,
// such as OLM's own, is left out: its APIs count as the cluster's.
func (c *Client) operators(ctx context.Context, served Served) ([]installation, error) {
	csvs, err := list[csv](ctx, c, served, "operators.coreos.com/v1alpha1/ClusterServiceVersion", "!"+copiedLabel)
	if err != nil {
		return nil, err
	}
	subscriptions, err := list[subscription](ctx, c, served, "operators.coreos.com/v1alpha1/Subscription", "")
	if err != nil {
		return nil, err
	}
	slices.SortFunc(subscriptions, func(a, b subscription) int { return cmp.Compare(a.Metadata.Name, b.Metadata.Name) })

	var found []operator
	for _, csv := range slices.DeleteFunc(csvs, csv.copied) {
		op, err := newOperator(csv, subscriptions)
		if err != nil {
			return nil, fmt.Errorf("ClusterServiceVersion %s/%s: %w", csv.Metadata.Namespace, csv.Metadata.Name, err)
		}
		if op.Package != "" {
			found = append(found, op)
		}
	}
	var current []installation
	for _, op := range found {
		if !slices.ContainsFunc(found, op.givesWayTo) {
			current = append(current, op.installation)
		}
	}
	// CSVs that replace each other in a ring have all given way, but are there.
	newest := current
	for _, op := range found {
		if !slices.ContainsFunc(newest, op.sharesPackage) {
			current = append(current, op.installation)
		}
	}
	return current, nil
}

// operator is an installation by OLM v0.
type operator struct {
	installation
	replaces string
	leaving  bool
}

func newOperator(csv csv, subscriptions []subscription) (operator, error) {
	name, properties, err := csv.facts()
	if err != nil {
		return operator{}, err
	}
	installed := &tenonv1.InstalledPackage{
		Package:    name,
		Bundle:     csv.Metadata.Name,
		Version:    csv.Spec.Version,
		Health:     csv.health(),
		Origin:     tenonv1.Origin_ORIGIN_REQUESTED,
		Properties: properties,
	}
	for _, sub := range subscriptions {
		if !sub.covers(csv, name) {
			continue
		}
		installed.Package, installed.Catalog, installed.Channel = sub.Spec.Name, sub.Spec.Source, sub.Spec.Channel
		if _, ok := sub.Metadata.Annotations[generatedAnnotation]; !ok {
			installed.Origin = tenonv1.Origin_ORIGIN_REQUESTED
			break
		}
		installed.Origin = tenonv1.Origin_ORIGIN_DEPENDENCY
	}
	return operator{
		installation: installation{installed, csv.Metadata.Namespace, "ClusterServiceVersion " + csv.Metadata.Name},
		replaces:     csv.Spec.Replaces,
		leaving:      csv.Status.Phase == "Replacing" || installed.Health == tenonv1.Health_HEALTH_TERMINATING,
	}, nil
}

// givesWayTo reports whether next is the newer of two CSVs that stand side by
// side during an upgrade.
func (op operator) givesWayTo(next operator) bool {
	if !op.sharesPackage(next.installation) || next.Bundle == op.Bundle {
		return false
	}
	if op.leaving != next.leaving {
		return op.leaving
	}
	return next.replaces == op.Bundle
}

func (op operator) sharesPackage(other installation) bool {
	return other.namespace == op.namespace && other.Package == op.Package
}

// covers reports whether s subscribes to a CSV, whose package may be unknown.
func (s subscription) covers(csv csv, packageName string) bool {
	switch {
	case s.Metadata.Namespace != csv.Metadata.Namespace:
		return false
	case packageName != "":
		return s.Spec.Name == packageName
	}
	return s.Status.InstalledCSV == csv.Metadata.Name || s.Status.CurrentCSV == csv.Metadata.Name
}

// copied reports whether c only advertises an operator of another namespace.
// Copies from before OLM labelled them have the other two marks.
func (c csv) copied() bool {
	_, labelled := c.Metadata.Labels[copiedLabel]
	home, hasHome := c.Metadata.Annotations[homeAnnotation]
	return labelled || hasHome && home != c.Metadata.Namespace || c.Status.Reason == "Copied"
}

func (c csv) health() tenonv1.Health {
	switch phase := c.Status.Phase; {
	case c.Metadata.DeletionTimestamp != nil || phase == "Deleting":
		return tenonv1.Health_HEALTH_TERMINATING
	case phase == "Succeeded" || phase == "Replacing": // it runs until its successor does
		return tenonv1.Health_HEALTH_AVAILABLE
	case phase == "": // nothing has probed it
		return tenonv1.Health_HEALTH_UNSPECIFIED
	}
	return tenonv1.Health_HEALTH_UNAVAILABLE
}
