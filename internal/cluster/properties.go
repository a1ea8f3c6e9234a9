package cluster

import (
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// PropertiesAnnotation is where OLM v0 keeps a bundle's properties on its CSV,
// as {"properties": [{"type", "value"}]}.
const PropertiesAnnotation = "operatorframework.io/properties"

// platform is what a CSV's spec demands of a cluster.
type platform struct {
	MinKubeVersion string                    `json:"minKubeVersion,omitempty"`
	NativeAPIs     []metav1.GroupVersionKind `json:"nativeAPIs,omitempty"`
}

// facts returns the package and the properties that OLM recorded when it
// installed c, which hold even if the bundle has since left its catalog. A
// record that names no package is not a whole bundle's, and would hide the
// catalog's facts: then there are none.
func (c csv) facts() (packageName string, properties []*tenonv1.Property, err error) {
	annotation := c.Metadata.Annotations[PropertiesAnnotation]
	if annotation == "" {
		return "", nil, nil
	}
	var record struct {
		Properties []struct {
			Type  string
			Value *structpb.Value
		}
	}
	if err := json.Unmarshal([]byte(annotation), &record); err != nil {
		return "", nil, fmt.Errorf("annotation %s: %w", PropertiesAnnotation, err)
	}
	for _, p := range record.Properties {
		switch p.Type {
		case "olm.bundle.object", "olm.csv.metadata": // large, and the CSV itself is at hand
			continue
		case "olm.package":
			packageName = p.Value.GetStructValue().GetFields()["packageName"].GetStringValue()
		}
		properties = append(properties, &tenonv1.Property{Type: p.Type, Value: p.Value})
	}
	if packageName == "" {
		return "", nil, nil
	}
	if c.Spec.MinKubeVersion == "" && len(c.Spec.NativeAPIs) == 0 {
		return packageName, properties, nil
	}
	metadata := &tenonv1.Property{Type: "olm.csv.metadata", Value: &structpb.Value{}}
	encoded, err := json.Marshal(c.Spec.platform)
	if err != nil {
		return "", nil, err
	}
	return packageName, append(properties, metadata), metadata.Value.UnmarshalJSON(encoded)
}
