package solve

import (
	"context"
	"slices"
	"time"

	"github.com/go-air/gini/z"

	"github.com/tenon-resolver/tenon/internal/progress"
)

// Survey returns some of wanted: those that it finds in a solution. It asks for as
// many at once as it can, and stops when a round no longer pays. Which it misses
// depends on the course of the search, so a caller must ask of each of those.
func (p *Problem) Survey(ctx context.Context, wanted []Var) ([]Var, error) {
	for _, v := range wanted {
		p.Keep(Always, p.NewList(v))
	}
	space := borrowScratch()
	defer space.close()
	e, err := newEngine(ctx, space, p, false)
	if err != nil {
		return nil, err
	}
	var found []Var
	for pending := slices.Clone(wanted); len(pending) > 0; {
		together := e.compatible(pending)
		if ok, err := e.solveMost(ctx, together); !ok {
			return found, err
		}
		before := len(found)
		pending = slices.DeleteFunc(pending, func(v Var) bool {
			selected := e.gini.Value(e.variables[v])
			if selected {
				found = append(found, v)
			}
			return selected
		})
		if len(found)-before <= int(p.vars)/varsPerProblem {
			break
		}
	}
	return found, nil
}

const (
	// A round costs about as much as a small problem for every so many variables.
	varsPerProblem = 2000
	// surveySearch is how long one search of a survey may take.
	surveySearch = time.Second
	// surveyRefusals is how many of a round's searches may fail.
	surveyRefusals = 64
)

// compatible returns the literals of those vars that propagation lets stand with
// the ones before them.
func (e *engine) compatible(vars []Var) []z.Lit {
	h := propagator{engine: e, open: true}
	var taken []z.Lit // one for each open scope but the first
	if h.test(alwaysVar.Pos()) {
		for _, v := range vars {
			m := e.variables[v]
			if e.gini.Value(m) || e.gini.Value(m.Not()) {
				continue
			}
			taken = append(taken, m)
			for holds := h.test(m); !holds && len(taken) > 0; holds = e.gini.Untest() != unsat {
				taken = taken[:len(taken)-1]
			}
		}
	}
	for range len(taken) + 1 {
		e.gini.Untest()
	}
	return taken
}

// solveMost looks for a solution with most of assumptions, and gives up those that
// a refutation rests on.
func (e *engine) solveMost(ctx context.Context, assumptions []z.Lit) (bool, error) {
	for range surveyRefusals {
		if err := progress.Pace(ctx, 0); err != nil {
			return false, err
		}
		e.gini.Assume(alwaysVar.Pos())
		e.gini.Assume(assumptions...)
		if result := e.gini.Try(surveySearch); result != unsat {
			return result == sat, nil
		}
		why := e.gini.Why(nil)
		slices.Sort(why)
		assumptions = slices.DeleteFunc(assumptions, func(m z.Lit) bool {
			_, blamed := slices.BinarySearch(why, m)
			return blamed
		})
	}
	return false, nil
}
