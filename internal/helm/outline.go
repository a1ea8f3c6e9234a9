package helm

import (
	"slices"
	"strings"
)

// Outline returns a small copy of c that enables the same subcharts whatever it is
// given. It has no schemas, and only those defaults that a condition or tag may read.
func (c *Chart) Outline() *Chart {
	return c.outline(c.switchKeys())
}

// keySet holds the keys that lie on the path to any condition or tag.
type keySet map[string]bool

func (c *Chart) switchKeys() keySet {
	keys := keySet{GlobalKey: true, tagsKey: true}
	keys.addChart(c)
	return keys
}

func (keys keySet) addChart(c *Chart) {
	keys.addPath(c.Name)
	for _, d := range c.Dependencies {
		keys.addPath(d.Alias)
		for _, condition := range d.conditions() {
			keys.addPath(condition)
		}
		for _, tag := range d.Tags {
			keys[tag] = true
		}
	}
	for _, sub := range c.Subcharts {
		keys.addChart(sub)
	}
}

func (keys keySet) addPath(path string) {
	keys[path] = true
	for key := range strings.SplitSeq(path, ".") {
		keys[key] = true
	}
}

func (c *Chart) outline(keys keySet) *Chart {
	out := &Chart{Name: c.Name, Version: c.Version, Defaults: keys.keep(c.Defaults), CRDs: c.CRDs, Dependencies: slices.Clone(c.Dependencies), whole: c}
	for _, sub := range c.Subcharts {
		out.Subcharts = append(out.Subcharts, sub.outline(keys))
	}
	for i, d := range out.Dependencies {
		out.Dependencies[i].charts = slices.DeleteFunc(slices.Clone(out.Subcharts), func(sub *Chart) bool { return !d.matches(sub) })
	}
	return out
}

// keep copies the values under these keys. Of one that is not a map, a boolean or
// null, all that matters is that it is there.
func (keys keySet) keep(values Values) Values {
	kept := Values{}
	for key, value := range values {
		if !keys[key] {
			continue
		}
		switch value := value.(type) {
		case Values:
			kept[key] = keys.keep(value)
		case bool, nil:
			kept[key] = value
		default:
			kept[key] = ""
		}
	}
	return kept
}

func (keys keySet) hasAll(path []string) bool {
	return !slices.ContainsFunc(path, func(key string) bool { return !keys[key] })
}

// Switches reports whether Enable reads a key of the overrides, at any depth.
func (u *Umbrella) Switches(key string) bool { return u.keys[key] }
