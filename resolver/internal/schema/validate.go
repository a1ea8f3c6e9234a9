package schema

import (
	"errors"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// checker applies a schema to values, within a budget.
type checker struct {
	*Schema
	*Budget
}

// validate returns what s finds wrong with n, or nil.
func (c checker) validate(s *jsonschema.Schema, value any) (invalid *jsonschema.ValidationError) {
	// The validator cannot be stopped, so it runs only if the budget covers its worst case.
	if c.charge(s, value, nil); c.err != nil {
		return nil
	}
	defer func() {
		if recover() != nil {
			invalid = &jsonschema.ValidationError{ErrorKind: &kind.InvalidJsonValue{}}
		}
	}()
	errors.As(s.Validate(value), &invalid)
	return invalid
}

func (c checker) accepts(s *jsonschema.Schema, value any) bool {
	return c.validate(s, value) == nil
}

// charge spends the most steps that validating value against s could take. Open holds
// the schemas that are being applied to it already: the validator stops at those.
func (c checker) charge(s *jsonschema.Schema, value any, open []*jsonschema.Schema) {
	if s == nil || c.err != nil || !c.Spend(steps(s, value, open)) || s.Bool != nil {
		return
	}
	if slices.Contains(open, s) {
		c.Spend(len(open)) // its error spells out the cycle
		return
	}
	if subs := c.inPlace(s); len(subs) > 0 {
		open = append(open, s)
		for _, sub := range subs {
			c.charge(sub, value, open)
		}
	}
	fields, items := members(value)
	var buffer [4]*jsonschema.Schema
	for name, field := range fields {
		for _, sub := range c.appendFieldSchemas(buffer[:0], s, name) {
			c.charge(sub, field, nil)
		}
		if s.Properties[name] == nil {
			c.charge(s.UnevaluatedProperties, field, nil)
		}
		if s.PropertyNames != nil {
			c.charge(s.PropertyNames, name, nil)
		}
		if c.err != nil {
			return
		}
	}
	for i, item := range items {
		if sub := itemSchema(s, i); sub != nil {
			c.charge(sub, item, nil)
		} else {
			c.charge(s.UnevaluatedItems, item, nil)
		}
		c.charge(s.Contains, item, nil)
	}
}

// steps is the work of the keywords of s that have no subschemas.
func steps(s *jsonschema.Schema, value any, open []*jsonschema.Schema) int {
	fields, items := members(value)
	small := len(open) + len(fields) + len(items) + len(s.Required) + len(s.Dependencies) + len(s.DependentRequired)
	text, _ := value.(string)
	if s.Format != nil || s.MinLength != nil || s.MaxLength != nil {
		small += len(text)
	}
	if s.Pattern != nil {
		small += BytesPerStep * matchSteps(s.Pattern, text)
	}
	if s.Enum != nil {
		small += len(s.Enum.Values)
	}
	if s.UniqueItems || s.Const != nil || s.Enum != nil {
		small += BytesPerStep * countWithin(value)
	}
	return 1 + small/BytesPerStep
}

// members returns a value as a map and as a list. At most one is not nil.
func members(value any) (fields map[string]any, items []any) {
	fields, _ = value.(map[string]any)
	items, _ = value.([]any)
	return fields, items
}

// countWithin counts the values within one, at any depth.
func countWithin(value any) (count int) {
	fields, items := members(value)
	for _, field := range fields {
		count += 1 + countWithin(field)
	}
	for _, item := range items {
		count += 1 + countWithin(item)
	}
	return count
}
