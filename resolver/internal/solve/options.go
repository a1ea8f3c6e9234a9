package solve

import (
	"slices"

	"github.com/go-air/gini/z"
)

const (
	// plainUpTo is the longest list of options that is one plain clause.
	plainUpTo = 64
	// blockSize is how many variables, or smaller blocks, make a block.
	blockSize = 8
)

// block is a run of gini's variables, whose size is a power of blockSize and
// divides its start.
type block struct{ start, size z.Var }

func (e *encoder) need(selector z.Lit, r *rule) {
	of := e.variables[r.of]
	if of == z.LitNull && selector == z.LitNull {
		of = alwaysVar.Pos()
	}
	start, shared := e.problem.spans[r.list].start, &e.shared[r.list]
	options := span{start, start + e.lengths[r.list]}
	switch {
	case e.lengths[r.list] <= 2 || *shared == z.LitNull:
		*shared = alwaysVar.Pos() // seen once
		e.oneOf(options, selector, of)
		return
	case *shared == alwaysVar.Pos():
		*shared = e.fresh()
		e.oneOf(options, *shared)
	}
	e.unless(selector, of)
	e.end(*shared)
}

// oneOf writes that conditions call for one of options. A long list is mostly
// runs of versions that overlap those of other lists, and is spelt in blocks:
// otherwise n ranges over n versions would take n² literals.
func (e *encoder) oneOf(options span, conditions ...z.Lit) {
	var members []z.Lit
	if options.end-options.start <= plainUpTo {
		members = e.members(e.problem.pool[options.start:options.end])
	} else {
		members = e.buffer[:0]
		for at := options.start; at < options.end; {
			start, run := e.variables[e.problem.pool[at]].Var(), min(e.runAt(at), options.end-at)
			at += run
			for end := start + z.Var(run); start < end; {
				size := z.Var(1)
				for start%(size*blockSize) == 0 && start+size*blockSize <= end {
					size *= blockSize
				}
				members, start = append(members, e.someOf(block{start, size})), start+size
			}
		}
		e.buffer = members
	}
	e.unless(conditions...)
	e.end(members...)
}

// runAt returns how many of gini's variables are consecutive from a place in the pool.
func (e *encoder) runAt(at int32) int32 {
	if pool := e.problem.pool; len(e.runs) == 0 {
		e.runs = zeroed(e.runs, len(pool))
		for i, v := range slices.Backward(pool) {
			if e.runs[i] = 1; i+1 < len(pool) && e.variables[pool[i+1]].Var() == e.variables[v].Var()+1 {
				e.runs[i] += e.runs[i+1]
			}
		}
	}
	return e.runs[at]
}

// someOf returns a literal that calls for one of a block.
func (e *encoder) someOf(b block) z.Lit {
	if b.size == 1 {
		return b.start.Pos()
	}
	m, ok := e.blocks[b]
	if !ok {
		var parts [blockSize]z.Lit
		for i := range z.Var(blockSize) {
			parts[i] = e.someOf(block{b.start + i*b.size/blockSize, b.size / blockSize})
		}
		if e.blocks == nil {
			e.blocks = make(map[block]z.Lit)
		}
		m = e.fresh()
		e.blocks[b] = m
		e.unless(m)
		e.end(parts[:]...)
	}
	return m
}
