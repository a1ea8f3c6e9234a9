package config

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"
)

// node is a JSON value that knows which layers it came from. It is immutable, so
// layers, defaults and merged documents share subtrees.
type node struct {
	scalar any              // a string, float64 or bool, if it is one
	fields map[string]*node // not nil for a map
	items  []*node          // not nil for a list
	from   *layer           // the last layer that set it
	parts  []*node          // the layers' own values that it was made of, if any
	given  *structpb.Value  // the request's own value, if it is just that
	memo   *memo            // for a map or list of defaults
	// settled means that merging it with nothing would leave it as it is.
	settled bool
	count   int32 // of the values within it, at any depth
}

func newMap(fields map[string]*node, from *layer) *node {
	n := &node{fields: fields, from: from, settled: true}
	for _, field := range fields {
		n.settled, n.count = n.settled && field.settled, n.count+1+field.count
	}
	return n
}

func newList(items []*node, from *layer) *node {
	n := &node{items: items, from: from, settled: len(from.listKeys) == 0}
	for _, item := range items {
		n.settled, n.count = n.settled && item.settled, n.count+1+item.count
	}
	return n
}

func newScalar(value any, from *layer) *node {
	return &node{scalar: value, from: from, settled: value != nil}
}

func (n *node) isShared() bool { return n.from.role == roleShared }
func (n *node) isNull() bool   { return n.scalar == nil && n.fields == nil && n.items == nil }

// plain returns n as encoding/json would decode it. The caller must not change the result.
func (n *node) plain() any {
	switch {
	case n.memo != nil:
		return n.memo.plain
	case n.fields != nil:
		return n.plainMap()
	case n.items != nil:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.plain()
		}
		return items
	}
	return n.scalar
}

func (n *node) plainMap() map[string]any {
	fields := make(map[string]any, len(n.fields))
	for name, field := range n.fields {
		fields[name] = field.plain()
	}
	return fields
}

// proto returns a copy of n, which has parts of the request itself only if it may borrow them.
func (n *node) proto(borrow bool) *structpb.Value {
	switch {
	case borrow && n.given != nil:
		return n.given
	case n.fields != nil:
		fields := make(map[string]*structpb.Value, len(n.fields))
		for name, field := range n.fields {
			fields[name] = field.proto(borrow)
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	case n.items != nil:
		items := make([]*structpb.Value, len(n.items))
		for i, item := range n.items {
			items[i] = item.proto(borrow)
		}
		return structpb.NewListValue(&structpb.ListValue{Values: items})
	}
	scalar, _ := structpb.NewValue(n.scalar) // it was read from one
	return scalar
}

// sources returns the layers' own values behind n, lowest first.
func (n *node) sources() []*node {
	if n.parts == nil {
		return []*node{n}
	}
	return n.parts
}

// field returns the value of a key in n, or nil. N may be nil.
func (n *node) field(name string) *node {
	if n == nil {
		return nil
	}
	return n.fields[name]
}

// at is find for a pointer.
func (n *node) at(path jsontext.Pointer) *node { return n.find(slices.Collect(path.Tokens())) }

// find returns the value at a path in n, or else the null that deleted it, or else nil.
func (n *node) find(path []string) *node {
	for _, step := range path {
		if i, err := strconv.Atoi(step); n.items != nil && err == nil && uint(i) < uint(len(n.items)) {
			n = n.items[i]
		} else if field := n.fields[step]; field != nil {
			n = field
		} else if n = (key{n, step}).last(); n == nil {
			break
		}
	}
	return n
}

// key is one entry of one map.
type key struct {
	in   *node
	name string
}

// key returns the entry at a path whose parent exists in n.
func (n *node) key(path jsontext.Pointer) key { return key{n.at(path.Parent()), path.LastToken()} }

// setters returns the maps, in the layers' own values, that give k its value.
func (k key) setters() []*node {
	var setters []*node
	for _, in := range k.in.sources() {
		switch field := in.fields[k.name]; {
		case field == nil:
		case field.isNull():
			setters = nil
		default:
			setters = append(setters, in)
		}
	}
	return setters
}

// last returns what the last layer that has k gives to it, or nil.
func (k key) last() *node {
	for _, in := range slices.Backward(k.in.sources()) {
		if field := in.fields[k.name]; field != nil {
			return field
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
