package rules

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// exclusion is why a bundle cannot be added, whatever else is chosen.
type exclusion struct {
	reason, detail string
	constraint     *model.Constraint
}

// exclusion returns the first that applies to a candidate, or the zero value.
func (b *builder) exclusion(ctx context.Context, n *Candidate) (exclusion, error) {
	bundle := n.Bundle
	if b.Request.Policy.IsOLM {
		return withdrawal(bundle), nil
	}
	if bundle.Invalid != "" {
		return exclusion{reason: tenonv1.ReasonInvalidBundle, detail: bundle.Invalid}, nil
	}
	var unknown, misfit exclusion
	for _, c := range bundle.Constraints {
		applies, detail, err := b.evaluate(ctx, c)
		switch {
		case errors.Is(err, model.ErrTooCostly):
			return exclusion{tenonv1.ReasonInvalidBundle, bundle.File + ": " + err.Error(), c}, nil
		case err != nil:
			return exclusion{}, err
		case !applies || c.Intent != required:
		case c.Kind == model.Unknown && unknown.reason == "":
			unknown = exclusion{tenonv1.ReasonUnknownConstraint, "", c}
		case detail != "" && misfit.reason == "":
			misfit = exclusion{tenonv1.ReasonClusterIncompatible, detail, c}
		}
	}
	if objections := b.State.Cluster.Objections(bundle); len(objections) > 0 && misfit.reason == "" {
		misfit = exclusion{tenonv1.ReasonClusterIncompatible, b.State.Misfit(objections[0]), objections[0]}
	}
	switch {
	case unknown.reason != "":
		return unknown, nil
	case misfit.reason != "":
		return misfit, nil
	case n.Slot.Installed == nil && b.Request.Policy.Forbids(bundle.Package):
		return exclusion{reason: tenonv1.ReasonForbidden, detail: "is forbidden by the request's policy"}, nil
	case bundle.Withdrawn:
		return withdrawal(bundle), nil
	}
	if b.pilot != nil && b.pilot.Bars != nil && b.pilot.Bars(bundle) != "" {
		return exclusion{reason: tenonv1.ReasonClusterIncompatible, detail: strings.TrimSuffix(b.pilot.Bars(bundle), ".")}, nil
	}
	return b.passedOver(ctx, n)
}

func withdrawal(b *model.Bundle) exclusion {
	if !b.Withdrawn {
		return exclusion{}
	}
	return exclusion{reason: tenonv1.ReasonForbidden, detail: "is withdrawn: it has the olm.deprecated property"}
}

// evaluate runs each rule of a constraint, so that one which costs too much shows.
func (b *builder) evaluate(ctx context.Context, c *model.Constraint) (applies bool, misfit string, err error) {
	if applies, err = c.Applies(b.State.Cluster); !applies || err != nil {
		return false, "", err
	}
	if c.Kind == model.Fits {
		misfit, err = c.Misfit(b.State.Cluster)
	} else if t := c.Target; t != nil && t.Package == "" && t.API == "" {
		for _, catalog := range b.State.Catalogs {
			if _, err = catalog.Holding(ctx, t); err != nil {
				break
			}
		}
	}
	return true, misfit, err
}

// forbidExcluded gives each barred slot its fact, and each exclusion its clause.
func (b *builder) forbidExcluded() {
	for _, s := range b.Slots {
		if !s.Barred {
			continue
		}
		if changes := slices.DeleteFunc(slices.Clone(s.Vars), b.IsCurrent); len(changes) > 0 {
			b.addFact(Fact{Kind: Excluded, Slot: s, Vars: changes, Barred: true})
		}
	}
	for id := range b.Facts {
		if f := &b.Facts[id]; f.Kind == Excluded {
			b.Clauses.Forbid(solve.Fact(id), b.Clauses.NewList(f.Vars...))
		}
	}
}
