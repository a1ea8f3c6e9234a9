package manifest

import (
	"encoding/json"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/decode"
)

// CSV reads what a plan needs of a ClusterServiceVersion but its version, which
// the type cannot hold unless it is valid. It goes field by field, so that a
// fault has a line and one elsewhere, say in a descriptor, does no harm.
func (o Object) CSV(shape *decode.Shape) *v1alpha1.ClusterServiceVersion {
	spec := shape.Map(o.Value.Get("spec"))
	crds, services := shape.Map(spec.Get("customresourcedefinitions")), shape.Map(spec.Get("apiservicedefinitions"))
	csv := &v1alpha1.ClusterServiceVersion{Spec: o.clusterNeeds(shape)}
	csv.Name = o.Resource.Name
	csv.Spec.Replaces = shape.Text(spec.Get("replaces"))
	csv.Spec.Skips = shape.Texts(spec.Get("skips"))
	csv.Spec.CustomResourceDefinitions.Owned = crdDescriptions(shape, crds.Get("owned"))
	csv.Spec.CustomResourceDefinitions.Required = crdDescriptions(shape, crds.Get("required"))
	csv.Spec.APIServiceDefinitions.Owned = serviceDescriptions(shape, services.Get("owned"))
	csv.Spec.APIServiceDefinitions.Required = serviceDescriptions(shape, services.Get("required"))
	csv.Annotations = map[string]string{}
	for _, key := range []string{v1alpha1.SkipRangeAnnotationKey, PropertiesAnnotation} {
		csv.Annotations[key] = o.Value.Get("metadata").Get("annotations").Get(key).Written()
	}
	return csv
}

// PropertiesAnnotation holds more properties of a CSV's bundle, as a list.
const PropertiesAnnotation = "olm.properties"

func crdDescriptions(shape *decode.Shape, list decode.Value) []v1alpha1.CRDDescription {
	var all []v1alpha1.CRDDescription
	for _, item := range shape.List(list).Items() {
		name, version, kind := shape.Text(shape.Map(item).Get("name")), shape.Text(item.Get("version")), shape.Text(item.Get("kind"))
		all = append(all, v1alpha1.CRDDescription{Name: name, Version: version, Kind: kind})
	}
	return all
}

func serviceDescriptions(shape *decode.Shape, list decode.Value) []v1alpha1.APIServiceDescription {
	var all []v1alpha1.APIServiceDescription
	for _, api := range apis(shape, list) {
		all = append(all, v1alpha1.APIServiceDescription{Group: api.Group, Version: api.Version, Kind: api.Kind})
	}
	return all
}

func apis(shape *decode.Shape, list decode.Value) []metav1.GroupVersionKind {
	var all []metav1.GroupVersionKind
	for _, item := range shape.List(list).Items() {
		group, version, kind := shape.Text(shape.Map(item).Get("group")), shape.Text(item.Get("version")), shape.Text(item.Get("kind"))
		all = append(all, metav1.GroupVersionKind{Group: group, Version: version, Kind: kind})
	}
	return all
}

func (o Object) clusterNeeds(shape *decode.Shape) v1alpha1.ClusterServiceVersionSpec {
	spec := o.Value.Get("spec")
	return v1alpha1.ClusterServiceVersionSpec{
		MinKubeVersion: shape.Text(spec.Get("minKubeVersion")),
		NativeAPIs:     apis(shape, spec.Get("nativeAPIs")),
	}
}

// ClusterNeeds returns the part of olm.csv.metadata that says what a
// ClusterServiceVersion needs of a cluster.
func (o Object) ClusterNeeds(shape *decode.Shape) property.Object {
	spec := o.clusterNeeds(shape)
	needs := property.Object{}.WithText("minKubeVersion", spec.MinKubeVersion)
	if list, err := json.Marshal(spec.NativeAPIs); err == nil && len(spec.NativeAPIs) > 0 {
		needs = needs.With("nativeAPIs", list)
	}
	return needs
}

// Metadata returns the olm.csv.metadata of a ClusterServiceVersion as opm makes
// it, less the parts for display that would keep most of the file in memory.
func (o Object) Metadata(shape *decode.Shape) property.Object {
	metadata, spec := o.Value.Get("metadata"), o.Value.Get("spec")
	all := o.ClusterNeeds(shape)
	for _, key := range []string{"annotations", "labels"} {
		var entries property.Object
		for name, value := range metadata.Get(key).Fields() {
			if name != "alm-examples" && name != "alm-examples-metadata" {
				entries = entries.With(name, decode.AppendString(nil, value.Written()))
			}
		}
		if len(entries) > 0 {
			all = all.With(key, entries.JSON())
		}
	}
	for _, key := range []string{"displayName", "installModes", "keywords", "links", "maintainers", "maturity", "provider"} {
		if value := spec.Get(key); value.Kind() != decode.Null {
			all = all.With(key, value.KubernetesJSON())
		}
	}
	return all
}
