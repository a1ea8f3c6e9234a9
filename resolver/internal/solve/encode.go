package solve

import (
	"errors"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

// Bounds on one encoded problem, which keep the solver within about a gigabyte.
const (
	maxVariables = 2_000_000
	maxLiterals  = 32_000_000
)

// ErrTooLarge means that a problem's clauses would not fit in memory.
var ErrTooLarge = errors.New("the problem needs more than 2,000,000 solver variables or 32,000,000 literals")

// reserved is how many of gini's variables stand for nothing in a problem.
// Variable 1 is in no clause. It stays unassigned at the top of gini's
// heap, which spares each Test a scan of all the variables.
const reserved z.Var = 2

// alwaysVar is assumed in every call, and guards the needs of no variable.
const alwaysVar = reserved

// literals says what stands for a problem's variables and facts in gini.
type literals struct {
	variables []z.Lit // null where pruning left one out
	selectors []z.Lit // null where a fact is fixed, or has no clause
}

// encoder writes a problem's clauses.
type encoder struct {
	pruning
	literals
	shared  []z.Lit // by list: stands for its clause, from its second use
	blocks  map[block]z.Lit
	runs    []int32 // for runAt, made on first use
	vars    z.Var
	clauses int
	lits    []z.Lit // the clauses, each ended by null
	buffer  []z.Lit
}

// encode writes the clauses of p, in place of any others. Unless switchable, only
// demands have a selector, and the other facts are fixed. The result is valid until the next call.
func (e *encoder) encode(p *Problem, switchable bool) (literals, error) {
	*e = encoder{
		pruning: e.pruning, literals: literals{zeroed(e.variables, int(p.vars)+1), zeroed(e.selectors, int(p.facts)+1)},
		shared: zeroed(e.shared, len(p.spans)), vars: reserved, lits: e.lits[:0], buffer: e.buffer, runs: e.runs[:0],
	}
	defer func() { e.problem = nil }()
	e.prune(p)
	for v, list := range e.offerer {
		if list != 0 {
			e.variables[v] = e.fresh()
		}
	}
	for i := range p.rules {
		r := &p.rules[i]
		if (r.kind == admit || switchable && e.binds(r)) && r.fact != Always && e.selectors[r.fact] == z.LitNull {
			e.selectors[r.fact] = e.fresh()
		}
	}
	for i := range p.rules {
		e.rule(&p.rules[i])
		if e.tooLarge() {
			return literals{}, ErrTooLarge
		}
	}
	return e.literals, nil
}

// load returns a new solver with the clauses.
func (e *encoder) load() *gini.Gini {
	// gini reserves five words for each clause of its hint.
	g := gini.NewVc(int(e.vars)+1, (len(e.lits)+e.clauses)/5+4)
	for g.MaxVar() < e.vars {
		g.Lit()
	}
	for _, m := range e.lits {
		g.Add(m)
	}
	return g
}

func (e *encoder) tooLarge() bool { return e.vars > maxVariables || len(e.lits) > maxLiterals }

func (e *encoder) fresh() z.Lit {
	e.vars++
	return e.vars.Pos()
}

// unless starts a clause that binds only where each of conditions is true or null.
func (e *encoder) unless(conditions ...z.Lit) {
	for _, m := range conditions {
		if m != z.LitNull {
			e.lits = append(e.lits, m.Not())
		}
	}
}

// end finishes a clause with its positive literals.
func (e *encoder) end(positive ...z.Lit) {
	e.lits = append(append(e.lits, positive...), z.LitNull)
	e.clauses++
}

func (e *encoder) implies(a, b z.Lit) {
	e.lits = append(e.lits, a.Not(), b, z.LitNull)
	e.clauses++
}

func (e *encoder) rule(r *rule) {
	selector := e.selectors[r.fact]
	switch {
	case !e.binds(r):
	case r.kind == need:
		e.need(selector, r)
	case r.kind == forbid, r.kind == atMost:
		e.atMost(selector, int(r.count), e.members(e.problem.Members(r.list)))
	case r.kind == exclusive:
		var heads []z.Lit
		for _, group := range e.problem.lists(r) {
			if members := e.members(e.problem.Members(group)); len(members) > 0 {
				heads = append(heads, e.impliedBy(members))
			}
		}
		e.atMostOne(selector, heads)
	}
}

// members returns the literals of those vars that have one, until its next call.
func (e *encoder) members(vars []Var) []z.Lit {
	e.buffer = e.buffer[:0]
	for _, v := range vars {
		if m := e.variables[v]; m != z.LitNull {
			e.buffer = append(e.buffer, m)
		}
	}
	return e.buffer
}

// impliedBy returns a literal that each of members implies.
func (e *encoder) impliedBy(members []z.Lit) z.Lit {
	if len(members) == 1 {
		return members[0]
	}
	head := e.fresh()
	for _, m := range members {
		e.implies(m, head)
	}
	return head
}
