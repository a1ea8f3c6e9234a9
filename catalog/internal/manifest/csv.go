package manifest

import (
	"encoding/json"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// CSV is what a ClusterServiceVersion says of its edges and its APIs.
type CSV struct {
	Replaces  string
	Skips     []string
	SkipRange string
	Release   string

	OwnedCRDs, RequiredCRDs         []CRDReference
	OwnedServices, RequiredServices []GVK
}

// CRDReference names one version of a CustomResourceDefinition.
type CRDReference struct {
	Name          string // PLURAL.GROUP
	Version, Kind string
}

// GVK names an API by its group, version and kind.
type GVK struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// CSV reads a ClusterServiceVersion. It goes field by field, so that a fault has
// a line, and one in a field that no plan needs does no harm.
func (o Object) CSV(shape *decode.Shape) CSV {
	spec := shape.Map(o.Value.Get("spec"))
	crds, services := shape.Map(spec.Get("customresourcedefinitions")), shape.Map(spec.Get("apiservicedefinitions"))
	return CSV{
		Replaces:         shape.Text(spec.Get("replaces")),
		Skips:            shape.Texts(spec.Get("skips")),
		SkipRange:        o.Annotations().Get("olm.skipRange").Written(),
		Release:          spec.Get("release").Written(),
		OwnedCRDs:        crdReferences(shape, crds.Get("owned")),
		RequiredCRDs:     crdReferences(shape, crds.Get("required")),
		OwnedServices:    gvks(shape, services.Get("owned")),
		RequiredServices: gvks(shape, services.Get("required")),
	}
}

// Annotations returns o's metadata.annotations.
func (o Object) Annotations() decode.Value { return o.Value.Get("metadata").Get("annotations") }

func crdReferences(shape *decode.Shape, list decode.Value) []CRDReference {
	var all []CRDReference
	for item := range shape.List(list).Items() {
		name, version, kind := shape.Text(shape.Map(item).Get("name")), shape.Text(item.Get("version")), shape.Text(item.Get("kind"))
		all = append(all, CRDReference{Name: name, Version: version, Kind: kind})
	}
	return all
}

func gvks(shape *decode.Shape, list decode.Value) []GVK {
	var all []GVK
	for item := range shape.List(list).Items() {
		group, version, kind := shape.Text(shape.Map(item).Get("group")), shape.Text(item.Get("version")), shape.Text(item.Get("kind"))
		all = append(all, GVK{Group: group, Version: version, Kind: kind})
	}
	return all
}

// ClusterNeeds returns the part of olm.csv.metadata that says what a
// ClusterServiceVersion needs of a cluster.
func (o Object) ClusterNeeds(shape *decode.Shape) property.Object {
	spec := o.Value.Get("spec")
	needs := property.Object{}.WithText("minKubeVersion", shape.Text(spec.Get("minKubeVersion")))
	native := gvks(shape, spec.Get("nativeAPIs"))
	if list, err := json.Marshal(native); err == nil && len(native) > 0 {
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

// Traits returns the part of olm.csv.metadata, beside ClusterNeeds, that bears on a plan.
func (o Object) Traits() property.Object {
	var traits property.Object
	if modes := o.Value.Get("spec").Get("installModes"); modes.Len() > 0 {
		traits = traits.With("installModes", modes.KubernetesJSON())
	}
	if base := o.SubstitutesFor(); base != "" {
		traits = traits.With("annotations", property.Object{}.WithText(model.SubstitutesFor, base).JSON())
	}
	return traits
}

// SubstitutesFor returns the name of the bundle that a ClusterServiceVersion is a rebuild of.
func (o Object) SubstitutesFor() string { return o.Annotations().Get(model.SubstitutesFor).Text() }
