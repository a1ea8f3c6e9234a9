package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/helm"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// describe returns the problems that the schemas find, as sorted sentences that
// name the layers at fault.
func (v *view) describe(b *schema.Budget, refusals []refusal) []string {
	var problems, others []string
	forbidden := map[jsontext.Pointer]bool{}
	for _, r := range refusals {
		for _, path := range r.Forbidden() {
			if forbidden[r.prefix+path] = true; len(problems) == min(len(forbidden), maxProblems) {
				continue
			}
			problem := v.notAllowed(r.prefix + path)
			if nearest := r.NearestKey(path); nearest != "" {
				problem += "; the nearest valid key is " + text.Quote(nearest)
			}
			problems = append(problems, problem+".")
		}
		for _, fault := range r.Faults(r.prefix) {
			others = append(others, v.describeFault(b, fault))
			if b.Err() != nil {
				return nil
			}
		}
	}
	slices.Sort(others)
	others = slices.Compact(others)

	count := len(forbidden) + len(others)
	problems = append(problems, others...)[:min(count, maxProblems)]
	slices.Sort(problems)
	if count > maxProblems { // "There" sorts after every other problem
		problems = append(problems, fmt.Sprintf("There are %d problems in all.", count))
	}
	return problems
}

func (v *view) describeFault(b *schema.Budget, f schema.Fault) string {
	switch f.Kind {
	case schema.WrongName:
		if f.Path != "" {
			return fmt.Sprintf("The schema does not allow a key named %s within %s.", text.Quote(f.Name), text.Pointer(f.Path))
		}
		return fmt.Sprintf("The schema does not allow a key named %s.", text.Quote(f.Name))
	case schema.MissingKey:
		k := v.key(f.Path)
		b.Spend(1 + len(k.in.parts))
		return missing(k, f)
	case schema.ExtraKey:
		b.Spend(1 + len(v.key(f.Path).in.parts))
		return v.notAllowed(f.Path) + "."
	}
	n := v.at(f.Path)
	if b.Spend(1 + len(n.parts)); f.Path == "" {
		return fmt.Sprintf("The values from %s %s.", cmp.Or(layerNames(n.sources()), "no layer"), f.Requirement)
	}
	return fmt.Sprintf("%s %s, which %s.", subject(n.sources(), "set"), v.name(f.Path), f.Requirement)
}

func (v *view) notAllowed(path jsontext.Pointer) string {
	setters := v.key(path).setters()
	if len(setters) == 0 { // it is a null, or a subchart brings it
		setters = v.at(path).sources()
	}
	if slices.ContainsFunc(v.sections[1:], func(s section) bool { return schema.Pointer(s.path).AppendToken(helm.GlobalKey) == path }) {
		return fmt.Sprintf("Helm gives every subchart its globals, as %s, which the schema does not allow", text.Pointer(path))
	}
	return fmt.Sprintf("%s %s, which the schema does not allow", subject(setters, "set"), v.name(path))
}

// missing tells of a required key that is not there.
func missing(k key, f schema.Fault) string {
	path, why := text.Pointer(f.Path), ""
	if f.RequiredBy != "" {
		why = " with " + text.Pointer(f.RequiredBy)
	}
	for _, in := range slices.Backward(k.in.sources()) {
		if field := in.fields[k.name]; field != nil && field.isNull() && in.from.role != roleDefaults {
			return fmt.Sprintf("%s %s, which the schema requires%s.", subject([]*node{in}, "delete"), path, why)
		}
	}
	if k.in.from.role != roleDefaults {
		return fmt.Sprintf("The schema requires %s%s, which is missing from %s.", path, why, layerNames(k.in.sources()))
	}
	return fmt.Sprintf("The schema requires %s%s, which no layer sets.", path, why)
}

// layerNames lists the layers of some values, each once.
func layerNames(values []*node) string {
	const layersShown = 8
	var names []string
	for _, n := range values {
		if n != noDefaults {
			names = append(names, n.from.String())
		}
	}
	return text.List(slices.Compact(names), "and", layersShown)
}

// subject starts a sentence with the layers of some values, and a verb that
// agrees with them.
func subject(values []*node, verb string) string {
	if first := values[0].from; first == values[len(values)-1].from && first.role != roleDefaults {
		verb += "s"
	}
	names := layerNames(values)
	return strings.ToUpper(names[:1]) + names[1:] + " " + verb
}
