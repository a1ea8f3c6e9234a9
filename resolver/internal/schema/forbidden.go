package schema

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// forbiddenKeys are keys that a schema allows no value for. Each has the schema
// of the map that holds it.
type forbiddenKeys map[jsontext.Pointer]*jsonschema.Schema

// finding is what a schema says of the keys in a value.
type finding struct {
	forbidden forbiddenKeys // at any depth
	never     bool          // the schema accepts no value at all
	mismatch  bool          // it accepts none of this value's type

	// What it evaluates of the value itself, for the unevaluated keywords.
	keys  []string
	items int
}

func (v *finding) forbid(path jsontext.Pointer, parent *jsonschema.Schema) {
	if v.forbidden == nil {
		v.forbidden = forbiddenKeys{}
	}
	// Subschemas come in map order, which must not show.
	if old, ok := v.forbidden[path]; !ok || parent.Location < old.Location {
		v.forbidden[path] = parent
	}
}

func (v *finding) addForbidden(w finding) {
	for path, parent := range w.forbidden {
		v.forbid(path, parent)
	}
}

func (v *finding) addEvaluated(w finding) {
	v.keys = append(v.keys, w.keys...)
	v.items = max(v.items, w.items)
}

// and adds the finding of another schema that the same value must meet.
func (v *finding) and(w finding) {
	v.addForbidden(w)
	v.addEvaluated(w)
	v.never = v.never || w.never
	v.mismatch = v.mismatch || w.mismatch
}

// covers reports whether v forbids the key at path, or one that holds it.
func (v finding) covers(path jsontext.Pointer) bool {
	for ; path != ""; path = path.Parent() {
		if _, ok := v.forbidden[path]; ok {
			return true
		}
	}
	return false
}

// finder finds forbidden keys by reading the schema. The validator's errors
// would not do: where a value is wrong, they call its key unevaluated too.
type finder struct {
	checker
	// whole means that the value is a whole document, which decides the schema's
	// conditions. In a part of one, only a key that is forbidden either way is found.
	whole    bool
	prunable func(jsontext.Pointer) bool // as Check has it
}

// position is the value that a finder is at.
type position struct {
	value  any
	fields map[string]any // not nil for a map
	items  []any          // not nil for a list
	path   jsontext.Pointer
	open   []*jsonschema.Schema // the schemas that are being applied to it
}

func newPosition(value any, path jsontext.Pointer) position {
	fields, items := members(value)
	return position{value: value, fields: fields, items: items, path: path}
}

func (at position) has(name string) bool {
	_, ok := at.fields[name]
	return ok
}

// find returns the outermost forbidden keys in a value.
func (f finder) find(value any) forbiddenKeys {
	v := f.apply(f.root, newPosition(value, ""))
	found := maps.Clone(v.forbidden)
	maps.DeleteFunc(found, func(path jsontext.Pointer, _ *jsonschema.Schema) bool { return v.covers(path.Parent()) })
	return found
}

func (f finder) apply(s *jsonschema.Schema, at position) (v finding) {
	if s == nil || !f.Spend(1+(len(at.open)+len(at.path))/BytesPerStep+len(at.fields)+len(at.items)) {
		return v
	}
	if s.Bool != nil {
		return finding{never: !*s.Bool}
	}
	if slices.Contains(at.open, s) {
		return v
	}
	defer func() { f.Spend(len(v.keys) + len(v.forbidden)) }() // the caller copies them
	at.open = append(at.open, s)
	if s.Ref != nil {
		if v = f.apply(s.Ref, at); s.DraftVersion < 2019 {
			return v
		}
	}
	v.mismatch = v.mismatch || !allowsType(s, at)
	for _, sub := range s.AllOf {
		v.and(f.apply(sub, at))
	}
	f.applyNot(&v, s, at)
	f.applyBranches(&v, s, at)

	for name := range at.fields {
		if f.err != nil {
			break
		}
		subs := f.appendFieldSchemas(nil, s, name)
		if len(subs) > 0 {
			v.keys = append(v.keys, name)
		}
		if s.PropertyNames != nil && !f.accepts(s.PropertyNames, name) {
			subs = append(subs, falseSchema)
		}
		for _, sub := range subs {
			f.applyToField(&v, s, sub, at, name)
		}
	}
	for i := range at.items {
		if sub := itemSchema(s, i); sub != nil {
			v.items = max(v.items, i+1)
			f.applyToItem(&v, sub, at, i)
		}
	}
	if s.Contains != nil {
		v.items = math.MaxInt
	}
	f.applyUnevaluated(&v, s, at)
	return v
}

// applyToField applies sub, a subschema of s, to the value of a key.
func (f finder) applyToField(v *finding, s, sub *jsonschema.Schema, at position, name string) {
	path := at.path.AppendToken(name)
	w := f.apply(sub, newPosition(at.fields[name], path))
	if w.never {
		v.forbid(path, s)
	}
	v.addForbidden(w)
}

func (f finder) applyToItem(v *finding, sub *jsonschema.Schema, at position, i int) {
	v.addForbidden(f.apply(sub, newPosition(at.items[i], at.path.AppendToken(strconv.Itoa(i)))))
}

func (f finder) applyUnevaluated(v *finding, s *jsonschema.Schema, at position) {
	if s.UnevaluatedProperties != nil {
		evaluated := slices.Sorted(slices.Values(v.keys))
		for name := range at.fields {
			if _, ok := slices.BinarySearch(evaluated, name); !ok {
				v.keys = append(v.keys, name)
				f.applyToField(v, s, s.UnevaluatedProperties, at, name)
			}
		}
	}
	for ; s.UnevaluatedItems != nil && v.items < len(at.items); v.items++ {
		f.applyToItem(v, s.UnevaluatedItems, at, v.items)
	}
}

// applyNot reads the idioms that forbid: not of the empty schema, not of one
// required key, and not of any of those.
func (f finder) applyNot(v *finding, s *jsonschema.Schema, at position) {
	if s.Not == nil {
		return
	}
	ruledOut := []*jsonschema.Schema{s.Not}
	if assertsOnly(s.Not, "AnyOf") && len(s.Not.AnyOf) > 0 {
		ruledOut = s.Not.AnyOf
	}
	f.Spend(len(ruledOut))
	for _, not := range ruledOut {
		switch {
		case not.Bool != nil:
			v.never = v.never || *not.Bool
		case len(not.Required) == 1 && at.has(not.Required[0]) && assertsOnly(not, "Required"):
			f.applyToField(v, s, falseSchema, at, not.Required[0])
		}
	}
}

// assertsOnly reports whether s has no keyword but annotations and the one in
// the named field.
func assertsOnly(s *jsonschema.Schema, field string) bool {
	allowed := []string{field, "DraftVersion", "Location", "Title", "Description", "Comment"}
	for keyword, value := range reflect.ValueOf(*s).Fields() {
		if keyword.IsExported() && !value.IsZero() && !slices.Contains(allowed, keyword.Name) {
			return false
		}
	}
	return true
}

// allowsType reports whether s allows a map or list. It allows any other value,
// which has no keys to judge.
func allowsType(s *jsonschema.Schema, at position) bool {
	if s.Types == nil || at.fields == nil && at.items == nil {
		return true
	}
	with := *s.Types
	if at.fields != nil {
		with.Add("object")
	} else {
		with.Add("array")
	}
	return with == *s.Types
}

// without returns a copy of the value at path, less some keys.
func (c checker) without(value any, path jsontext.Pointer, keys forbiddenKeys) any {
	fields, items := members(value)
	size := len(fields) + len(items)
	if len(keys) == 0 || size == 0 || !c.Spend(size+len(path)/BytesPerStep) {
		return value
	}
	if items != nil {
		rest := make([]any, size)
		for i, item := range items {
			rest[i] = c.without(item, path.AppendToken(strconv.Itoa(i)), keys)
		}
		return rest
	}
	rest := make(map[string]any, size)
	for name, field := range fields {
		if key := path.AppendToken(name); keys[key] == nil {
			rest[name] = c.without(field, key, keys)
		}
	}
	return rest
}
