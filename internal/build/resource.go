package build

import (
	"encoding/json"
	"path"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
)

const (
	anyCRD model.API = "apiextensions.k8s.io/*/CustomResourceDefinition"
	anyCSV model.API = "operators.coreos.com/*/ClusterServiceVersion"
)

// optionalManifests is an olm.manifests.optional property.
type optionalManifests struct {
	files     []string
	manifests []ResourceSpec // with AnyVersion
}

func readOptionalManifests(value json.RawMessage) (*optionalManifests, error) {
	f := jsonvalue.ReadFields(value)
	o := &optionalManifests{}
	for i, raw := range f.List("files") {
		if file, err := jsonvalue.Text(raw); err != nil {
			f.Fail("files[%d]: %w", i, err)
		} else if file != "" {
			o.files = append(o.files, path.Base(file))
		}
	}
	for i, raw := range f.List("manifests") {
		m := jsonvalue.ReadFields(raw)
		r := ResourceSpec{API: model.NewAPI(m.Text("group"), model.AnyVersion, m.Need("kind")), Name: m.Need("name"), Namespace: m.Text("namespace")}
		if _, version, _ := r.API.Split(); version != model.AnyVersion || !r.API.Valid() {
			m.Fail("a group or a kind cannot have a slash")
		}
		if m.Err != nil {
			f.Fail("manifests[%d]: %w", i, m.Err)
		} else {
			o.manifests = append(o.manifests, r)
		}
	}
	return o, f.Err
}

// listResources returns the resources of a bundle, CRDs first.
func listResources(spec *BundleSpec, optional []*optionalManifests) []model.Resource {
	var manifests []ResourceSpec
	named := map[ResourceSpec]bool{}
	for _, o := range optional {
		manifests = append(manifests, o.manifests...)
		for _, m := range o.manifests {
			named[m] = true
		}
		for _, file := range o.files {
			named[ResourceSpec{File: file}] = true
		}
	}
	manifests = model.Distinct(manifests)
	if spec.Manifests != nil {
		manifests = spec.Resources
	}
	if len(manifests) == 0 {
		return nil
	}
	resources := make([]model.Resource, 0, len(manifests))
	for _, crds := range []bool{true, false} {
		for i, m := range manifests {
			if anyCRD.Covers(m.API) != crds {
				continue
			}
			r := model.Resource{API: m.API, Name: m.Name, Namespace: m.Namespace, Exempt: anyCSV.Covers(m.API), Index: i}
			if len(named) > 0 {
				api := m.API.WithAnyVersion()
				r.Optional = named[ResourceSpec{API: api, Name: m.Name}] || named[ResourceSpec{API: api, Name: m.Name, Namespace: m.Namespace}] ||
					m.File != "" && named[ResourceSpec{File: path.Base(m.File)}]
			}
			resources = append(resources, r)
		}
	}
	return resources
}
