// Package deppy gives bare problems to deppy's solver.
package deppy

import (
	"errors"

	"github.com/operator-framework/deppy/pkg/deppy"
	"github.com/operator-framework/deppy/pkg/deppy/constraint"
	"github.com/operator-framework/deppy/pkg/deppy/input"
	"github.com/operator-framework/deppy/pkg/deppy/solver"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Problem is a problem in deppy's own types, so that converting is never timed.
type Problem []deppy.Variable

// NewProblem converts a valid request.
func NewProblem(req *tenonv1.SolveRequest) Problem {
	var p Problem
	for _, v := range req.GetVariables() {
		var constraints []deppy.Constraint
		for _, c := range v.GetConstraints() {
			constraints = append(constraints, convert(c))
		}
		p = append(p, input.NewSimpleVariable(deppy.Identifier(v.GetId()), constraints...))
	}
	return p
}

// Solve returns deppy's verdict.
func (p Problem) Solve() (satisfiable bool, err error) {
	s, err := solver.New()
	if err != nil {
		return false, err
	}
	_, err = s.Solve(p)
	if errors.As(err, new(deppy.NotSatisfiable)) {
		return false, nil
	}
	return err == nil, err
}

func convert(c *tenonv1.VariableConstraint) deppy.Constraint {
	switch {
	case c.GetMandatory() != nil:
		return constraint.Mandatory()
	case c.GetProhibited() != nil:
		return constraint.Prohibited()
	case c.GetConflict() != nil:
		return constraint.Conflict(deppy.Identifier(c.GetConflict().GetId()))
	case c.GetAtMost() != nil:
		return constraint.AtMost(int(c.GetAtMost().GetCount()), identifiers(c.GetAtMost().GetIds())...)
	default:
		return constraint.Dependency(identifiers(c.GetDependency().GetIds())...)
	}
}

func identifiers(ids []string) []deppy.Identifier {
	out := make([]deppy.Identifier, len(ids))
	for i, id := range ids {
		out[i] = deppy.Identifier(id)
	}
	return out
}
