package rules

import (
	"context"
	"errors"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const required = tenonv1.Intent_INTENT_REQUIRED

// Applies reports whether a constraint is in force. One whose rule costs too
// much is: it cannot be evaluated.
func (s *State) Applies(c *model.Constraint) bool {
	applies, err := c.Applies(s.Cluster)
	return applies || err != nil
}

// Misfit returns how the cluster fails a constraint of kind Fits, or "".
func (s *State) Misfit(c *model.Constraint) string {
	misfit, err := c.Misfit(s.Cluster)
	if err != nil {
		return err.Error()
	}
	return misfit
}

// exclusion returns the first cause for which a bundle cannot be added whatever
// else is chosen. The fact has no Reason if there is none.
func (h *Hop) exclusion(ctx context.Context, n *Node) (Fact, error) {
	b := n.Bundle
	if b.Invalid != "" {
		return Fact{Reason: tenonv1.ReasonInvalidBundle, Detail: b.Invalid}, nil
	}
	var unknown, misfit Fact
	for _, c := range b.Constraints {
		applies, detail, err := h.evaluate(ctx, c)
		switch {
		case errors.Is(err, model.ErrTooCostly):
			return Fact{Reason: tenonv1.ReasonInvalidBundle, Constraint: c, Detail: b.File + ": " + err.Error()}, nil
		case err != nil:
			return Fact{}, err
		case !applies || c.Intent != required:
		case c.Kind == model.Unknown && unknown.Reason == "":
			unknown = Fact{Reason: tenonv1.ReasonUnknownConstraint, Constraint: c}
		case detail != "" && misfit.Reason == "":
			misfit = Fact{Reason: tenonv1.ReasonClusterIncompatible, Constraint: c, Detail: detail}
		}
	}
	switch {
	case unknown.Reason != "":
		return unknown, nil
	case misfit.Reason != "":
		return misfit, nil
	case n.Slot.Installed == nil && h.Request.Policy.Forbids(b.Package):
		return Fact{Reason: tenonv1.ReasonForbidden, Detail: "is forbidden by the request's policy"}, nil
	case b.Withdrawn:
		return Fact{Reason: tenonv1.ReasonForbidden, Detail: "is withdrawn: it has the olm.deprecated property"}, nil
	}
	return Fact{}, nil
}

// evaluate runs each rule of a constraint, so that one which costs too much shows.
func (h *Hop) evaluate(ctx context.Context, c *model.Constraint) (applies bool, misfit string, err error) {
	if applies, err = c.Applies(h.State.Cluster); !applies || err != nil {
		return false, "", err
	}
	if c.Kind == model.Fits {
		misfit, err = c.Misfit(h.State.Cluster)
	} else if t := c.Target; t != nil && t.Package == "" && t.API == "" {
		for _, catalog := range h.Request.Catalogs {
			if _, err = catalog.Holding(ctx, t); err != nil {
				break
			}
		}
	}
	return true, misfit, err
}

// forbidExcluded gives the exclusions their rules, and the vetoes their facts.
func (h *Hop) forbidExcluded() {
	for _, s := range h.Slots {
		if s.Veto == nil {
			continue
		}
		var changes []solve.Var
		for _, v := range s.Vars {
			if v != s.Stay {
				changes = append(changes, v)
			}
		}
		if len(changes) > 0 {
			h.AddFact(Fact{Kind: tenonv1.FactKind_FACT_KIND_EXCLUDED, Slot: s, Vars: changes, Reason: s.Veto.Reason})
		}
	}
	for id := range h.Facts {
		if f := &h.Facts[id]; f.Kind == tenonv1.FactKind_FACT_KIND_EXCLUDED {
			h.Problem.Forbid(solve.Fact(id), h.Problem.NewList(f.Vars...))
		}
	}
}

// Vetoed reports whether f is the exclusion that its slot's veto makes.
func (f *Fact) Vetoed() bool {
	return f.Slot != nil && f.Slot.Veto != nil && f.Reason == f.Slot.Veto.Reason
}
