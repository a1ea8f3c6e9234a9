// Package property reads the lists of properties and constraints that every
// kind of catalog file has.
package property

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// The types that loaders make or look for.
const (
	Package         = "olm.package"
	GVK             = "olm.gvk"
	PackageRequired = "olm.package.required"
	GVKRequired     = "olm.gvk.required"
	LabelRequired   = "olm.label.required"
	OLMConstraint   = "olm.constraint"
	CSVMetadata     = "olm.csv.metadata"
	BundleObject    = "olm.bundle.object"
	Constraint      = "tenon.constraint"
	Config          = "tenon.config"
	KubeVersion     = "tenon.kubeVersion"
)

// qualifiers are the keys that a constraint has beside its type and value.
var qualifiers = []string{"intent", "message", "when"}

func isConstraint(typ string) bool {
	switch typ {
	case PackageRequired, GVKRequired, LabelRequired, OLMConstraint, "olm.maxOpenShiftVersion", "tenon.cluster":
		return true
	}
	return false
}

// Reader reads properties. Those that repeat, as most do from one version of a
// package to the next, share their memory. The zero Reader is ready for use.
type Reader struct {
	scratch []byte
	seen    map[string]model.Property // by value
}

// longestShared keeps large values, which seldom repeat, from being held twice.
const longestShared = 512

// Forget lets go of the properties read so far.
func (r *Reader) Forget() { clear(r.seen) }

// Read reads one entry of a properties list. A constraint with an intent, a
// message or a condition becomes a tenon.constraint, which has room for them.
func (r *Reader) Read(shape *decode.Shape, entry decode.Value) model.Property {
	typ, value := entry.Get("type"), entry.Get("value")
	if typ.Kind() != decode.String || typ.Is("") {
		return model.Property{Type: shape.Need(entry, "type"), Value: value.JSON()}
	}
	name := typeName(typ)
	switch {
	case entry.Len() <= 2 && value != nil || !Qualified(entry):
		r.scratch = value.AppendTyped(r.scratch[:0], name)
	case isConstraint(name):
		name, r.scratch = Constraint, entry.AppendConstraint(r.scratch[:0])
	case name == Constraint && value.Kind() == decode.Map:
		r.scratch = append(r.scratch[:0], ObjectOf(value.AppendConstraint(nil)).WithQualifiers(entry, value).JSON()...)
	default:
		r.scratch = value.AppendTyped(r.scratch[:0], name)
	}
	if name == Config {
		if err := value.Get("defaults").CheckValues(""); err != nil {
			shape.Failf(entry, "the defaults of %s: %w", Config, err)
		}
	}
	if len(r.scratch) > longestShared {
		return model.Property{Type: name, Value: bytes.Clone(r.scratch)}
	}
	p, ok := r.seen[string(r.scratch)]
	if !ok {
		if r.seen == nil {
			r.seen = map[string]model.Property{}
		}
		p.Value = slices.Clip(bytes.Clone(r.scratch))
		r.seen[string(r.scratch)] = p
	}
	p.Type = name
	return p
}

// typeName returns typ's text, with no copy of the commonest.
func typeName(typ decode.Value) string {
	for _, name := range [...]string{GVK, Package, CSVMetadata} {
		if typ.Is(name) {
			return name
		}
	}
	return typ.Text()
}

// ReadAll reads a properties list.
func (r *Reader) ReadAll(shape *decode.Shape, list decode.Value) []model.Property {
	var all []model.Property
	for _, entry := range shape.List(list).Items() {
		all = append(all, r.Read(shape, entry))
	}
	return all
}

// ReadText reads a properties list that an annotation holds as JSON or YAML.
func (r *Reader) ReadText(annotation, content string) ([]model.Property, error) {
	docs, err := decode.Parse(annotation, []byte(content))
	if err != nil {
		return nil, err
	}
	shape := decode.Shape{File: annotation}
	var all []model.Property
	for _, list := range docs.Items() {
		all = append(all, r.ReadAll(&shape, list)...)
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

func isQualifier(key string) bool { return text.Nearest(key, slices.Values(qualifiers)) != "" }

// Constraints reads a constraints list.
func Constraints(shape *decode.Shape, list decode.Value) []json.RawMessage {
	var all []json.RawMessage
	for _, entry := range shape.List(list).Items() {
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

// sortedKeys returns value with its own keys in order, if it is a small object.
func sortedKeys(value json.RawMessage) string {
	var fields map[string]json.RawMessage
	if len(value) <= longestShared && json.Unmarshal(value, &fields) == nil {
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
