package constraint

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Set is the types that a program adds to the built-in ones. A nil Set adds none.
type Set struct{ added model.ConstraintTypes }

// Matcher reads a constraint's value, and returns the test for the bundles that meet it.
type Matcher func(value json.RawMessage) (func(*model.Bundle) bool, error)

// Add adds a type.
func (s *Set) Add(name string, matcher Matcher) error {
	switch _, twice := s.added[name]; {
	case name == "":
		return errors.New("it has no name")
	case model.IsReservedType(name):
		return errors.New("names in olm.* and tenon.* are kept for built-in types")
	case twice:
		return errors.New("it is given twice")
	case matcher == nil:
		return errors.New("it has no match function")
	case s.added == nil:
		s.added = model.ConstraintTypes{}
	}
	// Catalogs remember matches, and another Set may give the name another meaning.
	identity := rand.Text()
	s.added[name] = model.ConstraintType{Added: true, Read: func(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
		matches, err := matcher(value)
		if err != nil {
			return nil, fmt.Errorf("value: %w", err)
		}
		return needs(model.FuncTarget(name, identity, matches, value)), nil
	}}
	return nil
}

// Types returns the built-in types and those of s.
func (s *Set) Types() model.ConstraintTypes {
	types := Builtin()
	if s != nil {
		maps.Copy(types, s.added)
	}
	return types
}

// AddedTo returns the built-in types and those that a program added to any of
// catalogs. Of two with one name, the earlier catalog's counts.
func AddedTo(catalogs []*model.Catalog) model.ConstraintTypes {
	types := Builtin()
	for _, c := range catalogs {
		for name, t := range c.Types() {
			if _, taken := types[name]; t.Added && !taken {
				types[name] = t
			}
		}
	}
	return types
}
