package config

import (
	"maps"
	"slices"
	"strconv"
)

// fit merges d's layers, prunes from the shared ones what the schema forbids, and
// returns what is still wrong. The schema may be nil.
func (d *document) fit(b *budget, s *schema) []string {
	if s == nil {
		d.mergeLayers(b)
		return nil
	}
	c := checker{s, b}

	// What is forbidden in every case goes first, so that it cannot sway a condition.
	doomed := map[key]bool{}
	for _, values := range d.layers {
		if values.from.role == roleShared {
			for _, f := range (finder{checker: c}).find(values) {
				doomed[f.key] = true
			}
		}
	}
	for b.err == nil {
		d.prune(b, doomed)
		d.mergeLayers(b)
		invalid := c.validate(s.root, d.merged)
		if invalid == nil {
			break
		}
		found := finder{checker: c, whole: true}.find(d.merged)
		clear(doomed)
		for _, f := range found {
			if !b.spend(len(f.in.parts) / bytesPerStep) {
				return nil
			}
			for _, in := range f.setters() {
				if in.from.role == roleShared {
					doomed[key{in, f.name}] = true
				}
			}
		}
		if len(doomed) == 0 {
			return c.explain(d.merged, invalid, found)
		}
	}
	return nil
}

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

// prune takes keys out of the shared layers. A layer that this empties counts as
// none, so that not even its strategy has an effect.
func (d *document) prune(b *budget, keys map[key]bool) {
	if len(keys) == 0 {
		return
	}
	if d.pruned == nil {
		d.pruned = map[*layer][]string{}
	}
	for i, values := range d.layers {
		if l := values.from; l.role == roleShared {
			p := pruner{budget: b, keys: keys}
			rest, emptied := p.prune(values, "")
			if d.layers[i] = rest; emptied {
				d.layers[i] = nil
			}
			d.pruned[l] = append(d.pruned[l], p.paths...)
		}
	}
	d.layers = slices.DeleteFunc(d.layers, func(values *node) bool { return values == nil })
}

// without returns a merged value less some keys.
func without(b *budget, n *node, found map[string]forbidden) *node {
	if len(found) == 0 {
		return n
	}
	p := pruner{budget: b, keys: map[key]bool{}, merged: true}
	for _, f := range found {
		p.keys[f.key] = true
	}
	rest, _ := p.prune(n, "")
	return rest
}

// pruner copies a value without some of its keys.
type pruner struct {
	*budget
	keys map[key]bool
	// merged keeps the maps and lists that pruning empties, and their sources.
	merged bool
	paths  []string // of the keys that it took out
}

// prune returns what is left of n, and whether n held nothing but pruned keys.
// Items keep their places: a list goes only if all of them are emptied.
func (p *pruner) prune(n *node, path string) (rest *node, emptied bool) {
	size := len(n.fields) + len(n.items)
	if size == 0 || !p.spend(size+len(path)/bytesPerStep) {
		return n, false
	}
	before, gone := len(p.paths), 0
	fields, items := maps.Clone(n.fields), slices.Clone(n.items)
	for name, field := range n.fields {
		if emptied = p.keys[key{n, name}]; emptied {
			p.paths = append(p.paths, child(path, name))
		} else if field.count > 0 {
			fields[name], emptied = p.prune(field, child(path, name))
		}
		if emptied {
			delete(fields, name)
			gone++
		}
	}
	for i, item := range n.items {
		if items[i], emptied = p.prune(item, child(path, strconv.Itoa(i))); emptied {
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
	if p.merged {
		rest.parts = n.sources()
		return rest, false
	}
	return rest, gone == size
}
