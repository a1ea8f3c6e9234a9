package oracle

import (
	"math/bits"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

func TestSolveAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	const quick = 3000
	r, err := resolver.New(nil, resolver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	seen := tally{}
	for n := range cases(quick) {
		req := randomProblem(newDice(n))
		resp, err := r.Solve(t.Context(), req)
		if err != nil {
			t.Fatalf("case %d of seed %d: %v\n%s", n, *seed, err, asJSON(req))
		}
		if f := checkSolution(req, resp, seen); f != nil {
			t.Fatalf("case %d of seed %d: %s: %s\n%s\ngot %s", n, *seed, f.kind, f.detail, asJSON(req), asJSON(resp))
		}
	}
	seen.require(t, quick, "solved", "first choice passed over", "unsatisfiable", "five or more conflicts")
}

// randomProblem names its variables by their index.
func randomProblem(d dice) *tenonv1.SolveRequest {
	ids := make([]string, d.between(1, 10))
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	some := func(low, high int) (list []string) {
		for range d.between(low, high) {
			list = append(list, oneOf(d, ids...))
		}
		return list
	}
	req := new(tenonv1.SolveRequest)
	for _, id := range shuffled(d, ids) {
		v := &tenonv1.Variable{Id: id}
		for range d.IntN(4) {
			c := new(tenonv1.VariableConstraint)
			switch roll := d.IntN(100); {
			case roll < 17:
				c.Kind = &tenonv1.VariableConstraint_Mandatory_{Mandatory: &tenonv1.VariableConstraint_Mandatory{}}
			case roll < 21:
				c.Kind = &tenonv1.VariableConstraint_Prohibited_{Prohibited: &tenonv1.VariableConstraint_Prohibited{}}
			case roll < 75:
				c.Kind = &tenonv1.VariableConstraint_Dependency_{Dependency: &tenonv1.VariableConstraint_Dependency{Ids: some(min(1, d.IntN(30)), 3)}}
			case roll < 88:
				c.Kind = &tenonv1.VariableConstraint_Conflict_{Conflict: &tenonv1.VariableConstraint_Conflict{Id: oneOf(d, ids...)}}
			default:
				c.Kind = &tenonv1.VariableConstraint_AtMost_{AtMost: &tenonv1.VariableConstraint_AtMost{Count: uint32(d.IntN(4)), Ids: some(0, 7)}}
			}
			v.Constraints = append(v.Constraints, c)
		}
		req.Variables = append(req.Variables, v)
	}
	return req
}

func variables(ids ...string) (s set) {
	for _, id := range ids {
		i, _ := strconv.Atoi(id)
		s |= 1 << i
	}
	return s
}

// meaning returns the test that a selection must pass.
func meaning(a *tenonv1.AppliedConstraint) func(set) bool {
	self, c := variables(a.Variable), a.Constraint
	switch {
	case c.GetMandatory() != nil:
		return func(s set) bool { return s.meets(self) }
	case c.GetProhibited() != nil:
		return func(s set) bool { return !s.meets(self) }
	case c.GetDependency() != nil:
		others := variables(c.GetDependency().Ids...)
		return func(s set) bool { return !s.meets(self) || s.meets(others) }
	case c.GetConflict() != nil:
		other := variables(c.GetConflict().Id)
		return func(s set) bool { return !s.meets(self) || !s.meets(other) }
	}
	counted, most := variables(c.GetAtMost().Ids...), int(c.GetAtMost().Count)
	return func(s set) bool { return bits.OnesCount64(uint64(s&counted)) <= most }
}

// selections returns every selection of n variables that meets the constraints.
func selections(n int, constraints []*tenonv1.AppliedConstraint) []set {
	all := make([]set, 1<<n)
	for i := range all {
		all[i] = set(i)
	}
	for _, c := range constraints {
		holds := meaning(c)
		all = slices.DeleteFunc(all, func(s set) bool { return !holds(s) })
	}
	return all
}

func checkSolution(req *tenonv1.SolveRequest, resp *tenonv1.SolveResponse, seen tally) *fault {
	var given []*tenonv1.AppliedConstraint
	for _, v := range req.Variables {
		for _, c := range v.Constraints {
			given = append(given, &tenonv1.AppliedConstraint{Variable: v.Id, Constraint: c})
		}
	}
	n := len(req.Variables)
	if open := selections(n, given); len(open) > 0 {
		seen["solved"]++
		if want := walkProblem(given, open, seen); len(resp.Conflicts) > 0 || !slices.Equal(resp.Selected, want) {
			return faultf("picks", "want %v", want)
		}
		return nil
	}
	seen["unsatisfiable"]++
	seen.note("five or more conflicts", len(resp.Conflicts) >= 5)
	if len(resp.Selected) > 0 || len(selections(n, resp.Conflicts)) > 0 {
		return faultf("verdict", "want conflicts that cannot all hold")
	}
	for i, c := range resp.Conflicts {
		if !slices.ContainsFunc(given, func(g *tenonv1.AppliedConstraint) bool { return proto.Equal(g, c) }) {
			return faultf("conflicts", "number %d was not given", i)
		}
		if len(selections(n, without(resp.Conflicts, i))) == 0 {
			return faultf("conflicts", "number %d is idle", i)
		}
	}
	return nil
}

// walkProblem picks the mandatory variables, then dependencies breadth first.
func walkProblem(given []*tenonv1.AppliedConstraint, open []set, seen tally) (picks []string) {
	choose := func(ids ...string) {
		if variables(picks...).meets(variables(ids...)) {
			return
		}
		for i, id := range ids {
			if rest := filter(open, variables(id).meets); len(rest) > 0 {
				open, picks = rest, append(picks, id)
				seen.note("first choice passed over", i > 0)
				return
			}
		}
	}
	for _, c := range given {
		if c.Constraint.GetMandatory() != nil {
			choose(c.Variable)
		}
	}
	for i := 0; i < len(picks); i++ {
		for _, c := range given {
			if c.Variable == picks[i] {
				choose(c.Constraint.GetDependency().GetIds()...)
			}
		}
	}
	return picks
}
