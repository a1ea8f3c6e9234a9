// Package solve turns facts into clauses, and gets from gini either the most
// preferred picks or a minimal core. No other package imports gini.
//
// gini gives wrong answers, or ends the process, unless these rules are kept:
//
//   - Every clause has a negative literal, so the clauses alone are always
//     satisfiable. Every demand is an assumption.
//   - After a conflict, Untest is called until it returns 0. Nothing is solved
//     or added inside a Test scope.
//   - A search is cancelled between short calls of Try, never through GoSolve.
//   - A model holds unneeded variables, and both it and Why depend on where a
//     Try ran out of time. They save calls, but never shape an answer.
package solve

import "slices"

// Var is something that can be selected. The zero Var is none.
type Var int32

// Fact labels rules that hold or fall together, and is the unit of a core.
type Fact int32

// Always labels the rules that are taken for granted.
const Always Fact = 0

type ruleKind uint8

const (
	need      ruleKind = iota // of is selected only with one of list
	keep                      // no clause: the walk picks from list if it can
	wish                      // as keep, once every need is met
	forbid                    // none of list
	atMost                    // at most count of list
	exclusive                 // at most one of the count lists in groups[list:]
	admit                     // no clause: the walk assumes fact if it can
)

type rule struct {
	kind  ruleKind
	fact  Fact
	of    Var
	list  List
	count int32
}

// offers reports whether the walk may pick from r's list.
func (r *rule) offers() bool { return r.kind == need || r.kind == keep || r.kind == wish }

// Problem is a set of rules over variables. The zero Problem is empty.
//
// The order of calls is the order of preference: see Solve.
type Problem struct {
	vars   int32
	facts  int32
	rules  []rule
	pool   []Var  // the members of the lists
	spans  []span // by list
	groups []List
}

// Grow makes room for more rules and list members.
func (p *Problem) Grow(rules, members int) {
	p.rules = append(make([]rule, 0, len(p.rules)+rules), p.rules...)
	p.spans = append(make([]span, 0, len(p.spans)+rules), p.spans...)
	p.pool = append(make([]Var, 0, len(p.pool)+members), p.pool...)
}

// Extended returns a copy of p that can be added to without changing p.
func (p *Problem) Extended() *Problem {
	return &Problem{p.vars, p.facts, slices.Clip(p.rules), slices.Clip(p.pool), slices.Clip(p.spans), slices.Clip(p.groups)}
}

// NewVar adds a variable. They count up from 1.
func (p *Problem) NewVar() Var {
	p.vars++
	return Var(p.vars)
}

// NewFact adds a fact. They count up from 1.
func (p *Problem) NewFact() Fact {
	p.facts++
	return Fact(p.facts)
}

// Need says that of is selected only with one of options, best first. Where of
// is zero, one of options is selected in any case.
func (p *Problem) Need(f Fact, of Var, options List) {
	if len(p.rules) == cap(p.rules) {
		p.rules = slices.Grow(p.rules, len(p.rules)) // append grows a long slice by only a quarter
	}
	p.rules = append(p.rules, rule{kind: need, fact: f, of: of, list: options})
}

// Keep asks for one of options, if one fits, in turn with the needs of no variable.
func (p *Problem) Keep(f Fact, options List) {
	p.rules = append(p.rules, rule{kind: keep, fact: f, list: options})
}

// Wish asks for one of options if of is selected, and one fits with all needs.
func (p *Problem) Wish(f Fact, of Var, options List) {
	p.rules = append(p.rules, rule{kind: wish, fact: f, of: of, list: options})
}

// Forbid says that none of vars is selected.
func (p *Problem) Forbid(f Fact, vars List) {
	p.rules = append(p.rules, rule{kind: forbid, fact: f, list: vars})
}

// AtMost says that no more than count of vars are selected.
func (p *Problem) AtMost(f Fact, count int, vars List) {
	if count < len(p.Members(vars)) {
		p.rules = append(p.rules, rule{kind: atMost, fact: f, list: vars, count: int32(count)})
	}
}

// Exclusive says that at most one of groups has any selected member.
func (p *Problem) Exclusive(f Fact, groups ...List) {
	p.rules = append(p.rules, rule{kind: exclusive, fact: f, list: List(len(p.groups)), count: int32(len(groups))})
	p.groups = append(p.groups, groups...)
}

// Admit makes f a demand: it holds only if it can with the demands before it.
func (p *Problem) Admit(f Fact) {
	p.rules = append(p.rules, rule{kind: admit, fact: f})
}

// lists returns the lists that r is about.
func (p *Problem) lists(r *rule) []List {
	switch r.kind {
	case admit:
		return nil
	case exclusive:
		return p.groups[r.list:][:r.count]
	default:
		return []List{r.list}
	}
}
