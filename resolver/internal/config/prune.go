package config

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// mergeAndCheck merges d's layers, prunes from the shared ones what the schema
// forbids, and returns what is still wrong. The schema may be nil.
func (d *document) mergeAndCheck(b *schema.Budget, s *schema.Schema) []string {
	if s == nil {
		d.mergeLayers(b)
		return nil
	}
	// What is forbidden in every case goes first, so that it cannot sway a condition.
	toPrune := map[key]bool{}
	for _, values := range d.layers {
		if values.isShared() {
			for _, path := range s.AlwaysForbidden(b, values.plain) {
				toPrune[values.key(path)] = true
			}
		}
	}
	onlyShared := func(path jsontext.Pointer) bool {
		k := d.merged.key(path)
		return b.Spend(len(k.in.parts)/schema.BytesPerStep) && !slices.ContainsFunc(k.setters(), func(in *node) bool { return !in.isShared() })
	}
	for b.Err() == nil {
		d.prune(b, toPrune)
		d.mergeLayers(b)
		invalid := s.Check(b, d.merged.plain, onlyShared)
		if invalid == nil {
			break
		}
		clear(toPrune)
		for _, path := range invalid.Forbidden() {
			k := d.merged.key(path)
			if !b.Spend(len(k.in.parts) / schema.BytesPerStep) {
				return nil
			}
			for _, in := range k.setters() {
				if in.isShared() {
					toPrune[key{in, k.name}] = true
				}
			}
		}
		if len(toPrune) == 0 {
			return describe(b, d.merged, invalid)
		}
	}
	return nil
}

// prune takes keys out of the shared layers. A layer that this empties counts as
// none, so that not even its strategy has an effect.
func (d *document) prune(b *schema.Budget, keys map[key]bool) {
	if len(keys) == 0 {
		return
	}
	if d.pruned == nil {
		d.pruned = map[*layer][]string{}
	}
	for i, values := range d.layers {
		if l := values.from; values.isShared() {
			p := pruner{Budget: b, keys: keys}
			rest, emptied := p.prune(values, "")
			if d.layers[i] = rest; emptied {
				d.layers[i] = nil
			}
			d.pruned[l] = append(d.pruned[l], p.paths...)
		}
	}
	d.layers = slices.DeleteFunc(d.layers, func(values *node) bool { return values == nil })
}

// pruner copies a value without some of its keys.
type pruner struct {
	*schema.Budget
	keys  map[key]bool
	paths []string // of the keys that it took out
}

// prune returns what is left of n, and whether n held nothing but pruned keys.
// Items keep their places: a list goes only if all of them are emptied.
func (p *pruner) prune(n *node, path jsontext.Pointer) (rest *node, emptied bool) {
	size := len(n.fields) + len(n.items)
	if size == 0 || !p.Spend(size+len(path)/schema.BytesPerStep) {
		return n, false
	}
	before, gone := len(p.paths), 0
	fields, items := maps.Clone(n.fields), slices.Clone(n.items)
	for name, field := range n.fields {
		if emptied = p.keys[key{n, name}]; emptied {
			p.paths = append(p.paths, string(path.AppendToken(name)))
		} else if field.count > 0 {
			fields[name], emptied = p.prune(field, path.AppendToken(name))
		}
		if emptied {
			delete(fields, name)
			gone++
		}
	}
	for i, item := range n.items {
		if items[i], emptied = p.prune(item, path.AppendToken(strconv.Itoa(i))); emptied {
			gone++
		}
	}
	switch {
	case len(p.paths) == before:
		return n, false
	case n.fields != nil:
		rest = newMap(fields, n.from)
	default:
		rest = newList(items, n.from)
	}
	return rest, gone == size
}
