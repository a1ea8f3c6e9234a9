package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/expr"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// definedType is a type of constraint that a catalog defines.
type definedType struct {
	spec  ConstraintTypeSpec
	match *expr.Rule
	err   error // why it is broken, which makes its users invalid
}

func (t *definedType) read(value json.RawMessage) (*Constraint, error) {
	if t.err != nil {
		return nil, fmt.Errorf("its definition is broken: %w", t.err)
	}
	target := &Target{Text: "a bundle that meets " + t.spec.Name, form: formRule, rule: t.match, value: expr.JSON(value)}
	if s := string(value); s != "null" && s != "{}" {
		target.Text += " " + clip(s)
	}
	return needs(target.keyed(t.spec.Name, t.spec.Match, string(value))), nil
}

// defineTypes reads a catalog's tenon.constraintType documents.
func (in *interpreter) defineTypes(specs []ConstraintTypeSpec, h *hasher) (findings []Finding) {
	specs = slices.SortedFunc(slices.Values(specs), func(a, b ConstraintTypeSpec) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Match, b.Match), a.compare(b.Source))
	})
	in.types = make(map[string]*definedType, len(specs))
	h.number(len(specs))
	for _, spec := range specs {
		h.text(spec.Name, spec.Match)
		t := &definedType{spec: spec}
		switch earlier := in.types[spec.Name]; {
		case spec.Name == "":
			t.err = errors.New("it has no name")
		case isReserved(spec.Name):
			t.err = errors.New("names in olm.* and tenon.* are kept for built-in types")
		case earlier != nil && earlier.spec.Match == spec.Match:
			continue
		case earlier != nil:
			t.err = fmt.Errorf("%s and %s give it different rules", earlier.spec.place(), spec.place())
			earlier.err = t.err
		default:
			t.match, t.err = in.rule(expr.OverValue, spec.Match)
			in.types[spec.Name] = t
		}
		if t.err != nil {
			findings = append(findings, Finding{
				Reason: tenonv1.ReasonUnknownConstraint, File: spec.File,
				Message: fmt.Sprintf("the definition of the constraint type %q cannot be used: %v", clip(spec.Name), t.err),
			})
		}
	}
	return findings
}
