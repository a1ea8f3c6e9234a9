package rules

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// Survey returns bundles that can each be installed by name, on a cluster that has
// nothing installed and does not list its APIs. It states all the catalogs as one
// problem, and may miss any bundle: it only spares the caller a plan for each.
func Survey(ctx context.Context, r *request.Request, bundles []*model.Bundle) (map[*model.Bundle]bool, error) {
	b := builder{
		Problem: &Problem{Request: r, State: r.Today, slots: make(map[string]*Slot, len(bundles))},
		barred:  nothingBarred{}, added: make(map[*model.Bundle]solve.Var, len(bundles)),
	}
	facts := 1
	for _, catalog := range r.Today.Catalogs {
		for _, p := range catalog.Packages() {
			facts += len(p.Targets)
		}
	}
	b.Candidates, b.Facts = make([]Candidate, 1, 1+len(bundles)), append(make([]*Fact, 0, facts), &noFact)
	b.Clauses.Grow(facts+len(bundles), facts)
	var wanted []solve.Var
	for i := range bundles {
		wanted = b.appendAdditions(ctx, wanted, bundles[i:i+1], nil)
	}
	// Every slot is open, so a dependency need not look through them.
	slots := b.Slots
	b.Slots = nil
	for v := solve.Var(1); int(v) < len(b.Candidates); v++ {
		if err := b.expand(ctx, v); err != nil {
			return nil, err
		}
	}
	b.Slots = append(slots, b.Slots...)
	for i, s := range b.Slots {
		s.place = i
	}
	b.separateVersions()
	b.forbidExcluded()
	b.separateConflicts(ctx)
	b.separateProviders()

	selectable, err := b.Clauses.Survey(ctx, wanted)
	installable := make(map[*model.Bundle]bool, len(selectable))
	for _, v := range selectable {
		installable[b.Candidates[v].Bundle] = true
	}
	return installable, err
}

type nothingBarred struct{}

func (nothingBarred) Change(string) bool                  { return false }
func (nothingBarred) Addition(string, *model.Target) bool { return false }
