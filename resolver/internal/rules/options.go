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
	named := b.Slot(t.Package)
	adds := b.Request.Policy.Adds() && (named == nil || named.Open())
	list, ok := solve.List(0), false
	if adds {
		list, ok = b.cutOptions(ctx, t)
	}
	if !ok {
		vars, err := b.listOptions(ctx, t, home, adds)
		if err != nil {
			return 0, err
		}
		list = b.Clauses.NewList(vars...)
	}
	if b.options == nil {
		b.options = make(map[optionsKey]solve.List)
	}
	b.options[key] = list
	return list, ctx.Err()
}

func (b *builder) listOptions(ctx context.Context, t *model.Target, home *model.Catalog, adds bool) ([]solve.Var, error) {
	var vars []solve.Var
	if t.Package == "" || !adds {
		vars = b.matching(t, func(s *Slot) bool { return !s.Open() })
	}
	onlyPreviews := b.seekPreviews(ctx, t)
	if policy := b.Request.Policy; adds {
		settled := len(vars)
		for _, catalog := range b.State.Catalogs.StartingWith(home) {
			bundles, err := catalog.Matching(ctx, t)
			if err != nil && !errors.Is(err, model.ErrTooCostly) {
				return nil, err
			}
			if catalog.HasPreviews() && !onlyPreviews {
				bundles = slices.DeleteFunc(slices.Clone(bundles), b.previews.withhold)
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
		if len(b.previews.admitted) > 0 {
			b.previewsLast(vars[settled:])
		}
	}
	return vars, nil
}

// appendAdditions appends the candidates of those bundles that may be added as a dependency.
// They match t, unless it is nil.
func (b *builder) appendAdditions(ctx context.Context, vars []solve.Var, bundles []*model.Bundle, t *model.Target) []solve.Var {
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
		v := b.addition(ctx, s, Offer{Bundle: bundle, Channel: channel})
		// A chart may arrive with fewer CRDs than its catalog lists.
		if arriving := b.Candidates[v].Bundle; arriving == bundle || t == nil || t.Matches(arriving) {
			vars = append(vars, v)
		}
	}
	return vars
}

// addition returns the candidate of a bundle in an open slot, made if need be.
func (b *builder) addition(ctx context.Context, s *Slot, offer Offer) solve.Var {
	v, ok := b.added[offer.Bundle]
	if !ok {
		if b.added == nil {
			b.added = make(map[*model.Bundle]solve.Var)
		}
		v = b.addOffer(ctx, s, offer)
		b.added[offer.Bundle] = v
	}
	return v
}

// matching returns the candidates that match t, in those slots that pass a test.
func (b *builder) matching(t *model.Target, test func(*Slot) bool) []solve.Var {
	var vars []solve.Var
	for _, s := range b.slotsFor(t) {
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
