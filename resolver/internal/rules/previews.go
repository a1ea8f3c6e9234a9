package rules

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// previews says which prereleases of charts are candidates though no install names them:
// those that some dependency has no other match for. Such a one is a last resort for
// its own package's slot, and for every other dependency that it matches.
type previews struct {
	admitted map[*model.Bundle]bool // known before the problem is stated
	sought   []*model.Bundle        // found while it is
	withheld map[*model.Bundle]bool // left out somewhere, for not being admitted
}

// admitMore admits what is sought, and reports whether the problem must be stated again.
func (p *previews) admitMore() bool {
	if !slices.ContainsFunc(p.sought, func(b *model.Bundle) bool { return p.withheld[b] }) {
		return false
	}
	if p.admitted == nil {
		p.admitted = map[*model.Bundle]bool{}
	}
	for _, b := range p.sought {
		p.admitted[b] = true
	}
	p.sought, p.withheld = nil, nil
	return true
}

// withhold reports whether b must be left out.
func (p *previews) withhold(b *model.Bundle) bool {
	if !b.Preview || p.admitted[b] {
		return false
	}
	if p.withheld == nil {
		p.withheld = map[*model.Bundle]bool{}
	}
	p.withheld[b] = true
	return true
}

// seekPreviews reports whether a dependency has no other match than prereleases, and notes them if so.
func (b *builder) seekPreviews(ctx context.Context, t *model.Target) bool {
	if !slices.ContainsFunc(b.State.Catalogs, (*model.Catalog).HasPreviews) {
		return false
	}
	var matches []*model.Bundle
	for _, c := range b.State.Catalogs {
		bundles, _ := c.Matching(ctx, t) // one that costs too much matches nothing
		if slices.ContainsFunc(bundles, func(b *model.Bundle) bool { return !b.Preview && b.Channel != nil }) {
			return false
		}
		matches = append(matches, bundles...)
	}
	b.previews.sought = append(b.previews.sought, matches...)
	return true
}

// lastResorts returns the admitted prereleases that a slot can reach, unless its
// install says for itself which versions it takes.
func (b *builder) lastResorts(s *Slot, c Choices) []Offer {
	if c.Miss != "" || c.Channel == nil || !c.Channel.Loose || b.pilot != nil || s.Install != nil && s.Install.Pinned() {
		return nil
	}
	var resorts []Offer
	for i, e := range c.Channel.Entries {
		if e.Bundle.Preview && (s.Installed == nil || c.Channel.Newer(i, s.Installed.Bundle)) && !b.previews.withhold(e.Bundle) {
			resorts = append(resorts, Offer{Bundle: e.Bundle, Channel: c.Channel.Channel})
		}
	}
	return resorts
}

func (b *builder) previewsLast(vars []solve.Var) {
	rank := func(v solve.Var) int {
		if b.Candidates[v].Bundle.Preview {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(vars, func(x, y solve.Var) int { return rank(x) - rank(y) })
}
