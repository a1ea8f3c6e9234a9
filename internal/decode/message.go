package decode

import (
	"bytes"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/text"
)

// Message replaces m with the one document in data, which is JSON or YAML in
// the form of protobuf JSON. An unquoted scalar is text where text is expected,
// and an enum may be short and in any case. An unknown field or enum value and
// a repeated key are errors. No error quotes a configuration value.
func Message(name string, data []byte, m proto.Message) error {
	return messageReader{}.read(name, data, m)
}

// MessageLenient is Message for what a later release may have written: it
// ignores the fields and enum values that it does not know.
func MessageLenient(name string, data []byte, m proto.Message) error {
	return messageReader{lenient: true}.read(name, data, m)
}

type messageReader struct{ lenient bool }

func (r messageReader) read(name string, data []byte, m proto.Message) error {
	docs, err := ParseRequest(name, data)
	switch {
	case err != nil:
		return err
	case len(docs) == 0:
		return &Error{File: name, Err: errors.New("it is empty: expected a JSON or YAML document")}
	case len(docs) > 1:
		return docs[1].errorf("a second document starts here, and only one is expected").in(name)
	}
	proto.Reset(m)
	return r.message(docs[0], m.ProtoReflect()).in(name)
}

func (r messageReader) message(v Value, m protoreflect.Message) *Error {
	if values, ok := m.Interface().(*structpb.Struct); ok {
		read, err := v.helmStruct(true)
		values.Fields = read.GetFields()
		return err
	}
	fields := m.Descriptor().Fields()
	if v.Kind() != Map && (v.Kind() != Null || fields.Len() > 0) {
		return v.mismatch("a map with " + text.List(fieldNames(fields), "or", 12))
	}
	var seen []protoreflect.FieldNumber
	for key, entry := range v.Fields() {
		field := fields.ByJSONName(key)
		if field == nil {
			field = fields.ByTextName(key)
		}
		switch {
		case field == nil && r.lenient:
			continue
		case field == nil:
			return entry.errorf("unknown field %s%s", quote(key), text.Hint(key, fieldNames(fields)))
		case entry[0].flags&repeated != 0 || slices.Contains(seen, field.Number()):
			return entry.repeatedKey()
		}
		seen = append(seen, field.Number())
		if err := r.field(entry, v, m, field); err != nil {
			return err.under(key)
		}
	}
	return nil
}

// field sets one field of m from v, an entry of parent.
func (r messageReader) field(v, parent Value, m protoreflect.Message, field protoreflect.FieldDescriptor) *Error {
	inner := field.Message()
	// A bare "mandatory:" means {}; for any other field, null means unset.
	if v.Kind() == Null && (inner == nil || inner.Fields().Len() > 0) {
		return nil
	}
	if group := field.ContainingOneof(); group != nil {
		if other := m.WhichOneof(group); other != nil {
			return v.errorf("it cannot be given together with %s", other.JSONName())
		}
	}
	switch {
	case field.IsList():
		return r.list(v, m.Mutable(field).List(), field)
	case field.IsMap():
		return r.mapField(v, m.Mutable(field).Map(), field.MapValue())
	case inner != nil && inner.FullName() == "google.protobuf.Value":
		value, err := v.typedValue(parent.Get("type").Text())
		if err == nil {
			m.Set(field, protoreflect.ValueOfMessage(value.ProtoReflect()))
		}
		return err
	}
	value, err := r.single(v, field, func() protoreflect.Value { return m.NewField(field) })
	if err == nil {
		m.Set(field, value)
	}
	return err
}

func (r messageReader) list(v Value, list protoreflect.List, field protoreflect.FieldDescriptor) *Error {
	if v.Kind() != List {
		return v.mismatch("a list")
	}
	for item := range v.Items() {
		value, err := r.single(item, field, list.NewElement)
		if err != nil {
			return err.under(pathIndex(list.Len()))
		}
		list.Append(value)
	}
	return nil
}

// mapField fills a map with text for keys, as all maps in the API have.
func (r messageReader) mapField(v Value, entries protoreflect.Map, field protoreflect.FieldDescriptor) *Error {
	if v.Kind() != Map {
		return v.mismatch("a map")
	}
	for key, entry := range v.Fields() {
		if entry[0].flags&repeated != 0 {
			return entry.repeatedKey()
		}
		value := entries.NewValue() // a label may have no value
		if entry.Kind() != Null {
			var err *Error
			if value, err = r.single(entry, field, entries.NewValue); err != nil {
				return err.under(pathKey(key))
			}
		}
		entries.Set(protoreflect.ValueOfString(key).MapKey(), value)
	}
	return nil
}

// single converts v to one value of a field's type.
func (r messageReader) single(v Value, field protoreflect.FieldDescriptor, empty func() protoreflect.Value) (protoreflect.Value, *Error) {
	if field.Message() == nil {
		return r.scalar(v, field)
	}
	value := empty()
	return value, r.message(v, value.Message())
}

// typedValue converts the value of a property or constraint, to mean what it
// would in a catalog.
func (v Value) typedValue(typ string) (*structpb.Value, *Error) {
	for i := range v {
		if v[i].flags&repeated != 0 {
			return nil, v[i:].repeatedKey()
		}
	}
	var value *structpb.Value
	for typed, err := range jsonDocuments(bytes.NewReader(v.AppendTyped(nil, typ))) {
		if err == nil {
			value, err = typed.helmValue(true)
		}
		if err != nil {
			err.Line = v.Line()
			return nil, err
		}
	}
	return value, nil
}

func fieldNames(fields protoreflect.FieldDescriptors) []string {
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).JSONName()
	}
	return names
}
