package config

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/helm"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// mergeAndCheck merges d's layers, prunes from the shared ones what the schemas
// forbid, and returns what is still wrong, with the sections that were judged.
func (d *document) mergeAndCheck(b *schema.Budget, c *compiled) (problems []string, judged []section) {
	// What is forbidden in every case goes first, so that it cannot sway a condition.
	toPrune, begun := map[key]bool{}, map[jsontext.Pointer]bool{"": true}
	d.findAlwaysForbidden(b, section{compiledSchema: c.schema}, toPrune)
	for b.Err() == nil {
		d.prune(b, toPrune)
		clear(toPrune)
		d.mergeLayers(b)
		v := d.view(b, c)
		if v.problems != nil {
			return v.problems, v.sections
		}
		for _, s := range v.sections {
			if path := schema.Pointer(s.path); !begun[path] {
				begun[path] = true
				d.findAlwaysForbidden(b, s, toPrune)
			}
		}
		if len(toPrune) > 0 {
			continue
		}
		if refusals := v.check(b, toPrune); len(toPrune) == 0 {
			return v.describe(b, refusals), v.sections
		}
	}
	return nil, nil
}

// findAlwaysForbidden adds to keys those of the shared layers that a section's schema
// forbids in every case: in the section, and among the globals of each chart above it.
func (d *document) findAlwaysForbidden(b *schema.Budget, s section, keys map[key]bool) {
	for _, values := range d.layers {
		if s.Schema == nil || !values.isShared() {
			continue
		}
		for _, name := range s.path {
			if globals := values.field(helm.GlobalKey); globals != nil {
				for _, path := range s.AlwaysForbidden(b, helm.Values{helm.GlobalKey: globals.plain()}) {
					if path.Parent() != "" { // Helm gives a subchart the key global in any case
						keys[values.key(path)] = true
					}
				}
			}
			values = values.field(name)
		}
		if values != nil {
			for _, path := range s.AlwaysForbidden(b, values.plain()) {
				keys[values.key(path)] = true
			}
		}
	}
}

// refusal is what one section's schema finds wrong. Its paths start at prefix.
type refusal struct {
	*schema.Invalid
	prefix jsontext.Pointer
}

// check applies the schemas, and adds to keys those of the shared layers that they forbid.
func (v *view) check(b *schema.Budget, keys map[key]bool) (refusals []refusal) {
	for _, s := range v.sections {
		if s.Schema == nil {
			continue
		}
		prefix := schema.Pointer(s.path)
		setters := func(path jsontext.Pointer) []*node {
			if k := v.key(prefix + path); b.Spend(len(k.in.parts) / schema.BytesPerStep) {
				return k.setters()
			}
			return nil
		}
		invalid := s.Check(b, s.values(), func(path jsontext.Pointer) bool {
			all := setters(path)
			return len(all) > 0 && !slices.ContainsFunc(all, func(in *node) bool { return !in.isShared() })
		})
		if invalid == nil {
			continue
		}
		refusals = append(refusals, refusal{invalid, prefix})
		for _, path := range invalid.Forbidden() {
			for _, in := range setters(path) {
				if in.isShared() {
					keys[key{in, path.LastToken()}] = true
				}
			}
		}
	}
	return refusals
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
