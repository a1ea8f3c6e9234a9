package jsonvalue

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote returns s as a canonical JSON string.
func Quote(s string) json.RawMessage { return appendQuoted(make([]byte, 0, len(s)+2), []byte(s)) }

// longEscapes spells out the control characters that have no short escape in the
// canonical form.
var longEscapes = strings.NewReplacer(`\\`, `\\`, `\b`, `\u0008`, `\t`, `\u0009`, `\f`, `\u000c`, `\r`, `\u000d`)

func appendQuoted(out, s []byte) []byte {
	start := len(out)
	out, _ = jsontext.AppendQuote(out, s) // it mends invalid UTF-8
	if quoted := out[start:]; len(quoted) > len(s)+2 {
		out = append(out[:start], longEscapes.Replace(string(quoted))...)
	}
	return out
}

func unquote(quoted []byte) string {
	s, _ := jsontext.AppendUnquote(make([]byte, 0, 64), quoted) // it is valid
	return string(s)
}

// split appends to parts the elements of a list, or an object's keys and values in turn.
func split(parts []json.RawMessage, collection json.RawMessage) []json.RawMessage {
	d := newDecoder(collection)
	defer decoders.Put(d)
	for _, err := d.ReadToken(); err == nil && int(d.InputOffset()) < len(collection)-1; {
		var part jsontext.Value
		part, err = d.ReadValue()
		end := int(d.InputOffset())
		parts = append(parts, collection[end-len(part):end:end])
	}
	return parts
}

// member is a key, with its quotes, and its value.
type member struct{ key, value json.RawMessage }

func (m member) is(key string) bool { return string(m.key[1:len(m.key)-1]) == key }

func appendMembers(members []member, keysAndValues []json.RawMessage) []member {
	for i := 1; i < len(keysAndValues); i += 2 {
		members = append(members, member{keysAndValues[i-1], keysAndValues[i]})
	}
	return members
}

func appendObject(out []byte, members []member) []byte {
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, m.key...), ':'), m.value...)
	}
	return append(out, '}')
}

func appendList(out []byte, elements []json.RawMessage) []byte {
	out = append(out, '[')
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return append(out, ']')
}

// Object returns an object with these members.
func Object(values map[string]json.RawMessage) json.RawMessage {
	members := make([]member, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		members = append(members, member{Quote(key), values[key]})
	}
	return appendObject(nil, members)
}
