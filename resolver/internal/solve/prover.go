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
	assumed []z.Lit
}

// Prover returns a prover for p as it is now.
func (p *Problem) Prover(ctx context.Context) (*Prover, error) {
	shop := openWorkshop()
	defer shop.close()
	e, err := newEngine(ctx, shop, p, true)
	return &Prover{engine: e}, err
}

// Satisfiable reports whether all the facts of sets can hold together.
func (p *Prover) Satisfiable(ctx context.Context, sets ...[]Fact) (bool, error) {
	p.assumed = p.assumed[:0]
	for _, facts := range sets {
		for _, f := range facts {
			if m := p.selectors[f]; m != z.LitNull {
				p.assumed = append(p.assumed, m)
			}
		}
	}
	return p.satisfiable(ctx, p.assumed)
}

// Core shrinks facts that cannot hold together until they can without any one.
// It drops later facts before earlier ones, and keeps their order.
//
// Each fact that stays costs one call from the budget. Only those calls count,
// because their number does not depend on the course of gini's search. When the
// budget or the context runs out, the facts not yet tried stay too, and minimal
// is false.
func (p *Prover) Core(ctx context.Context, facts []Fact, budget *int) (core []Fact, minimal bool, err error) {
	if *budget <= 0 {
		return facts, false, nil
	}
	blamed := slices.Repeat([]bool{true}, int(p.gini.MaxVar())+1)
	var why []z.Lit
	blame := func() {
		clear(blamed)
		why = p.gini.Why(why[:0])
		for _, m := range why {
			blamed[m.Var()] = true
		}
	}

	core = make([]Fact, len(facts))
	kept := len(core) // core[kept:] are needed
	for i, f := range slices.Backward(facts) {
		if m := p.selectors[f]; m == z.LitNull || !blamed[m.Var()] {
			continue // it has no clause, or the last refutation stands without it
		}
		ok, err := p.Satisfiable(ctx, facts[:i], core[kept:])
		if err == nil && !ok {
			blame()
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
