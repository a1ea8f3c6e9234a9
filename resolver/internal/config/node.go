package config

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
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
