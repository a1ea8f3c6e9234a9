package schema

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// baseline is a subschema's verdict on part of a usual document. It spares the
// validator what another document has in common with that one.
type baseline struct {
	schema *jsonschema.Schema // what is left to the validator
	value  any
	size   int // the values within that
	valid  bool
	// The subschemas that were taken out of schema.
	ref    *baseline
	fields map[string]*baseline
}

// Expect makes Check quick for documents that differ little from usual, which must
// never change. It comes before s is shared, and alters no verdict.
func (s *Schema) Expect(usual any) {
	if len(s.dynamic) > 0 { // a subschema then depends on the way to it
		return
	}
	c := checker{s, NewBudget(context.Background())}
	if base := c.newBaseline(s.root, usual); c.err == nil {
		s.baseline = base
	}
}

func (c checker) newBaseline(s *jsonschema.Schema, value any) *baseline {
	base := &baseline{schema: s, value: value}
	if c.err != nil {
		return base
	}
	base.size = countWithin(value)
	if fields, _ := members(value); len(fields) > 0 && s.UnevaluatedProperties == nil && c.Spend(len(s.Properties)+base.size) && !c.appliesItself(s) {
		rest := *s
		rest.Properties, base.schema, base.fields = maps.Clone(s.Properties), &rest, map[string]*baseline{}
		if s.Ref != nil {
			rest.Ref, base.ref = trueSchema, c.newBaseline(s.Ref, value)
		}
		for name, field := range fields {
			if sub := s.Properties[name]; sub != nil {
				rest.Properties[name], base.fields[name] = trueSchema, c.newBaseline(sub, field)
			}
		}
	}
	base.valid = c.accepts(base.schema, value) && (base.ref == nil || base.ref.valid)
	for _, below := range base.fields {
		base.valid = base.valid && below.valid
	}
	return base
}

// appliesItself reports whether s can come back to itself on one value. It is also
// true once the budget has run out.
func (c checker) appliesItself(s *jsonschema.Schema) bool {
	seen := map[*jsonschema.Schema]bool{}
	for queue := c.inPlace(s); len(queue) > 0 && !seen[s] && c.Spend(1); queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, c.inPlace(queue[0])...)
		}
	}
	return seen[s] || c.err != nil
}

// baselineAccepts is accepts, for the subschema that base was made from. It goes on
// past a fault, so that what it spends does not depend on the order of maps.
func (c checker) baselineAccepts(base *baseline, value any) bool {
	if !c.Spend(base.size/BytesPerStep) || same(base.value, value) {
		return base.valid
	}
	valid := c.accepts(base.schema, value)
	if base.ref != nil {
		valid = c.baselineAccepts(base.ref, value) && valid
	}
	fields, _ := members(value)
	for name, field := range fields {
		if below := base.fields[name]; below != nil {
			valid = c.baselineAccepts(below, field) && valid
		}
	}
	return valid
}

func same(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && (reflect.ValueOf(a).UnsafePointer() == reflect.ValueOf(b).UnsafePointer() || maps.EqualFunc(a, b, same))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, same)
	}
	return a == b
}
