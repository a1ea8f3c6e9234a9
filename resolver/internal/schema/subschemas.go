package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// dynamicTargets returns, for each of the dynamic references of s, the schemas
// that it may lead to.
func (c checker) dynamicTargets(s *jsonschema.Schema) [][]*jsonschema.Schema {
	var targets [][]*jsonschema.Schema
	add := func(static *jsonschema.Schema, anchor string, isDynamic bool) {
		if isDynamic && len(c.dynamic[anchor]) > 0 {
			targets = append(targets, c.dynamic[anchor])
		} else {
			targets = append(targets, []*jsonschema.Schema{static})
		}
	}
	if s.RecursiveRef != nil {
		add(s.RecursiveRef, "", s.RecursiveRef.RecursiveAnchor)
	}
	if ref := s.DynamicRef; ref != nil {
		add(ref.Ref, ref.Anchor, ref.Anchor != "" && ref.Anchor == ref.Ref.DynamicAnchor)
	}
	return targets
}

// inPlace returns all the subschemas that s may apply to the value that it is given.
func (c checker) inPlace(s *jsonschema.Schema) []*jsonschema.Schema {
	subs := slices.Concat(s.AllOf, s.AnyOf, s.OneOf)
	for _, sub := range [...]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else} {
		if sub != nil {
			subs = append(subs, sub)
		}
	}
	for _, targets := range c.dynamicTargets(s) {
		subs = append(subs, targets...)
	}
	for _, d := range dependents(s) {
		subs = append(subs, d.schema)
	}
	return subs
}

// dependent is a schema that applies to a map if the map has a certain key.
type dependent struct {
	key    string
	schema *jsonschema.Schema
}

func dependents(s *jsonschema.Schema) []dependent {
	if len(s.Dependencies)+len(s.DependentSchemas) == 0 {
		return nil
	}
	var all []dependent
	for _, key := range sortedKeys(s.Dependencies) {
		if sub, ok := s.Dependencies[key].(*jsonschema.Schema); ok {
			all = append(all, dependent{key, sub})
		}
	}
	for _, key := range sortedKeys(s.DependentSchemas) {
		all = append(all, dependent{key, s.DependentSchemas[key]})
	}
	return all
}

var trueSchema, falseSchema = &jsonschema.Schema{Bool: new(true)}, &jsonschema.Schema{Bool: new(false)}

// asSchema reads a keyword that the validator keeps as a schema, a boolean or nil.
func asSchema(keyword any) *jsonschema.Schema {
	switch keyword {
	case true:
		return trueSchema
	case false:
		return falseSchema
	}
	s, _ := keyword.(*jsonschema.Schema)
	return s
}

// appendFieldSchemas appends what the keywords of s itself apply to a key's value.
func (c checker) appendFieldSchemas(subs []*jsonschema.Schema, s *jsonschema.Schema, name string) []*jsonschema.Schema {
	before := len(subs)
	if sub := s.Properties[name]; sub != nil {
		subs = append(subs, sub)
	}
	for re, sub := range s.PatternProperties {
		if c.Spend(matchSteps(re, name)) && re.MatchString(name) {
			subs = append(subs, sub)
		}
	}
	if sub := asSchema(s.AdditionalProperties); sub != nil && len(subs) == before {
		subs = append(subs, sub)
	}
	return subs
}

// itemSchema returns what the keywords of s itself apply to a list's item, or nil.
func itemSchema(s *jsonschema.Schema, i int) *jsonschema.Schema {
	tuple, rest := s.PrefixItems, s.Items2020
	switch items := s.Items.(type) {
	case *jsonschema.Schema:
		rest = items
	case []*jsonschema.Schema:
		tuple, rest = items, asSchema(s.AdditionalItems)
	}
	if i < len(tuple) {
		return tuple[i]
	}
	return rest
}
