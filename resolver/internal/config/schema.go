package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schema is a compiled JSON Schema. It is safe for concurrent use.
type schema struct {
	root       *jsonschema.Schema
	dynamic    map[string][]*jsonschema.Schema // as linker.dynamic
	unresolved []string                        // each completes "The schema ..."
}

// errValidator is what a panic in the validator becomes. The panic's own text
// might quote a value.
var errValidator = errors.New("the validator failed on it")

// compileSchema compiles a bundle's schema. Its references resolve through
// catalog, and nowhere else.
func compileSchema(raw json.RawMessage, catalog func(id string) json.RawMessage) (s *schema, err error) {
	l := &linker{catalog: catalog}
	if err := l.link(raw); err != nil {
		return nil, err
	}
	defer func() {
		if recover() != nil {
			s, err = nil, errValidator
		}
	}()

	c := newCompiler()
	// It evaluates every key and item, so that unevaluatedProperties beside it allows them.
	anything := map[string]any{"additionalProperties": true, "items": true}
	err = c.AddResource(anythingURL, anything)
	for _, source := range l.sources {
		err = errors.Join(err, c.AddResource(source.url, source.root))
	}
	if err != nil {
		return nil, err
	}
	s = &schema{dynamic: map[string][]*jsonschema.Schema{}, unresolved: l.unresolved()}
	if s.root, err = c.Compile(l.sources[0].url); err != nil {
		return nil, l.diagnose()
	}
	for anchor, places := range l.dynamic {
		for _, p := range places {
			target, err := c.Compile(p.url())
			if err != nil {
				return nil, l.diagnose()
			}
			if !slices.Contains(s.dynamic[anchor], target) {
				s.dynamic[anchor] = append(s.dynamic[anchor], target)
			}
		}
	}
	return s, nil
}

// newCompiler returns a compiler that can load nothing but the drafts' own schemas.
func newCompiler() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	c.UseLoader(nil)
	c.UseRegexpEngine(parsePattern)
	c.DefaultDraft(jsonschema.Draft2020)
	return c
}

// diagnose says why a schema does not compile. The compiler's own error would
// not do: among several faults it picks one by map order.
func (l *linker) diagnose() error {
	c := newCompiler()
	c.AssertFormat()
	var places []place
	for _, source := range l.sources {
		places = append(places, source.resources[""].place)
	}
	for _, p := range append(places, l.strays...) {
		dialect := p.resource().dialect
		meta, err := c.Compile(dialect)
		if err != nil {
			return err
		}
		var invalid *jsonschema.ValidationError
		if !errors.As(meta.Validate(p.value), &invalid) {
			continue
		}
		var faults []string
		for _, leaf := range leaves(invalid) {
			at := place{source: p.source, pointer: p.pointer + pointer(leaf.InstanceLocation)}
			if key, ok := misnamed(leaf); ok {
				faults = append(faults, fmt.Sprintf("the key %s in %s is not allowed", quote(key), p))
			} else {
				faults = append(faults, fmt.Sprintf("%s %s", at, demand(leaf)))
			}
		}
		return fmt.Errorf("by the rules of %s, %s", dialect, slices.Min(faults))
	}
	return errors.New("an id or anchor in it is malformed, or is used twice")
}

// dynamicTargets returns, for each of the dynamic references of s, the schemas
// that it may lead to.
func (sch *schema) dynamicTargets(s *jsonschema.Schema) [][]*jsonschema.Schema {
	var targets [][]*jsonschema.Schema
	add := func(static *jsonschema.Schema, anchor string, isDynamic bool) {
		if isDynamic && len(sch.dynamic[anchor]) > 0 {
			targets = append(targets, sch.dynamic[anchor])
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
func (sch *schema) inPlace(s *jsonschema.Schema) []*jsonschema.Schema {
	subs := slices.Concat(s.AllOf, s.AnyOf, s.OneOf)
	for _, sub := range [...]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else} {
		if sub != nil {
			subs = append(subs, sub)
		}
	}
	for _, targets := range sch.dynamicTargets(s) {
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
		if c.spend(matchSteps(re, name)) && re.MatchString(name) {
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
