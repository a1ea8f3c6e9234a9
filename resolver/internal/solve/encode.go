package solve

import (
	"errors"
	"math"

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

// gini's variable 1 is in no clause. It stays unassigned at the top of gini's
// heap, which spares each Test a scan of all the variables.
const (
	alwaysVar z.Var = 2 // assumed in every call; guards the needs of no variable
	reserved        = 2
)

// pairwiseUpTo is the longest list whose "at most one" is a clause for each pair.
const pairwiseUpTo = 6

func lit(v Var) z.Lit { return z.Var(v + reserved).Pos() }

// encoder writes a problem's clauses.
type encoder struct {
	problem   *Problem
	selectors []z.Lit // by fact; null where the fact always holds
	shared    []z.Lit // by list: stands for its clause, from its second use
	vars      z.Var
	clauses   int
	lits      []z.Lit // the clauses, each ended by null
}

// encode writes the clauses of p, in place of any others, and returns for each
// fact the literal that makes it hold. Unless switchable, only demands have one
// and the other facts are fixed.
func (e *encoder) encode(p *Problem, switchable bool) ([]z.Lit, error) {
	*e = encoder{
		problem: p, vars: z.Var(p.vars + reserved), selectors: make([]z.Lit, p.facts+1),
		lits: e.lits[:0], shared: append(e.shared[:0], make([]z.Lit, len(p.ends))...),
	}
	defer func() { e.problem, e.selectors = nil, nil }()
	if switchable {
		for f := range e.selectors[1:] {
			e.selectors[f+1] = e.fresh()
		}
	} else {
		for i := range p.rules {
			if r := &p.rules[i]; r.kind == admit {
				e.selectors[r.fact] = e.fresh()
			}
		}
	}
	for i := range p.rules {
		e.rule(&p.rules[i])
		if e.tooLarge() {
			return nil, ErrTooLarge
		}
	}
	return e.selectors, nil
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
	switch r.kind {
	case need:
		e.need(selector, r)
	case forbid, atMost:
		var buffer [32]z.Lit
		members := buffer[:0]
		for _, v := range e.problem.Members(r.list) {
			members = append(members, lit(v))
		}
		e.atMost(selector, int(r.count), members)
	case exclusive:
		heads := make([]z.Lit, 0, r.count)
		for _, group := range e.problem.lists(r) {
			heads = append(heads, e.anyOf(e.problem.Members(group)))
		}
		e.atMostOne(selector, heads)
	case keep, wish, admit:
	}
}

func (e *encoder) need(selector z.Lit, r *rule) {
	of := z.LitNull
	if r.of != 0 {
		of = lit(r.of)
	} else if selector == z.LitNull {
		of = alwaysVar.Pos()
	}
	options, shared := e.problem.Members(r.list), &e.shared[r.list]
	switch {
	case len(options) <= 2 || *shared == z.LitNull:
		*shared = alwaysVar.Pos() // seen once
		e.unless(selector, of)
		e.oneOf(options)
		return
	case *shared == alwaysVar.Pos():
		*shared = e.fresh()
		e.unless(*shared)
		e.oneOf(options)
	}
	e.unless(selector, of)
	e.end(*shared)
}

func (e *encoder) oneOf(options []Var) {
	for _, v := range options {
		e.lits = append(e.lits, lit(v))
	}
	e.end()
}

// anyOf returns a literal that each of vars implies.
func (e *encoder) anyOf(vars []Var) z.Lit {
	if len(vars) == 1 {
		return lit(vars[0])
	}
	head := e.fresh()
	for _, v := range vars {
		e.implies(lit(v), head)
	}
	return head
}

func (e *encoder) atMost(selector z.Lit, count int, members []z.Lit) {
	switch count {
	case 0:
		for _, m := range members {
			e.unless(selector, m)
			e.end()
		}
	case 1:
		e.atMostOne(selector, members)
	default:
		e.sort(members)
		e.unless(selector, members[count])
		e.end()
	}
}

// atMostOne lays members out in a square, and allows one row and one column.
// That takes 2√n new variables where a ladder takes n, and variables are what
// gini is slow to make.
func (e *encoder) atMostOne(selector z.Lit, members []z.Lit) {
	if len(members) <= pairwiseUpTo {
		for i, a := range members {
			for _, b := range members[:i] {
				e.unless(selector, a, b)
				e.end()
			}
		}
		return
	}
	width := int(math.Ceil(math.Sqrt(float64(len(members)))))
	lines := make([]z.Lit, width+(len(members)+width-1)/width)
	for i := range lines {
		lines[i] = e.fresh()
	}
	columns, rows := lines[:width], lines[width:]
	for i, m := range members {
		e.implies(m, columns[i%width])
		e.implies(m, rows[i/width])
	}
	e.atMostOne(selector, columns)
	e.atMostOne(selector, rows)
}

// sort replaces wires with literals of which the first k are true where k of
// the wires are: one direction of Batcher's odd-even merge sort.
func (e *encoder) sort(wires []z.Lit) {
	n := len(wires)
	for size := 1; size < n; size *= 2 {
		for gap := size; gap > 0 && !e.tooLarge(); gap /= 2 {
			for start := gap % size; start+gap < n; start += 2 * gap {
				for i := start; i < min(start+gap, n-gap); i++ {
					if i/(2*size) == (i+gap)/(2*size) {
						wires[i], wires[i+gap] = e.compare(wires[i], wires[i+gap])
					}
				}
			}
		}
	}
}

func (e *encoder) compare(a, b z.Lit) (either, both z.Lit) {
	either, both = e.fresh(), e.fresh()
	e.implies(a, either)
	e.implies(b, either)
	e.unless(a, b)
	e.end(both)
	return either, both
}
