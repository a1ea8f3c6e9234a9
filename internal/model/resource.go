package model

import (
	"encoding/json"
	"path"
)

// Resource is one manifest of a bundle.
type Resource struct {
	API       API
	Name      string
	Namespace string
	Optional  bool // named by olm.manifests.optional
	Exempt    bool // the ClusterServiceVersion, which needs no API
	Index     int  // its position in what Manifests.Read returns
}

const (
	anyCRD API = "apiextensions.k8s.io/*/CustomResourceDefinition"
	anyCSV API = "operators.coreos.com/*/ClusterServiceVersion"
)

// anyVersion returns the API that covers every version of a.
func (a API) anyVersion() API {
	group, _, kind := a.Split()
	return NewAPI(group, AnyVersion, kind)
}

// optionalManifests is an olm.manifests.optional property.
type optionalManifests struct {
	files     []string
	manifests []ResourceSpec // with AnyVersion
}

func readOptionalManifests(value json.RawMessage) (*optionalManifests, error) {
	f := readFields(value)
	o := &optionalManifests{}
	for i, raw := range f.list("files") {
		if file, err := readText(raw); err != nil {
			f.fail("files[%d]: %w", i, err)
		} else if file != "" {
			o.files = append(o.files, path.Base(file))
		}
	}
	for i, raw := range f.list("manifests") {
		m := readFields(raw)
		r := ResourceSpec{API: NewAPI(m.text("group"), AnyVersion, m.need("kind")), Name: m.need("name"), Namespace: m.text("namespace")}
		if _, version, _ := r.API.Split(); version != AnyVersion || !r.API.Valid() {
			m.fail("a group or a kind cannot have a slash")
		}
		if m.err != nil {
			f.fail("manifests[%d]: %w", i, m.err)
		} else {
			o.manifests = append(o.manifests, r)
		}
	}
	return o, f.err
}

// listResources returns the resources of a bundle, CRDs first.
func listResources(spec *BundleSpec, optional []*optionalManifests) []Resource {
	var manifests []ResourceSpec
	var named map[ResourceSpec]bool
	if len(optional) > 0 {
		named = map[ResourceSpec]bool{}
	}
	for _, o := range optional {
		manifests = append(manifests, o.manifests...)
		for _, m := range o.manifests {
			named[m] = true
		}
		for _, file := range o.files {
			named[ResourceSpec{File: file}] = true
		}
	}
	manifests = distinct(manifests)
	if spec.Manifests != nil {
		manifests = spec.Resources
	}
	if len(manifests) == 0 {
		return nil
	}
	resources := make([]Resource, 0, len(manifests))
	for _, crds := range []bool{true, false} {
		for i, m := range manifests {
			if anyCRD.Covers(m.API) != crds {
				continue
			}
			r := Resource{API: m.API, Name: m.Name, Namespace: m.Namespace, Exempt: anyCSV.Covers(m.API), Index: i}
			if named != nil {
				api := m.API.anyVersion()
				r.Optional = named[ResourceSpec{API: api, Name: m.Name}] || named[ResourceSpec{API: api, Name: m.Name, Namespace: m.Namespace}] ||
					m.File != "" && named[ResourceSpec{File: path.Base(m.File)}]
			}
			resources = append(resources, r)
		}
	}
	return resources
}
