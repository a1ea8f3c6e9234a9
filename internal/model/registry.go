package model

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
)

// builtinType is a type of constraint that every catalog may use. Each has a
// file of its own, type_*.go, which registers it.
type builtinType struct {
	name string
	// keys are those of its value, if that is an object; intent is always allowed.
	keys []string
	// asProperty says what a property of this type is.
	asProperty propertyRole
	// read fills in Kind, Text and what that kind needs, from canonical JSON.
	read func(in *interpreter, value json.RawMessage) (*Constraint, error)
}

type propertyRole uint8

const (
	onlyAFact propertyRole = iota
	declaredConstraint
	derivedConstraint // comes after the declared ones
)

var builtinTypes = map[string]*builtinType{}

func register(t builtinType) { builtinTypes[t.name] = &t }

func (t *builtinType) allKeys() []string { return append(slices.Clip(t.keys), "intent") }

// isReserved reports whether a name is kept for built-in types.
func isReserved(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "olm.") || strings.HasPrefix(name, "tenon.")
}

// misplaced starts the type of a constraint that stood in a dependencies list.
const misplaced = "dependencies/"

// StrayDependencyType returns the type of the unknown constraint that an entry of
// a dependencies list becomes, if such a list cannot have the entry's type.
func StrayDependencyType(typ string) string {
	if builtinTypes[typ] != nil {
		return misplaced + typ
	}
	return typ
}

// demand interprets the value of a constraint of any type.
func (in *interpreter) demand(typ string, value json.RawMessage) (*Constraint, error) {
	if t := builtinTypes[typ]; t != nil {
		return t.read(in, value)
	}
	if t := in.types[typ]; t != nil {
		return t.read(value)
	}
	if name, ok := strings.CutPrefix(typ, misplaced); ok {
		return &Constraint{Kind: Unknown, Text: "has a dependency of the unknown type " + clip(name) +
			" (a dependencies list takes olm.package, olm.gvk, olm.label and olm.constraint)"}, nil
	}
	known := slices.AppendSeq(slices.Collect(maps.Keys(builtinTypes)), maps.Keys(in.types))
	near := text.Nearest(typ, slices.Values(known))
	if near == "" { // a fact may have been written for its demand: olm.gvk
		near = text.NearestWithin(typ+".required", slices.Values(known), 2)
	}
	c := &Constraint{Kind: Unknown, Text: "has a constraint of the unknown type " + clip(typ)}
	if near != "" {
		c.Text += " (did you mean " + near + "?)"
	}
	return c, nil
}

// suspicion returns a warning if a property of a type that means nothing was
// probably meant as a constraint, or else "".
func suspicion(typ string) string {
	const consequence = "so it is only a fact and demands nothing"
	if builtinTypes[typ] != nil {
		return fmt.Sprintf("%s stands among the properties, %s; put it in constraints, or in a %s property", typ, consequence, typeConstraint)
	}
	known := append(slices.Collect(maps.Keys(builtinTypes)), typeConstraint)
	if near := text.NearestWithin(typ, slices.Values(known), min(len(typ)/6, 3)); near != "" {
		return fmt.Sprintf("the property type %s is unknown, %s (did you mean %s?)", typ, consequence, near)
	}
	return ""
}
