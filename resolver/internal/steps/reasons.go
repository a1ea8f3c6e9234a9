package steps

import (
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// This file has the reasons for which one move of a hop waits for another.

func (h *hopOrdering) changes(name string) bool {
	_, ok := h.index[name]
	return ok
}

// takeovers makes a new bundle wait until those that it clashes with are gone.
func (h *hopOrdering) takeovers() []edge {
	var edges []edge
	var leaving, forbidding []int
	for i, m := range h.own {
		if m.drops() {
			if leaving = append(leaving, i); state.MayForbid(m.From.Bundle) {
				forbidding = append(forbidding, i)
			}
		}
	}
	for i, m := range h.own {
		if !m.brings() || len(leaving) == 0 {
			continue
		}
		for _, api := range m.To.Owned() {
			for _, owner := range h.hop.State.Providing(api) {
				if j, ok := h.index[owner.Package]; ok && owner.Owns(api) {
					edges = append(edges, edge{i, j})
				}
			}
		}
		rivals := forbidding
		if state.MayForbid(m.To.Bundle) {
			rivals = leaving
		}
		for _, j := range rivals {
			if h.conflict(m.To.Bundle, h.own[j].From.Bundle) {
				edges = append(edges, edge{i, j})
			}
		}
	}
	return edges
}

func (o *ordering) conflict(a, b *model.Bundle) bool {
	return o.End().Forbids(a, b) || o.End().Forbids(b, a)
}

// dependencies makes a bundle wait for what it uses, and a removal for the
// removals of its users.
func (h *hopOrdering) dependencies() (hard, soft []edge) {
	constraints := 0
	for _, m := range h.own {
		constraints += len(m.Subject().Constraints)
	}
	hard = make([]edge, 0, constraints)
	add := func(e edge, isHard bool) {
		if isHard {
			hard = append(hard, e)
		} else {
			soft = append(soft, e)
		}
	}
	for i, m := range h.own {
		if m.To != nil {
			h.used(h.hop.After, m.To.Bundle, h.changes, func(name string, isHard bool) { add(edge{i, h.index[name]}, isHard) })
			continue
		}
		h.used(h.hop.State, m.From.Bundle, h.changes, func(name string, isHard bool) {
			if j := h.index[name]; h.own[j].To == nil {
				add(edge{j, i}, isHard)
			}
		})
	}
	return hard, soft
}

// handovers makes a provider that stops meeting a need wait for the dependent's
// own move, or else for the provider that takes its place.
func (h *hopOrdering) handovers() []edge {
	var edges []edge
	for _, dependent := range h.hop.State.Installed {
		for use := range rules.Uses(h.Request.Policy, h.hop.State, dependent.Bundle) {
			for _, provider := range use.Providers {
				i, ok := h.index[provider.Package]
				if !ok || !use.Orders() {
					continue
				}
				if to := h.own[i].To; to != nil && (use.Target == nil || use.Target.Matches(to.Bundle)) {
					continue
				}
				first := []*state.Installed{dependent}
				if use.Target != nil && h.hop.After.Has(dependent.Bundle) {
					first = h.hop.After.Matching(use.Target)
				}
				for _, other := range first {
					if j, ok := h.index[other.Package]; ok {
						edges = append(edges, edge{i, j})
					}
				}
			}
		}
	}
	return edges
}

// used calls found for each changing package that b uses in a state, directly or
// through packages that do not change. hard says whether every use on the way is.
func (o *ordering) used(s *state.State, b *model.Bundle, changes func(name string) bool, found func(name string, hard bool)) {
	seen := make(map[string]bool) // true once passed on a way that is hard
	var visit func(b *model.Bundle, hard bool)
	visit = func(b *model.Bundle, hard bool) {
		for use := range rules.Uses(o.Request.Policy, s, b) {
			if !use.Orders() {
				continue
			}
			hard := hard && use.Hard
			for _, provider := range use.Providers {
				if changes(provider.Package) {
					found(provider.Package, hard)
				} else if wasHard, ok := seen[provider.Package]; !ok || hard && !wasHard {
					seen[provider.Package] = hard
					visit(provider.Bundle, hard)
				}
			}
		}
	}
	visit(b, true)
}
