package solve

import (
	"context"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"

	"github.com/tenon-resolver/tenon/internal/progress"
)

// gini's results.
const (
	unsat = -1
	sat   = 1
)

// shortestSlice is how long gini first searches before a look at the context.
const shortestSlice = 50 * time.Millisecond

// About what a request holds for a problem's variable with the candidate behind it,
// and for a variable and a literal in gini.
const bytesPerCandidate, bytesPerVariable, bytesPerLiteral = 700, 300, 24

// engine is gini, loaded with one problem.
type engine struct {
	gini *gini.Gini
	literals
	size *progress.Size // or nil
}

// newEngine loads p, with the buffers and spare solvers of a scratch space.
func newEngine(ctx context.Context, w *scratch, p *Problem, switchable bool) (engine, error) {
	if err := ctx.Err(); err != nil {
		return engine{}, err
	}
	literals, err := w.encode(p, switchable)
	if err != nil {
		return engine{}, err
	}
	if err := progress.Pace(ctx, bytesPerCandidate*int64(p.vars)+bytesPerVariable*int64(w.vars)+bytesPerLiteral*int64(len(w.lits))); err != nil {
		return engine{}, err
	}
	size := progress.SizeFrom(ctx)
	if size != nil {
		size.Variables += int(p.vars)
	}
	return engine{w.take(), literals, size}, nil
}

// satisfiable asks gini whether assumptions can all hold.
func (e *engine) satisfiable(ctx context.Context, assumptions []z.Lit) (bool, error) {
	if e.size != nil {
		e.size.SolverCalls++
	}
	// Each slice starts its descent again, so they lengthen until one can end.
	for spent := time.Duration(0); ; {
		if err := progress.Pace(ctx, 0); err != nil {
			return false, err
		}
		slice := shortestSlice + spent/8
		e.gini.Assume(alwaysVar.Pos())
		e.gini.Assume(assumptions...)
		if result := e.gini.Try(slice); result != 0 {
			return result == sat, nil
		}
		spent += slice
	}
}
