package build

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// defineTypes adds the types of a catalog's tenon.constraintType documents to r's.
func defineTypes(r *constraint.Reader, specs []ConstraintTypeSpec, h *hasher) (findings []model.Finding) {
	specs = slices.SortedFunc(slices.Values(specs), func(a, b ConstraintTypeSpec) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Match, b.Match), a.compare(b.Source))
	})
	h.number(len(specs))
	var first ConstraintTypeSpec // of those with the name at hand
	for _, spec := range specs {
		h.text(spec.Name, spec.Match)
		var err error
		switch _, given := r.Types[spec.Name]; {
		case model.IsReservedType(spec.Name):
			err = errors.New("names in olm.* and tenon.* are kept for built-in types")
		case spec.Name == first.Name && spec.Match == first.Match:
		case spec.Name == first.Name:
			err = fmt.Errorf("%s and %s give it different rules", first.place(), spec.place())
			r.Types[spec.Name] = brokenType(err)
		case given:
			err = errors.New("the program that loads the catalog defines it too")
		default:
			first = spec
			var match *expr.Rule
			if match, err = r.Compile(expr.OverValue, spec.Match); err != nil {
				r.Types[spec.Name] = brokenType(err)
			} else {
				r.Types[spec.Name] = constraint.Defined(spec.Name, match)
			}
		}
		if err != nil {
			findings = append(findings, model.Finding{
				Reason: tenonv1.ReasonUnknownConstraint, File: spec.File,
				Message: fmt.Sprintf("the definition of the constraint type %q cannot be used: %v", text.Excerpt(spec.Name), err),
			})
		}
	}
	return findings
}

// brokenType returns a type that makes each bundle that uses it invalid.
func brokenType(cause error) model.ConstraintType {
	return model.ConstraintType{Read: func(json.RawMessage, model.Compiler) (*model.Constraint, error) {
		return nil, fmt.Errorf("its definition is broken: %w", cause)
	}}
}
