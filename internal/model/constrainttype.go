package model

import (
	"encoding/json"
	"strings"

	"github.com/tenon-resolver/tenon/internal/expr"
)

// ConstraintTypes is the types of constraint that a catalog knows, by name.
type ConstraintTypes map[string]ConstraintType

// ConstraintType says how to read the constraints of one type.
type ConstraintType struct {
	// Keys are those that its value may have, if that is an object with fixed keys.
	Keys []string
	// Match is the rule of a type that a catalog defines.
	Match string
	// Added marks a type that a program defines.
	Added bool
	// AsProperty says what it means among a bundle's properties.
	AsProperty PropertyRole
	// Read returns a new constraint with its Kind, its Text and what that kind
	// needs. The value is canonical JSON.
	Read func(value json.RawMessage, compile Compiler) (*Constraint, error)
}

// Compiler compiles a CEL rule, and counts it towards its catalog's limit.
type Compiler func(scope expr.Scope, source string) (*expr.Rule, error)

// PropertyRole is what a property means if its type is a type of constraint.
type PropertyRole uint8

// The roles.
const (
	OnlyAFact          PropertyRole = iota
	DeclaredConstraint              // a constraint, in the order of the properties
	DerivedConstraint               // a constraint, after all the declared ones
)

// IsReservedType reports whether a name is kept for built-in types.
func IsReservedType(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "olm.") || strings.HasPrefix(name, "tenon.")
}
