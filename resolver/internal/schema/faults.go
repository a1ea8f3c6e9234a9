package schema

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/tenon-resolver/tenon/internal/text"
)

const namesShown = 8 // of keys or allowed values in a message

// leaves returns the errors under e that are worth a sentence; e may be nil.
func leaves(e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if e == nil {
		return nil
	}
	var all []*jsonschema.ValidationError
	switch e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			all = append(all, leaves(cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		return branchLeaves(e)
	default:
		return []*jsonschema.ValidationError{e}
	}
	// A subschema that fails evaluates no keys, so one fault brings false ones.
	if !slices.ContainsFunc(all, func(e *jsonschema.ValidationError) bool { return !isUnevaluated(e) }) {
		return all
	}
	return slices.DeleteFunc(all, isUnevaluated)
}

func isUnevaluated(e *jsonschema.ValidationError) bool {
	_, isFalse := e.ErrorKind.(*kind.FalseSchema)
	return isFalse && (strings.HasSuffix(e.SchemaURL, "/unevaluatedProperties") || strings.HasSuffix(e.SchemaURL, "/unevaluatedItems"))
}

// branchLeaves explains a value that meets no branch of an anyOf or oneOf: by its
// type if no branch takes that, or by the only branch that it can be meant for.
// Failing that, it returns e with a group of leaves for each branch as its causes.
func branchLeaves(e *jsonschema.ValidationError) []*jsonschema.ValidationError {
	depth := len(e.InstanceLocation)
	var branches, tagged []*jsonschema.ValidationError
	var types kind.Type
	for _, cause := range e.Causes {
		faults := leaves(cause)
		if wrong, ok := faults[0].ErrorKind.(*kind.Type); ok && len(faults) == 1 && len(faults[0].InstanceLocation) == depth {
			types = kind.Type{Got: wrong.Got, Want: append(types.Want, wrong.Want...)}
			continue
		}
		branch := &jsonschema.ValidationError{Causes: faults}
		branches = append(branches, branch)
		if !slices.ContainsFunc(faults, func(e *jsonschema.ValidationError) bool { return isWrongTag(e, depth) }) {
			tagged = append(tagged, branch)
		}
	}
	summary := &jsonschema.ValidationError{InstanceLocation: e.InstanceLocation, ErrorKind: e.ErrorKind, Causes: branches}
	switch {
	case len(branches) == 1:
		return branches[0].Causes
	case len(tagged) == 1:
		return tagged[0].Causes
	case len(branches) == 0 && len(types.Want) > 0:
		summary.ErrorKind = &types
	}
	return []*jsonschema.ValidationError{summary}
}

// isWrongTag reports whether e is about a key that tells the branches of a map at
// that depth apart, such as type: {const: s3}.
func isWrongTag(e *jsonschema.ValidationError, depth int) bool {
	switch k := e.ErrorKind.(type) {
	case *kind.Const:
		return len(e.InstanceLocation) == depth+1
	case *kind.Enum:
		return len(e.InstanceLocation) == depth+1 && len(k.Want) == 1
	}
	return false
}

// requirement says what the schema wants of a value, as a predicate. It uses the
// schema's words alone: of the value it gives only the type.
func requirement(e *jsonschema.ValidationError) string {
	switch k := e.ErrorKind.(type) {
	case *kind.Type:
		var want []string
		for _, name := range slices.Compact(slices.Sorted(slices.Values(k.Want))) {
			want = append(want, typeNames[name])
		}
		return fmt.Sprintf("must be %s, not %s", text.List(want, "or", len(want)), typeNames[k.Got])
	case *kind.Enum:
		return "must be " + showValues(k.Want...)
	case *kind.Const:
		return "must be " + showValues(k.Want)
	case *kind.Format:
		return "must have the format " + text.Printable(k.Want)
	case *kind.Pattern:
		return "must match " + text.Printable(k.Want)
	case *kind.Minimum:
		return "must be at least " + showNumber(k.Want)
	case *kind.Maximum:
		return "must be at most " + showNumber(k.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + showNumber(k.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + showNumber(k.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + showNumber(k.Want)
	case *kind.MinLength:
		return "must have at least " + text.Count(k.Want, "character")
	case *kind.MaxLength:
		return "must have at most " + text.Count(k.Want, "character")
	case *kind.MinItems:
		return "must have at least " + text.Count(k.Want, "item")
	case *kind.MaxItems:
		return "must have at most " + text.Count(k.Want, "item")
	case *kind.MinProperties:
		return "must have at least " + text.Count(k.Want, "key")
	case *kind.MaxProperties:
		return "must have at most " + text.Count(k.Want, "key")
	case *kind.AdditionalItems:
		return "must have " + text.Count(k.Count, "item") + " less"
	case *kind.UniqueItems:
		return fmt.Sprintf("must not repeat an item, as items %d and %d do", k.Duplicates[0], k.Duplicates[1])
	case *kind.Contains:
		return "must have an item of the form that the schema asks for"
	case *kind.MinContains:
		return "must have at least " + text.Count(k.Want, "item") + " of the form that the schema asks for"
	case *kind.MaxContains:
		return "must have at most " + text.Count(k.Want, "item") + " of the form that the schema limits"
	case *kind.Required:
		return "must have " + showKeys(k.Missing)
	case *kind.Dependency:
		return "must have " + showKeys(k.Missing) + " with " + text.Quote(k.Prop)
	case *kind.DependentRequired:
		return "must have " + showKeys(k.Missing) + " with " + text.Quote(k.Prop)
	case *kind.AdditionalProperties:
		return "must not have " + showKeys(k.Properties)
	case *kind.FalseSchema:
		return "must not be set"
	case *kind.Not:
		return "must not have a form that the schema rules out"
	case *kind.RefCycle:
		return "cannot be checked, because the schema's references go round in a circle"
	case *kind.OneOf:
		if len(k.Subschemas) > 0 {
			return "must have only one of the forms that the schema offers, not several"
		}
		return requirementOfBranches(e)
	case *kind.AnyOf:
		return requirementOfBranches(e)
	}
	return "cannot be checked against the schema"
}

// requirementOfBranches tells of a summary that branchLeaves made.
func requirementOfBranches(e *jsonschema.ValidationError) string {
	const faultsShown = 2
	var branches []string
	for _, branch := range e.Causes {
		var faults []string
		for _, fault := range branch.Causes {
			switch name, isName := fault.ErrorKind.(*kind.PropertyNames); {
			case isName: // it has no location; see faultsOf
				faults = append(faults, "no key may be named "+text.Quote(name.Property))
			case len(fault.InstanceLocation) == len(e.InstanceLocation):
				faults = append(faults, "it "+requirement(fault))
			default:
				faults = append(faults, text.Pointer(Pointer(fault.InstanceLocation))+" "+requirement(fault))
			}
		}
		slices.Sort(faults)
		branches = append(branches, text.List(slices.Compact(faults), "and", faultsShown))
	}
	return "must have one of the forms that the schema offers: " + text.Clip(strings.Join(slices.Compact(branches), "; or "), 2*text.LongestQuote)
}

var typeNames = map[string]string{
	"array": "a list", "boolean": "a boolean", "integer": "an integer", "null": "null",
	"number": "a number", "object": "a map", "string": "a string",
}

func showValues(values ...any) string {
	shown := make([]string, len(values))
	for i, value := range values {
		written, _ := json.Marshal(value, json.Deterministic(true)) // it was read from JSON
		shown[i] = text.Printable(string(written))
	}
	if len(shown) == 0 {
		return "left out"
	}
	return text.List(shown, "or", namesShown)
}

func showKeys(names []string) string {
	shown := slices.Sorted(slices.Values(names))
	for i, name := range shown {
		shown[i] = text.Quote(name)
	}
	return text.List(shown, "and", namesShown)
}

func showNumber(r *big.Rat) string {
	x, _ := r.Float64()
	return string(jsontext.AppendFloat(nil, x, 64))
}
