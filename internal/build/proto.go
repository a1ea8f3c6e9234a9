package build

import (
	"encoding/json"
	"slices"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// SpecFromProto converts the properties and constraints of an inline or
// installed bundle into a loose BundleSpec.
func SpecFromProto(b *tenonv1.Bundle) BundleSpec {
	spec := BundleSpec{Name: b.GetName(), Package: b.GetPackage(), Version: b.GetVersion(), Image: b.GetImage(), Loose: true}
	spec.Properties = slices.Grow(spec.Properties, len(b.GetProperties()))
	for _, p := range b.GetProperties() {
		spec.Properties = append(spec.Properties, model.Property{Type: p.GetType(), Value: jsonvalue.FromProto(p.GetValue())})
	}
	for _, c := range b.GetConstraints() {
		members := map[string]json.RawMessage{"type": jsonvalue.Quote(c.GetType()), "value": jsonvalue.FromProto(c.GetValue())}
		for key, value := range map[string]string{"intent": c.GetIntent(), "message": c.GetMessage(), "when": c.GetWhen()} {
			if value != "" {
				members[key] = jsonvalue.Quote(value)
			}
		}
		spec.Constraints = append(spec.Constraints, jsonvalue.Object(members))
	}
	return spec
}
