package schema

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/tenon-resolver/tenon/internal/text"
)

// AlwaysForbidden returns, sorted, the outermost keys of a partial document that
// the schema forbids whatever the rest of the document holds.
func (s *Schema) AlwaysForbidden(b *Budget, part any) []jsontext.Pointer {
	return sortedKeys(finder{checker: checker{s, b}}.find(part))
}

// Check returns what is wrong with a whole document, or nil if it is valid.
// Prunable says whether the caller could drop a key. Among the branches of an
// anyOf or oneOf, one that forbids only such keys is taken to be the one meant.
func (s *Schema) Check(b *Budget, document any, prunable func(jsontext.Pointer) bool) *Invalid {
	// The attempt has a budget of its own, so that a fault costs no more for it.
	if quick := (checker{s, NewBudget(b.ctx)}); s.baseline != nil && quick.baselineAccepts(s.baseline, document) && quick.err == nil {
		b.Spend(quick.spent)
		return nil
	}
	c := checker{s, b}
	cause := c.validate(s.root, document)
	if cause == nil {
		return nil
	}
	return &Invalid{c, document, cause, finder{checker: c, whole: true, prunable: prunable}.find(document)}
}

// Invalid is a document that a schema does not accept. Its methods spend from
// the budget that Check was given.
type Invalid struct {
	checker   checker
	document  any
	cause     *jsonschema.ValidationError
	forbidden forbiddenKeys
}

// Forbidden returns, sorted, the outermost keys that the schema allows no value for.
func (v *Invalid) Forbidden() []jsontext.Pointer { return sortedKeys(v.forbidden) }

// NearestKey returns the valid key that is most like one of Forbidden, or "".
func (v *Invalid) NearestKey(key jsontext.Pointer) string {
	name, parent := key.LastToken(), v.forbidden[key]
	if parent.Properties[name] != nil { // the schema knows it, so it is not misspelt
		return ""
	}
	valid := map[string]bool{}
	seen := map[*jsonschema.Schema]bool{parent: true}
	for queue := []*jsonschema.Schema{parent}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		for other, sub := range s.Properties {
			if other != name && (sub.Bool == nil || *sub.Bool) {
				valid[other] = true
			}
		}
		for _, sub := range v.checker.inPlace(s) {
			if sub != s.Not && !seen[sub] {
				seen[sub] = true
				queue = append(queue, sub)
			}
		}
	}
	return text.NearestWithin(text.Clip(name, text.LongestQuote), maps.Keys(valid), text.LongestQuote)
}

// FaultKind says how to read a Fault.
type FaultKind uint8

// The kinds of Fault.
const (
	WrongValue FaultKind = iota // the value at Path fails Requirement
	MissingKey                  // the key at Path is required and absent
	ExtraKey                    // the key at Path is not allowed
	WrongName                   // no key may have the name Name; it is somewhere within Path
)

// Fault is one way in which a document fails a schema.
type Fault struct {
	Kind        FaultKind
	Path        jsontext.Pointer
	Requirement string           // a predicate, such as "must be at least 1"
	RequiredBy  jsontext.Pointer // the key that makes a MissingKey required, if one does
	Name        string
}

// Faults returns what would still be wrong without the Forbidden keys, with paths
// that start with prefix. They come in no fixed order, and may repeat.
func (v *Invalid) Faults(prefix jsontext.Pointer) []Fault {
	c, cause := v.checker, v.cause
	if len(v.forbidden) > 0 {
		cause = c.validate(c.root, c.without(v.document, "", v.forbidden))
	}
	var faults []Fault
	for _, e := range leaves(cause) {
		faults = append(faults, faultsOf(e, prefix)...)
	}
	return faults
}

func faultsOf(e *jsonschema.ValidationError, prefix jsontext.Pointer) []Fault {
	path := prefix + Pointer(e.InstanceLocation)
	each := func(names []string, f Fault) (faults []Fault) {
		for _, name := range names {
			f.Path = path.AppendToken(name)
			faults = append(faults, f)
		}
		return faults
	}
	switch k := e.ErrorKind.(type) {
	case *kind.PropertyNames: // its location is not to be trusted: the validator goes on to overwrite it
		return []Fault{{Kind: WrongName, Path: prefix, Name: k.Property}}
	case *kind.Required:
		return each(k.Missing, Fault{Kind: MissingKey})
	case *kind.Dependency:
		return each(k.Missing, Fault{Kind: MissingKey, RequiredBy: path.AppendToken(k.Prop)})
	case *kind.DependentRequired:
		return each(k.Missing, Fault{Kind: MissingKey, RequiredBy: path.AppendToken(k.Prop)})
	case *kind.AdditionalProperties:
		return each(k.Properties, Fault{Kind: ExtraKey})
	}
	return []Fault{{Kind: WrongValue, Path: path, Requirement: requirement(e)}}
}

// Pointer returns the JSON pointer with some tokens.
func Pointer(tokens []string) (path jsontext.Pointer) {
	for _, token := range tokens {
		path = path.AppendToken(token)
	}
	return path
}

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
