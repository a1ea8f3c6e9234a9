package solve

// List is a list of variables. Rules that share one share its clause.
type List int32

// span is a list's place in the pool. Lists may overlap there, so that n ranges
// over n versions take linear room and time.
type span struct{ start, end int32 }

// NewList copies vars, which must all differ, into a list.
func (p *Problem) NewList(vars ...Var) List {
	start := int32(len(p.pool))
	p.pool = append(p.pool, vars...)
	p.spans = append(p.spans, span{start, int32(len(p.pool))})
	return List(len(p.spans) - 1)
}

// Row is a sequence of variables that is filled in as lists are cut from it.
type Row struct{ start int32 }

// NewRow makes an empty row.
func (p *Problem) NewRow(length int) Row {
	row := Row{int32(len(p.pool))}
	p.pool = append(p.pool, make([]Var, length)...)
	return row
}

// Fill sets a place in a row. The variables of a row must all differ.
func (p *Problem) Fill(r Row, at int, v Var) { p.pool[int(r.start)+at] = v }

// Cut returns the list of a row's places from start up to end, which must be filled.
func (p *Problem) Cut(r Row, start, end int) List {
	p.spans = append(p.spans, span{r.start + int32(start), r.start + int32(end)})
	return List(len(p.spans) - 1)
}

// Members returns the variables of a list. The caller must not change them.
func (p *Problem) Members(l List) []Var {
	s := p.spans[l]
	return p.pool[s.start:s.end:s.end]
}
