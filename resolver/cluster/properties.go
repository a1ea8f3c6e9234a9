package cluster

import (
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// propertiesAnnotation is where OLM v0 keeps a bundle's properties on its CSV,
// as {"properties": [{"type", "value"}]}.
const propertiesAnnotation = "operatorframework.io/properties"

// platform is what a CSV's spec demands of a cluster.
type platform struct {
	MinKubeVersion string                    `json:"minKubeVersion,omitempty"`
	NativeAPIs     []metav1.GroupVersionKind `json:"nativeAPIs,omitempty"`
	InstallModes   []struct {
		Type      string `json:"type"`
		Supported bool   `json:"supported"`
	} `json:"installModes,omitempty"`
}

// facts returns the package and the properties that OLM recorded when it
// installed c, which hold even if the bundle has since left its catalog. A
// record that names no package is not a whole bundle's, and would hide the
// catalog's facts: then there are none.
func (c csv) facts() (packageName string, properties []*tenonv1.Property, err error) {
	annotation := c.Annotations[propertiesAnnotation]
	if annotation == "" {
		return "", nil, nil
	}
	var record struct {
		Properties []struct {
			Type  string
			Value json.RawMessage
		}
	}
	if err := json.Unmarshal([]byte(annotation), &record); err != nil {
		return "", nil, fmt.Errorf("annotation %s: %w", propertiesAnnotation, err)
	}
	for _, p := range record.Properties {
		if p.Type == "olm.bundle.object" || p.Type == "olm.csv.metadata" { // large, and the CSV itself is at hand
			continue
		}
		property := &tenonv1.Property{Type: p.Type}
		if err := json.Unmarshal(p.Value, &property.Value); err != nil && p.Value != nil {
			return "", nil, fmt.Errorf("annotation %s: %w", propertiesAnnotation, err)
		}
		if _, isNumber := property.Value.GetKind().(*structpb.Value_NumberValue); isNumber && p.Type == "olm.maxOpenShiftVersion" {
			property.Value = structpb.NewStringValue(string(p.Value)) // as a double, 4.20 would turn into 4.2
		}
		if p.Type == "olm.package" {
			packageName = property.Value.GetStructValue().GetFields()["packageName"].GetStringValue()
		}
		properties = append(properties, property)
	}
	if packageName == "" {
		return "", nil, nil
	}
	if c.Spec.MinKubeVersion == "" && len(c.Spec.NativeAPIs)+len(c.Spec.InstallModes) == 0 {
		return packageName, properties, nil
	}
	metadata := &tenonv1.Property{Type: "olm.csv.metadata", Value: &structpb.Value{}}
	encoded, err := json.Marshal(c.Spec.platform)
	if err != nil {
		return "", nil, err
	}
	return packageName, append(properties, metadata), metadata.Value.UnmarshalJSON(encoded)
}
