package config

import (
	"errors"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// checker applies a schema to values, within a budget.
type checker struct {
	*schema
	*budget
}

// validate returns what s finds wrong with n, or nil.
func (c checker) validate(s *jsonschema.Schema, n *node) (invalid *jsonschema.ValidationError) {
	// The validator cannot be stopped, so it runs only once its work is paid for.
	if c.pay(s, n, nil); c.err != nil {
		return nil
	}
	defer func() {
		if recover() != nil {
			invalid = &jsonschema.ValidationError{ErrorKind: &kind.InvalidJsonValue{}}
		}
	}()
	errors.As(s.Validate(n.plain), &invalid)
	return invalid
}

func (c checker) accepts(s *jsonschema.Schema, n *node) bool {
	return c.validate(s, n) == nil
}

// pay spends the most steps that validating n against s could take. Open holds
// the schemas that are being applied to n already: the validator stops at those.
func (c checker) pay(s *jsonschema.Schema, n *node, open []*jsonschema.Schema) {
	if s == nil || !c.spend(steps(s, n, open)) || s.Bool != nil {
		return
	}
	if slices.Contains(open, s) {
		c.spend(len(open)) // its error spells out the cycle
		return
	}
	if subs := c.inPlace(s); len(subs) > 0 {
		open = append(open, s)
		for _, sub := range subs {
			c.pay(sub, n, open)
		}
	}
	var buffer [4]*jsonschema.Schema
	for name, field := range n.fields {
		for _, sub := range c.appendFieldSchemas(buffer[:0], s, name) {
			c.pay(sub, field, nil)
		}
		if s.Properties[name] == nil {
			c.pay(s.UnevaluatedProperties, field, nil)
		}
		if s.PropertyNames != nil {
			c.pay(s.PropertyNames, newScalar(name, n.from), nil)
		}
		if c.err != nil {
			return
		}
	}
	for i, item := range n.items {
		if sub := itemSchema(s, i); sub != nil {
			c.pay(sub, item, nil)
		} else {
			c.pay(s.UnevaluatedItems, item, nil)
		}
		c.pay(s.Contains, item, nil)
	}
}

// bytesPerStep is how much text one step reads, or how many things it compares.
const bytesPerStep = 16

// steps is the work of the keywords of s that have no subschemas.
func steps(s *jsonschema.Schema, n *node, open []*jsonschema.Schema) int {
	small := len(open) + len(n.fields) + len(n.items) + len(s.Required) + len(s.Dependencies) + len(s.DependentRequired)
	text, _ := n.plain.(string)
	if s.Format != nil || s.MinLength != nil || s.MaxLength != nil {
		small += len(text)
	}
	if s.Pattern != nil {
		small += bytesPerStep * matchSteps(s.Pattern, text)
	}
	if s.Enum != nil {
		small += len(s.Enum.Values)
	}
	if s.UniqueItems || s.Const != nil || s.Enum != nil {
		small += bytesPerStep * n.count
	}
	return 1 + small/bytesPerStep
}
