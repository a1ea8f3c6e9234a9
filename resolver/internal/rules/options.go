package rules

import (
	"context"
	"errors"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// optionsKey identifies a list of options: their order depends on the dependent's catalog.
type optionsKey struct {
	target *model.Target
	home   *model.Catalog
}

// optionsFor returns the candidates that match t, best first. Those of requested
// and installed packages lead, in no order that matters: the walk settles them
// all before any dependency.
func (b *builder) optionsFor(ctx context.Context, t *model.Target, home *model.Catalog) (solve.List, error) {
	key := optionsKey{t, home}
	if list, ok := b.options[key]; ok {
		return list, nil
	}
	vars := b.matching(t, func(s *Slot) bool { return !s.Open() })
	if slices.ContainsFunc(vars, b.isUnaskedPreview) && !b.onlyPreviewsMatch(ctx, t) {
		vars = slices.DeleteFunc(vars, b.isUnaskedPreview)
	}
	if policy, named := b.Request.Policy, b.Slot(t.Package); policy.Adds() && (named == nil || named.Open()) {
		settled := len(vars)
		for _, catalog := range b.State.Catalogs.StartingWith(home) {
			bundles, err := catalog.Matching(ctx, t)
			if err != nil && !errors.Is(err, model.ErrTooCostly) {
				return 0, err
			}
			if slices.ContainsFunc(bundles, isPreview) && !b.onlyPreviewsMatch(ctx, t) {
				bundles = slices.DeleteFunc(slices.Clone(bundles), isPreview)
			}
			if policy.AddsWithOLMv1() {
				bundles = b.rankedAsOLMv1(bundles)
			}
			vars = b.appendAdditions(ctx, vars, bundles, t)
		}
		if policy.Prefers() {
			slices.SortStableFunc(vars[settled:], func(x, y solve.Var) int {
				return policy.ComparePreference(b.Candidates[x].Slot.Package, b.Candidates[y].Slot.Package)
			})
		}
	}
	if b.options == nil {
		b.options = make(map[optionsKey]solve.List)
	}
	b.options[key] = b.Clauses.NewList(vars...)
	return b.options[key], ctx.Err()
}

// appendAdditions appends the candidates of those bundles that may be added as a dependency.
// They match t, unless it is nil.
func (b *builder) appendAdditions(ctx context.Context, vars []solve.Var, bundles []*model.Bundle, t *model.Target) []solve.Var {
	if b.added == nil {
		b.added = make(map[*model.Bundle]solve.Var, len(bundles))
	}
	vars = slices.Grow(vars, len(bundles))
	var s *Slot
	for _, bundle := range bundles {
		channel := bundle.Channel
		if b.Request.Policy.AddsWithOLMv1() {
			channel = b.anyChannel(bundle)
		}
		if channel == nil {
			break
		}
		if s == nil || s.Package != bundle.Package {
			s = b.slot(bundle.Package)
		}
		if !s.Open() {
			continue
		}
		v, ok := b.added[bundle]
		if !ok {
			v = b.addOffer(ctx, s, Offer{bundle, channel})
			b.added[bundle] = v
		}
		// A chart may arrive with fewer CRDs than its catalog lists.
		if arriving := b.Candidates[v].Bundle; arriving == bundle || t == nil || t.Matches(arriving) {
			vars = append(vars, v)
		}
	}
	return vars
}

// matching returns the candidates that match t, in those slots that pass a test.
func (b *builder) matching(t *model.Target, test func(*Slot) bool) []solve.Var {
	among := b.Slots
	if t.Package != "" {
		among = nil
		if s := b.Slot(t.Package); s != nil {
			among = []*Slot{s}
		}
	} else if t.API != "" && t.API.Exact() {
		among = b.slotsProviding(t.API)
	}
	var vars []solve.Var
	for _, s := range among {
		if !test(s) {
			continue
		}
		for _, v := range s.Vars {
			if t.Matches(b.Candidates[v].Bundle) {
				vars = append(vars, v)
			}
		}
	}
	return vars
}
