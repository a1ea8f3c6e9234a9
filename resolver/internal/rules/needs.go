package rules

import (
	"context"
	"errors"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// optionsKey identifies a list of options: their order depends on the dependent's catalog.
type optionsKey struct {
	target *model.Target
	home   *model.Catalog
}

// expand states what a node demands.
func (h *Hop) expand(ctx context.Context, v solve.Var) error {
	n := h.Nodes[v]
	if v == n.Slot.Stay {
		return h.expandInstalled(ctx, v)
	}
	cause, err := h.exclusion(ctx, &n)
	if err != nil {
		return err
	}
	if cause.Reason != "" {
		cause.Kind = tenonv1.FactKind_FACT_KIND_EXCLUDED
		h.Nodes[v].Excluded = h.share(v, cause)
		// Only an install's best candidate has all its unmet needs reported.
		if n.Slot.Install == nil || v != n.Slot.Vars[0] || cause.Reason == tenonv1.ReasonInvalidBundle {
			return nil
		}
	}

	policy := h.Request.Policy
	for _, c := range n.Bundle.Constraints {
		switch intent := policy.Intent(c); {
		case c.Kind == model.Excludes && intent == required && h.State.Applies(c):
			h.share(v, Fact{Kind: tenonv1.FactKind_FACT_KIND_CONFLICTS, Constraint: c, Target: c.Target})
		case !h.wants(n.Bundle, c):
		case intent == required:
			options, err := h.optionsFor(ctx, c.Target, n.Bundle.Catalog)
			if err != nil {
				return err
			}
			f := Fact{Kind: tenonv1.FactKind_FACT_KIND_REQUIRES, Constraint: c, Target: c.Target, Others: h.Problem.Members(options)}
			h.Problem.Need(h.share(v, f), v, options)
		case intent == tenonv1.Intent_INTENT_RECOMMENDED:
			if err := h.wish(ctx, v, c.Target); err != nil {
				return err
			}
		}
	}
	return h.wishForResources(ctx, v)
}

// wants reports whether c is a dependency of b that takes another bundle to meet.
func (h *Hop) wants(b *model.Bundle, c *model.Constraint) bool {
	return c.Kind == model.Requires && h.Request.Policy.Binds() && h.State.Applies(c) && h.State.Wants(b, c.Target)
}

// expandInstalled keeps what holds today, and demands the rest where it fits.
func (h *Hop) expandInstalled(ctx context.Context, v solve.Var) error {
	s := h.Nodes[v].Slot
	b, home := s.Installed.Bundle, h.Request.Catalog(s.Installed.CatalogName())
	for _, c := range b.Constraints {
		if h.Request.Policy.Intent(c) != required {
			continue
		}
		f := Fact{Slot: s, Constraint: c, Target: c.Target}
		if c.Kind == model.Excludes && h.State.Applies(c) {
			f.Kind, f.Vars = tenonv1.FactKind_FACT_KIND_CONFLICTS, []solve.Var{v}
			h.AddFact(f)
		}
		if !h.wants(b, c) {
			continue
		}
		f.Demand = len(h.State.Matching(c.Target)) == 0
		if f.Demand && h.Veto(s.Package, c.Target) != nil {
			continue
		}
		options, err := h.optionsFor(ctx, c.Target, home)
		if err != nil {
			return err
		}
		f.Kind, f.Vars, f.Others = tenonv1.FactKind_FACT_KIND_REQUIRES, []solve.Var{v}, h.Problem.Members(options)
		id := h.AddFact(f)
		h.Problem.Need(id, v, options)
		if f.Demand {
			h.repairs = append(h.repairs, id)
		}
	}
	return nil
}

func (h *Hop) wish(ctx context.Context, v solve.Var, t *model.Target) error {
	n := h.Nodes[v]
	if !h.Request.Policy.Adds() || h.Veto(n.Slot.Package, t) != nil {
		return nil
	}
	options, err := h.optionsFor(ctx, t, n.Bundle.Catalog)
	if err == nil {
		h.Problem.Wish(h.AddFact(Fact{Slot: n.Slot, Target: t}), v, options)
	}
	return err
}

// wishForResources asks for a provider of each recommended resource's API.
func (h *Hop) wishForResources(ctx context.Context, v solve.Var) error {
	cluster, b := h.State.Cluster, h.Nodes[v].Bundle
	if !cluster.KnowsAPIs() {
		return nil
	}
	for i := range b.Resources {
		r := &b.Resources[i]
		if !r.Exempt && h.Request.Policy.ResourceIntent(r) == tenonv1.Intent_INTENT_RECOMMENDED && !cluster.Serves(r.API) {
			if err := h.wish(ctx, v, model.APITarget(r.API)); err != nil {
				return err
			}
		}
	}
	return nil
}

// optionsFor returns the nodes that match t, best first. Those of requested and
// installed packages lead, in no order that matters: the walk settles them all
// before any dependency.
func (h *Hop) optionsFor(ctx context.Context, t *model.Target, home *model.Catalog) (solve.List, error) {
	key := optionsKey{t, home}
	if list, ok := h.options[key]; ok {
		return list, nil
	}
	vars := h.matching(t, func(s *Slot) bool { return !s.Open() })
	if policy, named := h.Request.Policy, h.Slot(t.Package); policy.Adds() && (named == nil || named.Open()) {
		closed := len(vars)
		for _, catalog := range h.Request.From(home) {
			bundles, err := catalog.Matching(ctx, t)
			if err != nil && !errors.Is(err, model.ErrTooCostly) {
				return 0, err
			}
			vars = h.offer(vars, bundles)
		}
		if policy.Prefers() {
			slices.SortStableFunc(vars[closed:], func(a, b solve.Var) int {
				return policy.ComparePreference(h.Nodes[a].Slot.Package, h.Nodes[b].Slot.Package)
			})
		}
	}
	if h.options == nil {
		h.options = make(map[optionsKey]solve.List)
	}
	h.options[key] = h.Problem.NewList(vars...)
	return h.options[key], ctx.Err()
}

// offer appends the nodes of those bundles that may be added as a dependency.
func (h *Hop) offer(vars []solve.Var, bundles []*model.Bundle) []solve.Var {
	if h.added == nil {
		h.added = make(map[*model.Bundle]solve.Var, len(bundles))
	}
	vars = slices.Grow(vars, len(bundles))
	var s *Slot
	for _, b := range bundles {
		if b.Channel == nil {
			break
		}
		if s == nil || s.Package != b.Package {
			s = h.slot(b.Package)
		}
		if !s.Open() {
			continue
		}
		v, ok := h.added[b]
		if !ok {
			v = h.addNode(s, Offer{b, b.Channel})
			h.added[b] = v
		}
		vars = append(vars, v)
	}
	return vars
}

// matching returns the nodes that match t, in those slots that pass a test.
func (h *Hop) matching(t *model.Target, test func(*Slot) bool) []solve.Var {
	among := h.Slots
	if t.Package != "" {
		among = nil
		if s := h.Slot(t.Package); s != nil {
			among = []*Slot{s}
		}
	} else if t.API != "" && len(among) > scanUpTo && exact(t.API) {
		among = h.slotsProviding(t.API)
	}
	var vars []solve.Var
	for _, s := range among {
		if !test(s) {
			continue
		}
		for _, v := range s.Vars {
			if t.Matches(h.Nodes[v].Bundle) {
				vars = append(vars, v)
			}
		}
	}
	return vars
}
