package cluster

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// catalogNameLabel is the label by which a selector names one ClusterCatalog.
const catalogNameLabel = "olm.operatorframework.io/metadata.name"

type (
	clusterExtension struct {
		metadata `json:"metadata"`
		Spec     struct {
			Namespace string
			Source    struct {
				Catalog struct {
					PackageName, Version, UpgradeConstraintPolicy string
					Channels                                      []string
					Selector                                      metav1.LabelSelector
				}
			}
		}
		Status struct {
			Conditions []condition
			Install    struct {
				Bundle struct{ Name, Version string }
			}
		}
	}
	clusterCatalog struct {
		metadata `json:"metadata"`
		Spec     struct{ AvailabilityMode string }
	}
)

func (o *objects) addExtension(data []byte) error {
	ext, err := unmarshal[clusterExtension](data)
	if err != nil || ext.Spec.Source.Catalog.PackageName == "" {
		return err
	}
	o.namespaces[ext.Spec.Namespace] = true
	return o.extensions.put(ext)
}

// extension returns what OLM v1 is asked for, and has installed. It adds no dependencies.
func (o *objects) extension(ext clusterExtension) member {
	source, bundle := ext.Spec.Source.Catalog, ext.Status.Install.Bundle
	m := member{source: fromOLMv1, namespace: ext.Spec.Namespace, object: "ClusterExtension " + ext.Name}
	m.requester = &Requester{Installer: tenonv1.Installer_INSTALLER_OLM_V1, Name: ext.Name, Package: source.PackageName}
	catalog, doubt := o.selectedCatalog(&source.Selector)
	if doubt != "" {
		m.warnings = append(m.warnings, partlyRead(source.PackageName, "the selector of ClusterExtension %s %s, so it is not heeded", ext.id(), doubt))
	}
	m.requested = &tenonv1.Install{Package: source.PackageName, Catalog: cmp.Or(o.opts.Catalogs[catalog], catalog), VersionRange: source.Version}
	if len(source.Channels) > 0 {
		m.requested.Channel, m.requested.Via = source.Channels[0], source.Channels[1:]
	}
	if source.UpgradeConstraintPolicy == "SelfCertified" {
		m.requested.Edges = tenonv1.Edges_EDGES_IGNORE
	}
	if bundle.Name == "" {
		return m
	}
	m.installed = &tenonv1.InstalledPackage{
		Package:    source.PackageName,
		Bundle:     bundle.Name,
		Version:    bundle.Version,
		Catalog:    m.requested.Catalog,
		Health:     ext.health(),
		Origin:     tenonv1.Origin_ORIGIN_REQUESTED,
		Installer:  tenonv1.Installer_INSTALLER_OLM_V1,
		ObjectName: ext.Name,
	}
	if len(source.Channels) == 1 { // of several, nothing records which one gave the bundle
		m.installed.Channel = source.Channels[0]
	}
	return m
}

// selectedCatalog returns the one ClusterCatalog that a selector allows, or nothing
// if it allows all. An install can say no more than that; for any other selector,
// doubt says what it does.
func (o *objects) selectedCatalog(given *metav1.LabelSelector) (name, doubt string) {
	selector, err := metav1.LabelSelectorAsSelector(given)
	if err != nil {
		return "", fmt.Sprintf("is invalid (%v)", err)
	}
	if name, exact := selector.RequiresExactMatch(catalogNameLabel); exact || selector.Empty() {
		return name, ""
	}
	available := slices.DeleteFunc(o.clusterCatalogs.sorted(), func(c clusterCatalog) bool { return c.Spec.AvailabilityMode == "Unavailable" })
	var names []string
	for _, c := range available {
		if selector.Matches(labels.Merge(c.Labels, labels.Set{catalogNameLabel: c.Name})) {
			names = append(names, c.Name)
		}
	}
	switch len(names) {
	case 0:
		return "", "matches no available ClusterCatalog that was read"
	case 1:
		return names[0], ""
	case len(available):
		return "", ""
	}
	return "", "allows several ClusterCatalogs, " + text.List(names, "and", 5)
}

func (e clusterExtension) health() tenonv1.Health {
	switch installed := conditionOf(e.Status.Conditions, "Installed").Status; {
	case e.DeletionTimestamp != "":
		return tenonv1.Health_HEALTH_TERMINATING
	case installed == tenonv1.ConditionFalse || conditionOf(e.Status.Conditions, "Available").Status == tenonv1.ConditionFalse:
		return tenonv1.Health_HEALTH_UNAVAILABLE
	case installed == tenonv1.ConditionTrue:
		return tenonv1.Health_HEALTH_AVAILABLE
	}
	return tenonv1.Health_HEALTH_UNSPECIFIED
}
