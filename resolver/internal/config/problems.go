package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	longestQuote = 200 // bytes of a name, path or pattern in a message
	namesShown   = 8   // of layers or allowed values in a message
)

func quote(s string) string { return strconv.Quote(text.Clip(s, longestQuote)) }

// showText returns s as it is, unless it needs quoting to stay one line of text.
func showText(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return quote(s)
	}
	return text.Clip(s, longestQuote)
}

func showPath(path string) string {
	if path == "" {
		return "the top level"
	}
	return showText(path)
}

// explain returns the problems of a document that is invalid, and has the
// forbidden keys found.
func (c checker) explain(doc *node, invalid *jsonschema.ValidationError, found map[string]forbidden) []string {
	var problems []string
	for i, path := range sortedKeys(found) {
		if i == maxProblems {
			break
		}
		f := found[path]
		problem := notAllowed(f.key, path)
		if nearest := c.nearestKey(f); nearest != "" {
			problem += "; the nearest valid key is " + quote(nearest)
		}
		problems = append(problems, problem+".")
	}
	if len(found) > 0 {
		doc = without(c.budget, doc, found)
		invalid = c.validate(c.root, doc)
	}
	var others []string
	for _, leaf := range leaves(invalid) {
		others = append(others, c.describe(doc, leaf)...)
	}
	slices.Sort(others)
	others = slices.Compact(others)

	count := len(found) + len(others)
	problems = append(problems, others...)[:min(count, maxProblems)]
	slices.Sort(problems)
	if count > maxProblems { // "There" sorts after every other problem
		problems = append(problems, fmt.Sprintf("There are %d problems in all.", count))
	}
	return problems
}

// nearestKey returns the valid key that is most like a forbidden one, or "".
func (c checker) nearestKey(f forbidden) string {
	if f.by.Properties[f.name] != nil { // the schema knows it, so it is no slip
		return ""
	}
	valid := map[string]bool{}
	seen := map[*jsonschema.Schema]bool{f.by: true}
	for queue := []*jsonschema.Schema{f.by}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for name, sub := range s.Properties {
			if name != f.name && (sub.Bool == nil || *sub.Bool) {
				valid[name] = true
			}
		}
		for _, sub := range c.inPlace(s) {
			if sub != s.Not && !seen[sub] {
				seen[sub] = true
				queue = append(queue, sub)
			}
		}
	}
	return text.NearestWithin(text.Clip(f.name, longestQuote), maps.Keys(valid), longestQuote)
}

// layerNames lists the layers of some values, each once.
func layerNames(values []*node) string {
	var names []string
	for _, n := range values {
		if n != noDefaults {
			names = append(names, n.from.String())
		}
	}
	return text.List(slices.Compact(names), "and", namesShown)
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

// describe puts one of the validator's errors in sentences.
func (c checker) describe(doc *node, e *jsonschema.ValidationError) []string {
	if name, ok := misnamed(e); ok {
		return []string{fmt.Sprintf("The schema does not allow a key named %s.", quote(name))}
	}
	n, path := doc.at(e.InstanceLocation), pointer(e.InstanceLocation)
	var sentences []string
	affordable := func() bool { return c.spend(1 + len(n.parts)) }
	missing := func(names []string, why string) {
		for _, name := range names {
			if affordable() {
				sentences = append(sentences, absence(key{n, name}, showPath(child(path, name)), why))
			}
		}
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		missing(k.Missing, "")
	case *kind.Dependency:
		missing(k.Missing, " with "+showPath(child(path, k.Prop)))
	case *kind.DependentRequired:
		missing(k.Missing, " with "+showPath(child(path, k.Prop)))
	case *kind.AdditionalProperties:
		for _, name := range k.Properties {
			if affordable() {
				sentences = append(sentences, notAllowed(key{n, name}, child(path, name))+".")
			}
		}
	default:
		if !affordable() {
			return nil
		}
		if path == "" {
			return []string{fmt.Sprintf("The values from %s %s.", cmp.Or(layerNames(n.sources()), "no layer"), demand(e))}
		}
		sentences = append(sentences, fmt.Sprintf("%s %s, which %s.", subject(n.sources(), "set"), showPath(path), demand(e)))
	}
	return sentences
}

func notAllowed(k key, path string) string {
	return fmt.Sprintf("%s %s, which the schema does not allow", subject(k.setters(), "set"), showPath(path))
}

// absence tells of a required key that is missing, at path.
func absence(k key, path, why string) string {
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
