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
	plain  any              // the value as encoding/json would decode it
	fields map[string]*node // not nil for a map
	items  []*node          // not nil for a list
	from   *layer           // the last layer that set it
	parts  []*node          // the layers' own values that it was made of, if any
	count  int              // of the values within it, at any depth
	// settled means that merging it with nothing would leave it as it is.
	settled bool
}

func newMap(fields map[string]*node, from *layer) *node {
	plain := make(map[string]any, len(fields))
	settled, count := true, 0
	for name, field := range fields {
		plain[name] = field.plain
		settled = settled && field.settled
		count += 1 + field.count
	}
	return &node{plain: plain, fields: fields, from: from, count: count, settled: settled}
}

func newList(items []*node, from *layer) *node {
	plain := make([]any, len(items))
	settled, count := len(from.listKeys) == 0, 0
	for i, item := range items {
		plain[i] = item.plain
		settled = settled && item.settled
		count += 1 + item.count
	}
	return &node{plain: plain, items: items, from: from, count: count, settled: settled}
}

func newScalar(value any, from *layer) *node {
	return &node{plain: value, from: from, settled: value != nil}
}

func (n *node) isShared() bool { return n.from.role == roleShared }
func (n *node) isNull() bool   { return n.plain == nil }

// sources returns the layers' own values behind n, lowest first.
func (n *node) sources() []*node {
	if n.parts == nil {
		return []*node{n}
	}
	return n.parts
}

// at returns the value at a path that exists in n.
func (n *node) at(path jsontext.Pointer) *node {
	for step := range path.Tokens() {
		if n.fields != nil {
			n = n.fields[step]
			continue
		}
		i, _ := strconv.Atoi(step)
		n = n.items[i]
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

// proto returns a copy of n that shares nothing mutable with it.
func (n *node) proto() *structpb.Value {
	value, _ := structpb.NewValue(n.plain) // it was read from one
	return value
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
