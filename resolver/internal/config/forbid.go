package config

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// key is one entry of one map.
type key struct {
	in   *node
	name string
}

// forbidden is a key that a schema allows no value for.
type forbidden struct {
	key
	by *jsonschema.Schema // the schema of the map
}

// verdict is what a schema says of the keys in a value.
type verdict struct {
	forbidden map[string]forbidden // at any depth, by JSON pointer
	never     bool                 // the schema accepts no value at all
	mismatch  bool                 // it accepts none of this value's type

	// What it evaluates of the value itself, for the unevaluated keywords.
	keys  []string
	items int
}

func (v *verdict) forbid(path string, f forbidden) {
	if v.forbidden == nil {
		v.forbidden = map[string]forbidden{}
	}
	// Subschemas come in map order, which must not show.
	if old, ok := v.forbidden[path]; !ok || f.by.Location < old.by.Location {
		v.forbidden[path] = f
	}
}

func (v *verdict) addForbidden(w verdict) {
	for path, f := range w.forbidden {
		v.forbid(path, f)
	}
}

func (v *verdict) addEvaluated(w verdict) {
	v.keys = append(v.keys, w.keys...)
	v.items = max(v.items, w.items)
}

// and adds the verdict of another schema that the same value must meet.
func (v *verdict) and(w verdict) {
	v.addForbidden(w)
	v.addEvaluated(w)
	v.never = v.never || w.never
	v.mismatch = v.mismatch || w.mismatch
}

// covers reports whether v forbids the key at path, or one that holds it.
func (v verdict) covers(path string) bool {
	for ; path != ""; path = path[:strings.LastIndexByte(path, '/')] {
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
	// conditions. In one layer, only a key that is forbidden either way is found.
	whole bool
}

// position is where a finder stands.
type position struct {
	*node
	path string
	open []*jsonschema.Schema // the schemas that are being applied to it
}

// find returns the outermost forbidden keys in a document or layer.
func (f finder) find(n *node) map[string]forbidden {
	v := f.apply(f.root, position{node: n})
	found := maps.Clone(v.forbidden)
	maps.DeleteFunc(found, func(path string, _ forbidden) bool {
		return v.covers(path[:strings.LastIndexByte(path, '/')])
	})
	return found
}

func (f finder) apply(s *jsonschema.Schema, at position) (v verdict) {
	if s == nil || !f.spend(1+(len(at.open)+len(at.path))/bytesPerStep+len(at.fields)+len(at.items)) {
		return v
	}
	if s.Bool != nil {
		return verdict{never: !*s.Bool}
	}
	if slices.Contains(at.open, s) {
		return v
	}
	defer func() { f.spend(len(v.keys) + len(v.forbidden)) }() // the caller copies them
	at.open = append(at.open, s)
	if s.Ref != nil {
		if v = f.apply(s.Ref, at); s.DraftVersion < 2019 {
			return v
		}
	}
	v.mismatch = v.mismatch || !allowsType(s, at.node)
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
		if s.PropertyNames != nil && !f.accepts(s.PropertyNames, newScalar(name, at.from)) {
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
func (f finder) applyToField(v *verdict, s, sub *jsonschema.Schema, at position, name string) {
	path := child(at.path, name)
	w := f.apply(sub, position{node: at.fields[name], path: path})
	if w.never {
		v.forbid(path, forbidden{key{at.node, name}, s})
	}
	v.addForbidden(w)
}

func (f finder) applyToItem(v *verdict, sub *jsonschema.Schema, at position, i int) {
	v.addForbidden(f.apply(sub, position{node: at.items[i], path: child(at.path, strconv.Itoa(i))}))
}

func (f finder) applyUnevaluated(v *verdict, s *jsonschema.Schema, at position) {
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
func (f finder) applyNot(v *verdict, s *jsonschema.Schema, at position) {
	if s.Not == nil {
		return
	}
	ruledOut := []*jsonschema.Schema{s.Not}
	if assertsOnly(s.Not, "AnyOf") && len(s.Not.AnyOf) > 0 {
		ruledOut = s.Not.AnyOf
	}
	f.spend(len(ruledOut))
	for _, not := range ruledOut {
		switch {
		case not.Bool != nil:
			v.never = v.never || *not.Bool
		case len(not.Required) == 1 && at.fields[not.Required[0]] != nil && assertsOnly(not, "Required"):
			f.applyToField(v, s, falseSchema, at, not.Required[0])
		}
	}
}

// assertsOnly reports whether s has no keyword but annotations and the one in
// the named field.
func assertsOnly(s *jsonschema.Schema, field string) bool {
	rest := reflect.New(reflect.TypeFor[jsonschema.Schema]()).Elem()
	rest.Set(reflect.ValueOf(*s))
	for _, name := range []string{field, "DraftVersion", "Location", "Title", "Description", "Comment"} {
		rest.FieldByName(name).SetZero()
	}
	for keyword, value := range rest.Fields() {
		if keyword.IsExported() && !value.IsZero() {
			return false
		}
	}
	return true
}

// allowsType reports whether s allows a map or list. It allows any other value,
// which has no keys to judge.
func allowsType(s *jsonschema.Schema, n *node) bool {
	if s.Types == nil || n.fields == nil && n.items == nil {
		return true
	}
	with := *s.Types
	if n.fields != nil {
		with.Add("object")
	} else {
		with.Add("array")
	}
	return with == *s.Types
}
