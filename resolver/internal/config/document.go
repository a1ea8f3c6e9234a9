package config

import (
	"slices"
	"strconv"
	"strings"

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
	if d.defaults != noDefaults || len(layers) == 0 {
		layers = slices.Concat([]*node{d.defaults}, layers)
	}
	d.merged = merge(b, "", layers)
}

func (d *document) proto(brief, borrow bool) *tenonv1.ConfigDocument {
	out := &tenonv1.ConfigDocument{Kind: d.kind, Overrides: overrides(d.merged, d.defaults).proto(borrow).GetStructValue()}
	if brief {
		return out
	}
	out.Values = d.merged.proto(borrow).GetStructValue()
	if l := d.merged.from; borrow && l.role != roleDefaults && d.merged == l.values {
		out.Origins = l.origins()
	} else {
		out.Origins = origins(d.merged)
	}
	return out
}

func origins(values *node) map[string]string {
	all := make(map[string]string, values.count)
	addOrigins(all, make([]byte, 0, 256), values)
	return all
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
func overrides(merged, defaults *node) *node {
	if len(defaults.fields) == 0 {
		return merged
	}
	fields := map[string]*node{}
	for name, field := range merged.fields {
		switch below := defaults.fields[name]; {
		case field.from.role == roleDefaults:
		case field.fields != nil && below != nil && below.fields != nil:
			fields[name] = overrides(field, below)
		default:
			fields[name] = field
		}
	}
	for name := range defaults.fields {
		if merged.fields[name] == nil {
			fields[name] = newScalar(nil, merged.from)
		}
	}
	return newMap(fields, merged.from)
}
