package solve

import "github.com/go-air/gini/z"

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
	options, shared := e.problem.Members(r.list)[:e.lengths[r.list]], &e.shared[r.list]
	switch {
	case len(options) <= 2 || *shared == z.LitNull:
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
func (e *encoder) oneOf(options []Var, conditions ...z.Lit) {
	members := e.members(options)
	if len(members) > plainUpTo {
		all := members
		members = members[:0]
		for len(all) > 0 {
			start, run := all[0].Var(), z.Var(1)
			for int(run) < len(all) && all[run].Var() == start+run {
				run++
			}
			all = all[run:]
			for end := start + run; start < end; {
				size := z.Var(1)
				for start%(size*blockSize) == 0 && start+size*blockSize <= end {
					size *= blockSize
				}
				members, start = append(members, e.someOf(block{start, size})), start+size
			}
		}
	}
	e.unless(conditions...)
	e.end(members...)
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
