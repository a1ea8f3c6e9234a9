// Package bare states a problem of variables and constraints to the solver.
package bare

import (
	"context"
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// Problem is a well-formed bare problem. Its variables and its facts, one for
// each constraint, are numbered in the order given.
type Problem struct {
	variables []*tenonv1.Variable
	problem   solve.Problem
	byID      map[string]solve.Var
	listed    []solve.Fact // by variable: the last constraint to list it
	scratch   []solve.Var
}

// Parse checks a request. Its error is a *request.Error.
func Parse(req *tenonv1.SolveRequest) (*Problem, error) {
	if hasUnknown(req) {
		return nil, request.CheckKnown(req)
	}
	n := len(req.GetVariables())
	p := &Problem{variables: req.GetVariables(), byID: make(map[string]solve.Var, n), listed: make([]solve.Fact, n+1)}
	rules, members := 0, 0
	for i, v := range p.variables {
		if p.byID[v.GetId()] = p.problem.NewVar(); len(p.byID) <= i {
			return nil, request.Errorf(request.Malformed, "variables[%d].id: %q is given twice", i, v.GetId())
		} else if v.GetId() == "" {
			return nil, request.Errorf(request.Malformed, "variables[%d].id: the id is missing", i)
		}
		for _, c := range v.GetConstraints() {
			rules, members = rules+1, members+max(2, len(c.GetDependency().GetIds())+len(c.GetAtMost().GetIds()))
		}
	}
	p.problem.Grow(rules, members)
	for i, v := range p.variables {
		for j, c := range v.GetConstraints() {
			if err := p.add(solve.Var(i+1), c); err != nil {
				return nil, request.Errorf(request.Malformed, "variables[%d].constraints[%d]: %v", i, j, err)
			}
		}
	}
	return p, nil
}

// hasUnknown is request.CheckKnown's test, without reflection over each of very
// many small messages.
func hasUnknown(req *tenonv1.SolveRequest) bool {
	unknown := func(m proto.Message) bool { return len(m.ProtoReflect().GetUnknown()) > 0 }
	for _, v := range req.GetVariables() {
		for _, c := range v.GetConstraints() {
			var kind proto.Message = c
			switch k := c.GetKind().(type) {
			case *tenonv1.VariableConstraint_Mandatory_:
				kind = k.Mandatory
			case *tenonv1.VariableConstraint_Prohibited_:
				kind = k.Prohibited
			case *tenonv1.VariableConstraint_Dependency_:
				kind = k.Dependency
			case *tenonv1.VariableConstraint_Conflict_:
				kind = k.Conflict
			case *tenonv1.VariableConstraint_AtMost_:
				kind = k.AtMost
			}
			if unknown(c) || unknown(kind) {
				return true
			}
		}
		if unknown(v) {
			return true
		}
	}
	return unknown(req)
}

func (p *Problem) add(v solve.Var, c *tenonv1.VariableConstraint) error {
	f := p.problem.NewFact()
	switch kind := c.GetKind().(type) {
	case *tenonv1.VariableConstraint_Mandatory_:
		p.problem.Need(f, 0, p.problem.NewList(v))
	case *tenonv1.VariableConstraint_Prohibited_:
		p.problem.Forbid(f, p.problem.NewList(v))
	case *tenonv1.VariableConstraint_Dependency_:
		options, err := p.list(f, kind.Dependency.GetIds()...)
		p.problem.Need(f, v, options)
		return err
	case *tenonv1.VariableConstraint_Conflict_:
		both, err := p.list(f, p.variables[v-1].GetId(), kind.Conflict.GetId())
		p.problem.AtMost(f, len(p.problem.Members(both))-1, both)
		return err
	case *tenonv1.VariableConstraint_AtMost_:
		members, err := p.list(f, kind.AtMost.GetIds()...)
		p.problem.AtMost(f, int(min(kind.AtMost.GetCount(), math.MaxInt32)), members)
		return err
	default:
		return errors.New("give one of mandatory, prohibited, dependency, conflict and atMost")
	}
	return nil
}

// list returns the variables that a constraint names, each once.
func (p *Problem) list(f solve.Fact, ids ...string) (list solve.List, err error) {
	vars := p.scratch[:0]
	v := solve.Var(0)
	for _, id := range ids {
		// Lists mostly run through the variables in order, which spares the map.
		if int(v) < len(p.variables) && p.variables[v].GetId() == id {
			v++
		} else if v = p.byID[id]; v == 0 {
			err = fmt.Errorf("there is no variable %q", id)
			break
		}
		if p.listed[v] != f {
			p.listed[v], vars = f, append(vars, v)
		}
	}
	p.scratch = vars
	return p.problem.NewList(vars...), err
}

// Solve returns the most preferred solution, or a minimal conflict.
func (p *Problem) Solve(ctx context.Context) (*tenonv1.SolveResponse, error) {
	solution, err := p.problem.Solve(ctx)
	if errors.Is(err, solve.ErrUnsatisfiable) {
		return p.conflicts(ctx)
	} else if err != nil {
		return nil, err
	}
	selected := make([]string, len(solution.Picks))
	for i, pick := range solution.Picks {
		selected[i] = p.variables[pick.Var-1].GetId()
	}
	return &tenonv1.SolveResponse{Selected: selected}, nil
}

func (p *Problem) conflicts(ctx context.Context) (*tenonv1.SolveResponse, error) {
	prover, err := p.problem.Prover(ctx)
	if err != nil {
		return nil, err
	}
	var facts []solve.Fact
	var owners []int
	var given []*tenonv1.VariableConstraint
	for i, v := range p.variables {
		for _, c := range v.GetConstraints() {
			facts, owners, given = append(facts, solve.Fact(len(facts)+1)), append(owners, i), append(given, c)
		}
	}
	budget := math.MaxInt
	core, _, err := prover.Core(ctx, facts, &budget)
	if err != nil {
		return nil, err
	}
	out := new(tenonv1.SolveResponse)
	for _, f := range core {
		out.Conflicts = append(out.Conflicts, &tenonv1.AppliedConstraint{Variable: p.variables[owners[f-1]].GetId(), Constraint: proto.CloneOf(given[f-1])})
	}
	return out, nil
}
