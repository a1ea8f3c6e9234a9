package main

import (
	"encoding/json"
	"errors"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	crdAPI = "apiextensions.k8s.io/v1/CustomResourceDefinition"
	csvAPI = "operators.coreos.com/v1alpha1/ClusterServiceVersion"
)

// object names a Kubernetes object: in the installer's namespace, if it has one.
type object struct {
	API  string `json:"api"`
	Name string `json:"name"`
}

// manifest is an object to apply.
type manifest struct {
	object
	body    *unstructured.Unstructured
	defines []string                        // the APIs that a CRD adds
	csv     *v1alpha1.ClusterServiceVersion // nil for other kinds
}

func parseManifest(sent *tenonv1.GetManifestsResponse) (manifest, error) {
	m := manifest{object: object{sent.Api, sent.Name}, body: &unstructured.Unstructured{}}
	data, err := m.normalize([]byte(sent.Json))
	if err != nil {
		return m, err
	}
	if err := kjson.Unmarshal(data, &m.body.Object); err != nil {
		return m, err
	}
	if m.body.Object == nil {
		return m, errors.New("the manifest is empty")
	}
	// Published bundles misspell apiVersion, and hold what a server once added.
	m.body.SetGroupVersionKind(parseAPI(m.API))
	unstructured.RemoveNestedField(m.body.Object, "status")
	for _, field := range []string{"creationTimestamp", "managedFields", "resourceVersion", "uid"} {
		unstructured.RemoveNestedField(m.body.Object, "metadata", field)
	}
	if m.API != crdAPI {
		return m, nil
	}
	var crd struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	err = json.Unmarshal(data, &crd)
	for _, v := range crd.Spec.Versions {
		if v.Served {
			m.defines = append(m.defines, formatAPI(crd.Spec.Group, v.Name, crd.Spec.Names.Kind))
		}
	}
	return m, err
}

// normalize passes a CSV through OLM's own type, as OLM does. Many published ones
// have stray fields, or lack empty ones, and the API server refuses them raw.
func (m *manifest) normalize(data []byte) ([]byte, error) {
	if m.API != csvAPI {
		return data, nil
	}
	if err := json.Unmarshal(data, &m.csv); err != nil {
		return nil, err
	}
	return json.Marshal(m.csv)
}

// olmProperties returns a bundle's properties as OLM keeps them on a CSV. By
// them OLM, and a later read of the cluster, know the CSV's package.
func olmProperties(p *tenonv1.InstalledPackage) (string, error) {
	type property struct {
		Type  string          `json:"type"`
		Value *structpb.Value `json:"value"`
	}
	var properties []property
	for _, each := range p.Properties {
		if each.Type != "olm.csv.metadata" { // a copy of the CSV's own text
			properties = append(properties, property{each.Type, each.Value})
		}
	}
	encoded, err := json.Marshal(map[string][]property{"properties": properties})
	return string(encoded), err
}
