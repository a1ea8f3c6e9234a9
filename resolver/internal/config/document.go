package config

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// document is the layers of one kind, and their merge.
type document struct {
	kind     string
	defaults *node
	layers   []*node // each layer's values, lowest first, less what was pruned
	pruned   map[*layer][]string
	merged   *node
}

// mergeLayers sets d.merged.
func (d *document) mergeLayers(b *schema.Budget) {
	layers := d.layers
	for i, values := range d.layers {
		if values.from.replaces {
			layers = d.layers[i:]
		}
	}
	d.merged = merge(b, "", slices.Concat([]*node{d.defaults}, layers))
}

func (d *document) proto() *tenonv1.ConfigDocument {
	origins := make(map[string]string, d.merged.count)
	addOrigins(origins, make([]byte, 0, 256), d.merged)
	return &tenonv1.ConfigDocument{
		Kind:      d.kind,
		Values:    toProto(d.merged.plain),
		Overrides: toProto(overrides(d.merged, d.defaults)),
		Origins:   origins,
	}
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// addOrigins records the layer of each scalar, empty map and empty list in n.
func addOrigins(origins map[string]string, path []byte, n *node) {
	if n.count == 0 && len(path) > 0 {
		origins[string(path)] = n.from.name
	}
	path = append(path, '/')
	for name, field := range n.fields {
		addOrigins(origins, append(path, pointerEscaper.Replace(name)...), field)
	}
	for i, item := range n.items {
		addOrigins(origins, strconv.AppendInt(path, int64(i), 10), item)
	}
}

// overrides returns what Helm must lay over the map defaults to get the map merged.
func overrides(merged, defaults *node) map[string]any {
	fields := map[string]any{}
	for name, field := range merged.fields {
		switch below := defaults.fields[name]; {
		case field.from.role == roleDefaults:
		case field.fields != nil && below != nil && below.fields != nil:
			fields[name] = overrides(field, below)
		default:
			fields[name] = field.plain
		}
	}
	for name := range defaults.fields {
		if merged.fields[name] == nil {
			fields[name] = nil
		}
	}
	return fields
}

// toProto returns a copy of values that shares nothing mutable with them.
func toProto(values any) *structpb.Struct {
	copied, _ := structpb.NewValue(values) // they were read from one
	return copied.GetStructValue()
}
