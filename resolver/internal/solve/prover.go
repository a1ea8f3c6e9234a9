package solve

import (
	"context"
	"slices"

	"github.com/go-air/gini/z"
)

// Prover answers questions about any subset of a problem's facts. It does not
// see what is added to the problem after it was made.
type Prover struct {
	engine
	problem *Problem
	only    []int32 // by fact: its one rule, as an index plus one; or several
	assumed []z.Lit
}

// Prover returns a prover for p as it is now.
func (p *Problem) Prover(ctx context.Context) (*Prover, error) {
	space := borrowScratch()
	defer space.close()
	e, err := newEngine(ctx, space, p, true)
	e.literals = literals{slices.Clone(e.variables), slices.Clone(e.selectors)}
	only := make([]int32, p.facts+1)
	for i := range p.rules {
		if r := &p.rules[i]; r.kind != admit && only[r.fact] == 0 {
			only[r.fact] = int32(i + 1)
		} else if r.kind != admit {
			only[r.fact] = several
		}
	}
	return &Prover{engine: e, problem: p, only: only}, err
}

// Satisfiable reports whether all the facts of sets can hold together.
func (p *Prover) Satisfiable(ctx context.Context, sets ...[]Fact) (bool, error) {
	p.assume(sets...)
	return p.satisfiable(ctx, p.assumed)
}

// Each reports, for each of probes, whether it can hold with given. It tries them
// together, and alone only those that a refutation blames.
func (p *Prover) Each(ctx context.Context, given, probes []Fact) ([]bool, error) {
	holds := slices.Repeat([]bool{true}, len(probes))
	for rest := slices.Clone(probes); len(rest) > 0; {
		if ok, err := p.Satisfiable(ctx, given, rest); ok || err != nil {
			return holds, err
		}
		why := p.gini.Why(nil)
		blamed := slices.DeleteFunc(slices.Clone(rest), func(f Fact) bool { return !slices.Contains(why, p.selectors[f]) })
		if len(blamed) == 0 {
			blamed = slices.Clone(rest)
		}
		for _, f := range blamed {
			ok, err := p.Satisfiable(ctx, given, []Fact{f})
			if err != nil {
				return nil, err
			}
			holds[slices.Index(probes, f)] = ok
		}
		rest = slices.DeleteFunc(rest, func(f Fact) bool { return slices.Contains(blamed, f) })
	}
	return holds, nil
}

func (p *Prover) assume(sets ...[]Fact) {
	p.assumed = p.assumed[:0]
	for _, facts := range sets {
		for _, f := range facts {
			if m := p.selectors[f]; m != z.LitNull {
				p.assumed = append(p.assumed, m)
			}
		}
	}
}

// assumeBroken also assumes that f does not hold, as far as literals can say it.
// Left alone, gini would first try to keep f, and so prove the whole again.
func (p *Prover) assumeBroken(f Fact) {
	p.assumed = append(p.assumed, p.selectors[f].Not())
	if p.only[f] == several || p.problem.rules[p.only[f]-1].kind != need {
		return
	}
	for _, v := range p.problem.Members(p.problem.rules[p.only[f]-1].list) {
		if m := p.variables[v]; m != z.LitNull {
			p.assumed = append(p.assumed, m.Not())
		}
	}
}

// Core shrinks facts that cannot hold together until they can without any one.
// It drops later facts before earlier ones, and keeps their order.
//
// Each fact that stays costs one call from the budget. Only those calls count,
// because their number does not depend on the course of gini's search. When the
// budget runs out, the facts not yet tried stay too, and minimal
// is false.
func (p *Prover) Core(ctx context.Context, facts []Fact, budget *int) (core []Fact, minimal bool, err error) {
	if *budget <= 0 {
		return facts, false, nil
	}
	// By gini's variable: the selectors that the last refutation rests on.
	blamed := slices.Repeat([]bool{true}, int(p.gini.MaxVar())+1)
	var why []z.Lit
	core = make([]Fact, len(facts))
	kept := len(core) // core[kept:] are needed
	for i, f := range slices.Backward(facts) {
		if m := p.selectors[f]; m == z.LitNull || !blamed[m.Var()] {
			continue
		}
		p.assume(facts[:i], core[kept:])
		p.assumeBroken(f)
		ok, err := p.satisfiable(ctx, p.assumed)
		if err == nil && !ok {
			// A refutation that needs f broken stands only with the last, which needs it whole.
			if why = p.gini.Why(why[:0]); !slices.ContainsFunc(why, func(m z.Lit) bool { return !m.IsPos() }) {
				clear(blamed)
			}
			for _, m := range why {
				blamed[m.Var()] = true
			}
			continue
		}
		kept--
		core[kept] = f
		if *budget--; err != nil || *budget <= 0 && i > 0 {
			return slices.Concat(facts[:i], core[kept:]), false, err
		}
	}
	return core[kept:], true, nil
}
