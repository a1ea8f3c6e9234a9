package render

import (
	"fmt"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const mostIDs = 10 // named of one constraint

// Solution writes the answer to a bare problem for people.
func Solution(p *Page, resp *tenonv1.SolveResponse) {
	var rows [][]cell
	if len(resp.Conflicts) == 0 {
		p.heading(cell{"Solved", green}, cell{text: ": " + text.Count(len(resp.Selected), "variable") + " selected."})
		for _, id := range resp.Selected {
			rows = append(rows, cells(plain, id))
		}
	} else {
		p.heading(cell{"No solution", red}, cell{text: ": these constraints cannot all hold."})
		for _, conflict := range resp.Conflicts {
			rows = append(rows, cells(plain, conflict.Variable, describeConstraint(conflict.Constraint)))
		}
	}
	p.table(gap, rows)
}

func describeConstraint(c *tenonv1.VariableConstraint) string {
	switch kind := c.GetKind().(type) {
	case *tenonv1.VariableConstraint_Mandatory_:
		return "is mandatory"
	case *tenonv1.VariableConstraint_Prohibited_:
		return "is prohibited"
	case *tenonv1.VariableConstraint_Dependency_:
		if len(kind.Dependency.GetIds()) == 0 {
			return "has a dependency with no candidates"
		}
		return "needs " + text.List(kind.Dependency.Ids, "or", mostIDs)
	case *tenonv1.VariableConstraint_Conflict_:
		return "conflicts with " + kind.Conflict.GetId()
	case *tenonv1.VariableConstraint_AtMost_:
		return fmt.Sprintf("allows at most %d of %s", kind.AtMost.GetCount(), text.List(kind.AtMost.GetIds(), "and", mostIDs))
	}
	return "has a constraint that this version of tenon does not know"
}
