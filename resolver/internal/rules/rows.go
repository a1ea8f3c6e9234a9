package rules

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// rowFrom is the number of versions from which ranges share one row of candidates.
const rowFrom = 32

// row is the candidates of a package that may be added, newest first.
type row struct {
	solve.Row
	start, end int // a run of places that is known to be filled
}

// cutOptions is optionsFor for a range of a package's many versions, at a cost
// that does not grow with the range. It reports false for any other target.
func (b *builder) cutOptions(ctx context.Context, t *model.Target) (solve.List, bool) {
	if t.Package == "" || b.Request.Policy.AddsWithOLMv1() {
		return 0, false
	}
	var pkg *model.Package
	for _, catalog := range b.State.Catalogs {
		if p := catalog.Package(t.Package); p != nil && pkg != nil {
			return 0, false
		} else if p != nil {
			pkg = p
		}
	}
	if pkg == nil || len(pkg.NewestFirst) < rowFrom {
		return 0, false
	}
	start, end, ok := t.Span(pkg)
	if !ok {
		return 0, false
	}
	r := b.rows[pkg]
	if r == nil {
		if b.rows == nil {
			b.rows = make(map[*model.Package]*row)
		}
		r = &row{Row: b.Clauses.NewRow(len(pkg.NewestFirst))}
		b.rows[pkg] = r
	}
	fill := func(from, to int) {
		for at := from; at < to; at++ {
			bundle := pkg.NewestFirst[at]
			b.Clauses.Fill(r.Row, at, b.addition(ctx, b.slot(pkg.Name), Offer{Bundle: bundle, Channel: bundle.Channel}))
		}
	}
	fill(start, min(end, r.start))
	fill(max(start, r.end), end)
	if start <= r.end && r.start <= end {
		r.start, r.end = min(start, r.start), max(end, r.end)
	} else if end-start > r.end-r.start {
		r.start, r.end = start, end
	}
	return b.Clauses.Cut(r.Row, start, end), true
}
