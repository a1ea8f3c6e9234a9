// Package schema checks values against a JSON Schema, within bounds.
//
// Compile links a schema's references itself, so the validator never loads
// anything. Check finds the keys that the schema forbids, which a caller may
// prune, and says what else is wrong. Values are as encoding/json decodes them
// into an interface. No message quotes one, since it may be a secret.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/tenon-resolver/tenon/internal/text"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	// Unresolved says which references and drafts are unknown, and so ignored. Each
	// completes "The schema ...".
	Unresolved []string

	root     *jsonschema.Schema
	dynamic  map[string][]*jsonschema.Schema // as linker.dynamic
	baseline *baseline                       // or nil
}

// errValidator is what a panic in the validator becomes. The panic's own text
// might quote a value.
var errValidator = errors.New("the validator failed on it")

// Compile compiles a bundle's schema. Its references resolve through
// catalog, and nowhere else.
func Compile(raw json.RawMessage, catalog func(id string) json.RawMessage) (s *Schema, err error) {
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
	s = &Schema{dynamic: map[string][]*jsonschema.Schema{}, Unresolved: l.unresolved()}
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
			at := place{source: p.source, pointer: p.pointer + Pointer(leaf.InstanceLocation)}
			if key, ok := leaf.ErrorKind.(*kind.PropertyNames); ok {
				faults = append(faults, fmt.Sprintf("the key %s in %s is not allowed", text.Quote(key.Property), p))
			} else {
				faults = append(faults, fmt.Sprintf("%s %s", at, requirement(leaf)))
			}
		}
		return fmt.Errorf("by the rules of %s, %s", dialect, slices.Min(faults))
	}
	return errors.New("an id or anchor in it is malformed, or is used twice")
}
