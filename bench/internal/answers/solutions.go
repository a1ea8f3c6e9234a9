package answers

import (
	"fmt"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// CheckSolution returns an error unless resp has the given verdict and, if it is
// a solution, meets every constraint. Selections are not compared with deppy's,
// which are not always the most preferred.
func CheckSolution(req *tenonv1.SolveRequest, resp *tenonv1.SolveResponse, satisfiable bool) error {
	if got := len(resp.GetConflicts()) == 0; got != satisfiable {
		return fmt.Errorf("tenon's verdict is satisfiable=%t, and should be %t", got, satisfiable)
	}
	if !satisfiable {
		return nil
	}
	selected := map[string]bool{}
	for _, id := range resp.GetSelected() {
		selected[id] = true
	}
	for _, v := range req.GetVariables() {
		for i, c := range v.GetConstraints() {
			if !holds(c, selected[v.GetId()], selected) {
				return fmt.Errorf("tenon's solution breaks constraint %d of %s", i, v.GetId())
			}
		}
	}
	return nil
}

// holds reports whether c is met. chosen says whether its own variable is selected.
func holds(c *tenonv1.VariableConstraint, chosen bool, selected map[string]bool) bool {
	count := func(ids []string) (n uint32) {
		for _, id := range ids {
			if selected[id] {
				n++
			}
		}
		return n
	}
	switch {
	case c.GetMandatory() != nil:
		return chosen
	case c.GetProhibited() != nil:
		return !chosen
	case c.GetConflict() != nil:
		return !chosen || !selected[c.GetConflict().GetId()]
	case c.GetAtMost() != nil:
		return count(c.GetAtMost().GetIds()) <= c.GetAtMost().GetCount()
	default:
		return !chosen || count(c.GetDependency().GetIds()) > 0
	}
}
