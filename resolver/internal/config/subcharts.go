package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/helm"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// view is a package's values as its schemas get them. With subcharts, that is more
// than the layers and the defaults make.
type view struct {
	merged   *node
	top      *helm.Part // nil unless a subchart is enabled
	sections []section
	problems []string // why Helm would not get as far as the schemas
}

// section is the values that one chart's schema judges.
type section struct {
	*compiledSchema
	path   []string
	values func() any
}

// view returns d's values as the schemas get them. It first puts back in d.merged
// the nulls that subcharts need.
func (d *document) view(b *schema.Budget, c *compiled) *view {
	v := &view{merged: d.merged, sections: []section{{compiledSchema: c.schema, values: d.merged.plain}}}
	if c.umbrella == nil {
		return v
	}
	d.keepNulls(b, c.umbrella)
	release, err := c.umbrella.Release(b, overrides(d.merged, d.defaults).plainMap())
	if notMap, ok := errors.AsType[*helm.NotMapError](err); ok {
		v.top = release.Part
		path := schema.Pointer(notMap.Path)
		v.problems = []string{fmt.Sprintf("%s %s, which must be a map: it holds the values of a subchart.", subject(v.at(path).sources(), "set"), text.Pointer(path))}
		return v
	} else if err != nil {
		v.problems = []string{fmt.Sprintf("The subcharts cannot be used: %v.", err)}
		return v
	}
	for path, part := range release.All() {
		if len(path) > 0 && b.Lasts() { // its schema may have to be compiled
			v.merged, v.top, v.sections[0].values = d.merged, release.Part, sectionOf(release, nil)
			v.sections = append(v.sections, section{c.subcharts[part.Chart()](), path, sectionOf(release, path)})
		}
	}
	return v
}

func sectionOf(release helm.Release, path []string) func() any {
	return func() any { return helm.Section(release.Values, path) }
}

// keepNulls undoes what merge does to a null, where a subchart needs it.
func (d *document) keepNulls(b *schema.Budget, u *helm.Umbrella) {
	if paths := appendLostNulls(nil, nil, d.merged, d.defaults); len(paths) > 0 {
		slices.SortFunc(paths, slices.Compare)
		d.merged = withNulls(d.merged, u.NeededNulls(b, overrides(d.merged, d.defaults).plainMap(), paths))
	}
}

// appendLostNulls appends the paths in the map n where a layer has the last word with
// a null, and there is no default for it to delete.
func appendLostNulls(paths [][]string, path []string, n, defaults *node) [][]string {
	seen := map[string]bool{}
	for _, in := range n.sources() {
		if in.settled || in.from.role == roleDefaults {
			continue
		}
		for name := range in.fields {
			if seen[name] {
				continue
			}
			seen[name] = true
			switch field, below := n.fields[name], defaults.field(name); {
			case field == nil && below == nil:
				paths = append(paths, append(slices.Clip(path), name))
			case field != nil && field.fields != nil:
				paths = appendLostNulls(paths, append(slices.Clip(path), name), field, below)
			}
		}
	}
	return paths
}

// withNulls returns the map n with the layers' nulls at some sorted paths.
func withNulls(n *node, paths [][]string) *node {
	if len(paths) == 0 {
		return n
	}
	fields, below := maps.Clone(n.fields), map[string][][]string{}
	for _, path := range paths {
		if name := path[0]; len(path) > 1 {
			below[name] = append(below[name], path[1:])
		} else {
			fields[name] = key{n, name}.last()
		}
	}
	for name, paths := range below {
		fields[name] = withNulls(fields[name], paths)
	}
	return madeOf(newMap(fields, n.from), []*node{n})
}

// chartDefaults stands for whatever Helm brings to the values: the defaults of
// subcharts, and what is imported from them.
var chartDefaults = newMap(map[string]*node{}, &layer{})

// at returns a node whose sources are all that set the value at a path.
func (v *view) at(path jsontext.Pointer) *node {
	if v.top == nil {
		return v.merged.at(path)
	}
	stack := []*node{chartDefaults}
	for _, source := range v.top.Sources(slices.Collect(path.Tokens())) {
		if n := v.merged.find(source); n != nil && n.fields != nil {
			stack = append(stack, n)
		} else if n != nil {
			stack = []*node{n}
		}
	}
	if len(stack) > 1 {
		stack = stack[1:]
	}
	return madeOf(&node{from: stack[len(stack)-1].from}, stack)
}

// key returns the entry at a path whose parent exists.
func (v *view) key(path jsontext.Pointer) key { return key{v.at(path.Parent()), path.LastToken()} }

// name spells a path for a sentence, with the global that it comes from.
func (v *view) name(path jsontext.Pointer) string {
	if v.top != nil {
		for _, source := range slices.Backward(v.top.Sources(slices.Collect(path.Tokens()))[1:]) {
			if v.merged.find(source) != nil {
				return text.Pointer(schema.Pointer(source)) + ", passed on as " + text.Pointer(path)
			}
		}
	}
	return text.Pointer(path)
}
