package model

import (
	"encoding/json"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Proto returns b as GetPackage shows it. Sent back in a request, it gives the
// same facts and constraints.
func (b *Bundle) Proto() *tenonv1.Bundle {
	out := &tenonv1.Bundle{Name: b.Name, Package: b.Package, Version: b.Version.String(), Image: b.Image}
	for _, p := range b.Properties {
		out.Properties = append(out.Properties, &tenonv1.Property{Type: p.Type, Value: typedValue(p.Type, p.Value)})
	}
	for _, raw := range b.RawConstraints {
		if d, err := ReadDeclaration(raw); err == nil {
			out.Constraints = append(out.Constraints, d.proto())
		} else { // a message cannot hold it, but a property keeps it just as invalid
			out.Properties = append(out.Properties, &tenonv1.Property{Type: TypeConstraint, Value: typedValue(TypeConstraint, raw)})
		}
	}
	return out
}

// Proto returns c as a response shows it.
func (c *Constraint) Proto() *tenonv1.Constraint { return c.Written.proto() }

func (d Declaration) proto() *tenonv1.Constraint {
	return &tenonv1.Constraint{Type: d.Type, Value: typedValue(d.Type, json.RawMessage(d.Value)), Intent: d.Intent, Message: d.Message, When: d.When}
}

// typedValue converts the value of a property or a constraint. Built-in types
// read a number as text, so there one that a double would respell, such as 1.20,
// becomes a string.
func typedValue(typ string, value json.RawMessage) *structpb.Value {
	if len(value) == 0 {
		return structpb.NewNullValue()
	}
	out := jsonvalue.ToProto(value, IsReservedType(typ) && typ != TypeConfig && typ != TypeSubcharts)
	if typ == TypeConstraint {
		f := jsonvalue.ReadFields(value)
		if inner := f.Raw("value"); inner != nil && !IsReservedType(f.Text("type")) {
			out.GetStructValue().Fields["value"] = jsonvalue.ToProto(inner, false)
		}
	}
	return out
}
