package model

import (
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// SpecFromProto converts the properties and constraints of an inline or
// installed bundle into a loose BundleSpec.
func SpecFromProto(b *tenonv1.Bundle) BundleSpec {
	spec := BundleSpec{Name: b.GetName(), Package: b.GetPackage(), Version: b.GetVersion(), Image: b.GetImage(), Loose: true}
	spec.Properties = slices.Grow(spec.Properties, len(b.GetProperties()))
	for _, p := range b.GetProperties() {
		spec.Properties = append(spec.Properties, Property{p.GetType(), appendValue(nil, p.GetValue())})
	}
	for _, c := range b.GetConstraints() {
		members := []member{{quote("type"), quote(c.GetType())}, {quote("value"), appendValue(nil, c.GetValue())}}
		for _, field := range [][2]string{{"intent", c.GetIntent()}, {"message", c.GetMessage()}, {"when", c.GetWhen()}} {
			if field[1] != "" {
				members = append(members, member{quote(field[0]), quote(field[1])})
			}
		}
		spec.Constraints = append(spec.Constraints, appendObject(nil, members))
	}
	return spec
}

// appendValue adds v as JSON. A number that JSON cannot hold gives text that is
// not JSON, which makes its bundle invalid.
func appendValue(out []byte, v *structpb.Value) []byte {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		return append(out, quote(kind.StringValue)...)
	case *structpb.Value_NumberValue, *structpb.Value_BoolValue:
		scalar, err := v.MarshalJSON()
		if err != nil {
			return append(out, "NaN"...)
		}
		return append(out, scalar...)
	case *structpb.Value_ListValue:
		out = append(out, '[')
		for i, element := range kind.ListValue.GetValues() {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, element)
		}
		return append(out, ']')
	case *structpb.Value_StructValue:
		fields := kind.StructValue.GetFields()
		out = append(out, '{')
		for i, key := range slices.Sorted(maps.Keys(fields)) {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(append(append(out, quote(key)...), ':'), fields[key])
		}
		return append(out, '}')
	}
	return append(out, jsonNull...)
}

// Proto returns b as GetPackage shows it. NewBundle makes the same facts and
// constraints of it again, through SpecFromProto.
func (b *Bundle) Proto() *tenonv1.Bundle {
	out := &tenonv1.Bundle{Name: b.Name, Package: b.Package, Version: b.Version.text, Image: b.Image}
	for _, p := range b.Properties {
		out.Properties = append(out.Properties, &tenonv1.Property{Type: p.Type, Value: typedValue(p.Type, p.Value)})
	}
	for _, raw := range b.RawConstraints {
		if e, err := readEntry(raw); err == nil {
			out.Constraints = append(out.Constraints, e.proto())
		} else { // a message cannot hold it, but a property keeps it just as invalid
			out.Properties = append(out.Properties, &tenonv1.Property{Type: typeConstraint, Value: typedValue(typeConstraint, raw)})
		}
	}
	return out
}

// Proto returns c as a response shows it.
func (c *Constraint) Proto() *tenonv1.Constraint { return c.written.proto() }

func (e entry) proto() *tenonv1.Constraint {
	return &tenonv1.Constraint{Type: e.typ, Value: typedValue(e.typ, json.RawMessage(e.value)), Intent: e.intent, Message: e.message, When: e.when}
}

// typedValue converts the value of a property or a constraint. Built-in types
// read a number as text, so there one that a double would respell, such as 1.20,
// becomes a string.
func typedValue(typ string, value json.RawMessage) *structpb.Value {
	if len(value) == 0 {
		return structpb.NewNullValue()
	}
	out := protoValue(value, isReserved(typ) && typ != typeConfig)
	if typ == typeConstraint {
		f := readFields(value)
		if inner := f.raw("value"); inner != nil && !isReserved(f.text("type")) {
			out.GetStructValue().Fields["value"] = protoValue(inner, false)
		}
	}
	return out
}

// protoValue converts canonical JSON.
func protoValue(value json.RawMessage, keepDigits bool) *structpb.Value {
	switch value[0] {
	case 'n':
		return structpb.NewNullValue()
	case 't', 'f':
		return structpb.NewBoolValue(value[0] == 't')
	case '"':
		return structpb.NewStringValue(unquote(value))
	case '[':
		list := &structpb.ListValue{}
		for _, element := range elements(value) {
			list.Values = append(list.Values, protoValue(element, keepDigits))
		}
		return structpb.NewListValue(list)
	case '{':
		members := readFields(value).members
		fields := make(map[string]*structpb.Value, len(members))
		for _, m := range members {
			fields[unquote(m.key)] = protoValue(m.value, keepDigits)
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	}
	number, err := json.Number(value).Float64()
	if err != nil || keepDigits && string(appendValue(nil, structpb.NewNumberValue(number))) != string(value) {
		return structpb.NewStringValue(string(value))
	}
	return structpb.NewNumberValue(number)
}
