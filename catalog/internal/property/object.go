package property

import (
	"encoding/json"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// Object is a JSON object that is being written: its entries, without braces.
type Object []byte

// ObjectOf continues a compact JSON object.
func ObjectOf(object json.RawMessage) Object { return Object(object[1 : len(object)-1]) }

// With adds an entry, unless value is empty.
func (o Object) With(key string, value json.RawMessage) Object {
	if len(value) == 0 {
		return o
	}
	if len(o) > 0 {
		o = append(o, ',')
	}
	return append(append(decode.AppendString(o, key), ':'), value...)
}

// WithText adds an entry, unless text is empty.
func (o Object) WithText(key, text string) Object {
	if text == "" {
		return o
	}
	return o.With(key, decode.AppendString(nil, text))
}

// WithQualifiers adds the intent, message and condition of entry, and the keys
// that look like them, less those that except has.
func (o Object) WithQualifiers(entry, except decode.Value) Object {
	for key, value := range entry.Fields() {
		switch {
		case !isQualifier(key) || except.Get(key) != nil:
		case value.Kind() == decode.List || value.Kind() == decode.Map:
			o = o.With(key, value.JSON())
		default:
			o = o.WithText(key, value.Text())
		}
	}
	return o
}

// JSON returns the finished object.
func (o Object) JSON() json.RawMessage {
	return append(append(append(make([]byte, 0, len(o)+2), '{'), o...), '}')
}

// As returns the finished object as the value of a property.
func (o Object) As(typ string) model.Property { return model.Property{Type: typ, Value: o.JSON()} }

// OfAPI returns a property whose value is a group, a kind and a version.
func OfAPI(typ, group, version, kind string) model.Property {
	return Object{}.With("group", decode.AppendString(nil, group)).WithText("kind", kind).WithText("version", version).As(typ)
}

// OfPackage returns the olm.package property. release may be empty.
func OfPackage(name, version, release string) model.Property {
	return Object{}.WithText("packageName", name).WithText("version", version).WithText("release", release).As(model.TypePackage)
}
