package helm

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Part is one use of a chart in a release: the top chart, or a subchart under
// one alias. Once its imports are done, it never changes.
type Part struct {
	outline      *Chart
	name         string // the key of its section in its parent's values
	parts        []*Part
	dependencies []Dependency // once aliases apply, each Name is that of a section

	// defaults start as the outline's. importValues makes them whole.
	defaults Values
}

func newPart(outline *Chart) *Part {
	p := &Part{outline: outline, name: outline.Name, dependencies: outline.Dependencies, defaults: outline.Defaults}
	for _, sub := range outline.Subcharts {
		p.parts = append(p.parts, newPart(sub))
	}
	return p
}

// Chart returns the chart that p is a use of.
func (p *Part) Chart() *Chart { return p.outline.whole }

// All yields p and the parts below it, each with the path to its section.
func (p *Part) All() iter.Seq2[[]string, *Part] {
	return func(yield func([]string, *Part) bool) { p.walk(nil, yield) }
}

func (p *Part) walk(path []string, yield func([]string, *Part) bool) bool {
	return yield(path, p) && !slices.ContainsFunc(p.parts, func(sub *Part) bool {
		return !sub.walk(append(slices.Clip(path), sub.name), yield)
	})
}

// part returns the part whose section has a name, or nil.
func (p *Part) part(name string) *Part {
	if i := slices.IndexFunc(p.parts, func(sub *Part) bool { return sub.name == name }); i >= 0 {
		return p.parts[i]
	}
	return nil
}

func (p *Part) sameParts(other *Part) bool {
	sameName := func(a, b Dependency) bool { return a.Name == b.Name }
	return p.name == other.name && slices.EqualFunc(p.dependencies, other.dependencies, sameName) && slices.EqualFunc(p.parts, other.parts, (*Part).sameParts)
}

// applyAliases gives p one part for each dependency, after those that none declares.
func (p *Part) applyAliases() {
	declared := p.dependencies
	p.parts = slices.DeleteFunc(p.parts, func(sub *Part) bool {
		return slices.ContainsFunc(declared, func(d Dependency) bool { return slices.Contains(d.charts, sub.outline) })
	})
	p.dependencies = nil
	for _, d := range declared {
		d.Name = cmp.Or(d.Alias, d.Name)
		if p.dependencies = append(p.dependencies, d); len(d.charts) > 0 {
			sub := newPart(d.charts[0])
			sub.name, p.parts = d.Name, append(p.parts, sub)
		}
	}
}

func (p *Part) applyAllAliases() {
	if p.dependencies != nil {
		p.applyAliases()
		for _, sub := range p.parts {
			sub.applyAllAliases()
		}
	}
}

// enable takes out of p, and of the parts below it, what conditions and tags
// disable. At every level Helm lays p's defaults under the top chart's values, not
// under p's section, so the tags that count are those at the top.
func (r *run) enable(p *Part, given Values, prefix string) {
	if p.dependencies == nil {
		return
	}
	p.applyAliases()
	values := r.clone(given, 0)
	r.coalesce(p, values, nil, false)
	var enabled []Dependency
	for _, d := range p.dependencies {
		if r.spend(len(d.Condition)+len(d.Tags)) && d.enabled(values, prefix) {
			enabled = append(enabled, d)
		} else {
			p.parts = slices.DeleteFunc(p.parts, func(sub *Part) bool { return sub.name == d.Name })
		}
	}
	p.dependencies = enabled
	for _, sub := range p.parts {
		r.enable(sub, values, prefix+sub.name+".")
	}
}

func (d Dependency) conditions() []string {
	return strings.FieldsFunc(strings.TrimSpace(d.Condition), func(r rune) bool { return r == ',' })
}

// enabled goes by the first condition that is a boolean. Failing that, a subchart
// is off if one of its tags is false and none is true.
func (d Dependency) enabled(values Values, prefix string) bool {
	for _, condition := range d.conditions() {
		if on, ok := valueAt(values, strings.Split(prefix+condition, ".")).(bool); ok {
			return on
		}
	}
	tags, _ := values[tagsKey].(Values)
	some := func(on bool) bool {
		return slices.ContainsFunc(d.Tags, func(tag string) bool { return tags[tag] == on })
	}
	return some(true) || !some(false)
}
