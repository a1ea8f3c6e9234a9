package solve

import (
	"slices"
	"sync"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

const (
	// spareUpTo is the most literals that a solver may hold and be kept.
	spareUpTo = 64
	// keptLiterals is the largest buffer that outlives its problem.
	keptLiterals = 1 << 20
)

// scratch is what one goroutine reuses from problem to problem.
//
// A new gini allocates 35 KB however small its problem, and most problems have
// the same few clauses: take a bundle, or take one of two. Demands are only
// assumptions, so a solver with those very clauses can be asked again.
type scratch struct {
	encoder
	walk   walk
	spares [32]spare
	oldest int
}

type spare struct {
	gini *gini.Gini // nil while in use
	vars z.Var
	lits []z.Lit
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratchPool.Get().(*scratch) }

func (w *scratch) close() {
	w.walk.problem = nil
	if cap(w.lits) <= keptLiterals {
		scratchPool.Put(w)
	}
}

// find returns the place for a solver with the clauses last encoded, or nil.
func (w *scratch) find() *spare {
	for i := range w.spares {
		if s := &w.spares[i]; s.vars == w.vars && slices.Equal(s.lits, w.lits) {
			return s
		}
	}
	return nil
}

// take returns a solver with the clauses last encoded.
func (w *scratch) take() *gini.Gini {
	s := w.find()
	if s == nil || s.gini == nil {
		return w.load()
	}
	g := s.gini
	s.gini = nil
	return g
}

// giveBack keeps the solver last taken, which must have met no conflict.
func (w *scratch) giveBack(g *gini.Gini) {
	if len(w.lits) > spareUpTo || w.vars > spareUpTo {
		return
	}
	s := w.find()
	if s == nil {
		s, w.oldest = &w.spares[w.oldest], (w.oldest+1)%len(w.spares)
		s.vars, s.lits = w.vars, append(s.lits[:0], w.lits...)
	}
	s.gini = g
}
