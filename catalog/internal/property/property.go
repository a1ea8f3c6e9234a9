// Package property reads the lists of properties and constraints that every
// kind of catalog file has.
package property

import (
	"encoding/json"
	"slices"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// qualifiers are the keys that a constraint has beside its type and value.
var qualifiers = []string{"intent", "message", "when"}

func isConstraint(typ string) bool {
	switch typ {
	case model.TypePackageRequired, model.TypeGVKRequired, model.TypeLabelRequired, model.TypeOLMConstraint, model.TypeMaxOpenShift, model.TypeCluster:
		return true
	}
	return false
}

// Read reads one entry of a properties list. A constraint with an intent, a
// message or a condition becomes a tenon.constraint, which has room for them.
func Read(shape *decode.Shape, entry decode.Value) model.Property {
	typ, value := entry.Get("type"), entry.Get("value")
	if typ.Kind() != decode.String || typ.Is("") {
		return model.Property{Type: shape.Need(entry, "type"), Value: value.JSON()}
	}
	name := typ.Text()
	if name == model.TypeConfig {
		if err := value.Get("defaults").CheckValues(""); err != nil {
			shape.Failf(entry, "the defaults of %s: %w", model.TypeConfig, err)
		}
	}
	switch {
	case isConstraint(name) && Qualified(entry):
		return model.Property{Type: model.TypeConstraint, Value: entry.AppendConstraint(nil)}
	case name == model.TypeConstraint && value.Kind() == decode.Map && Qualified(entry):
		return ObjectOf(value.AppendConstraint(nil)).WithQualifiers(entry, value).As(model.TypeConstraint)
	}
	return model.Property{Type: name, Value: value.AppendTyped(nil, name)}
}

// ReadAll reads a properties list.
func ReadAll(shape *decode.Shape, list decode.Value) []model.Property {
	var all []model.Property
	for entry := range shape.List(list).Items() {
		all = append(all, Read(shape, entry))
	}
	return all
}

// ReadText reads a properties list that an annotation holds as JSON or YAML.
func ReadText(annotation, content string) ([]model.Property, error) {
	docs, err := decode.Parse(annotation, []byte(content))
	if err != nil {
		return nil, err
	}
	shape := decode.Shape{File: annotation}
	var all []model.Property
	for list := range docs.Items() {
		all = append(all, ReadAll(&shape, list)...)
	}
	return all, shape.Err()
}

// Qualified reports whether an entry has an intent, a message, a condition, or
// a key that looks like a slip for one of them.
func Qualified(entry decode.Value) bool {
	for key := range entry.Fields() {
		if isQualifier(key) {
			return true
		}
	}
	return false
}

func isQualifier(key string) bool {
	return key != "type" && key != "value" && text.Nearest(key, slices.Values(qualifiers)) != ""
}

// Constraints reads a constraints list.
func Constraints(shape *decode.Shape, list decode.Value) []json.RawMessage {
	var all []json.RawMessage
	for entry := range shape.List(list).Items() {
		all = append(all, entry.AppendConstraint(nil))
	}
	return all
}

// Unique drops each property that equals an earlier one.
func Unique(all []model.Property) []model.Property {
	seen := make(map[[2]string]bool, len(all))
	return slices.DeleteFunc(all, func(p model.Property) bool {
		key := [2]string{p.Type, sortedKeys(p.Value)}
		again := seen[key]
		seen[key] = true
		return again
	})
}

// longestSorted bounds the properties that count as equal whatever the order of
// their keys. The digests of catalogs depend on it.
const longestSorted = 512

// sortedKeys returns value with its own keys in order, if it is a small object.
func sortedKeys(value json.RawMessage) string {
	var fields map[string]json.RawMessage
	if len(value) <= longestSorted && json.Unmarshal(value, &fields) == nil {
		if sorted, err := json.Marshal(fields); err == nil {
			return string(sorted)
		}
	}
	return string(value)
}

// Equal reports whether two properties say the same.
func Equal(a, b model.Property) bool {
	return a.Type == b.Type && sortedKeys(a.Value) == sortedKeys(b.Value)
}
