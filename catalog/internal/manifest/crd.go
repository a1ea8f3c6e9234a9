package manifest

import (
	"strings"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// CRD is what a CustomResourceDefinition says of its versions.
type CRD struct {
	model.CRD
	Name   string
	Served []model.API
}

// CRD reads a CustomResourceDefinition. It returns nil for any other object.
func (o Object) CRD() *CRD {
	if !o.Value.Get("kind").Is(crdKind) || !strings.HasPrefix(o.apiVersion, "apiextensions.k8s.io/") {
		return nil
	}
	spec := o.Value.Get("spec")
	group, kind := spec.Get("group").Text(), spec.Get("names").Get("kind").Text()
	if group == "" || kind == "" {
		return nil
	}
	crd := &CRD{Name: o.Resource.Name}
	add := func(version decode.Value, served, stored bool) {
		api := model.NewAPI(group, version.Text(), kind)
		if !api.Valid() {
			return
		}
		crd.Versions = append(crd.Versions, api)
		if served {
			crd.Served = append(crd.Served, api)
		}
		if stored {
			crd.Storage = api
		}
	}
	for v := range spec.Get("versions").Items() {
		add(v.Get("name"), string(v.Get("served").KubernetesJSON()) != "false", string(v.Get("storage").KubernetesJSON()) == "true")
	}
	if spec.Get("versions").Len() == 0 { // the form of v1beta1
		add(spec.Get("version"), true, true)
	}
	if len(crd.Versions) == 0 {
		return nil
	}
	return crd
}
