package rules

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// exclusion returns the first fact that rules a candidate out, whatever else is chosen, or nil.
func (b *builder) exclusion(ctx context.Context, n *Candidate) (*Fact, error) {
	bundle := n.Bundle
	if b.Request.Policy.IsOLM {
		return withdrawal(bundle), nil
	}
	if bundle.Invalid != "" {
		return excluded(tenonv1.ReasonInvalidBundle, bundle.Invalid, nil), nil
	}
	var unknown, misfit *Fact
	for _, c := range bundle.Constraints {
		applies, detail, err := b.evaluate(ctx, c)
		switch {
		case errors.Is(err, model.ErrTooCostly):
			return excluded(tenonv1.ReasonInvalidBundle, bundle.File+": "+err.Error(), c), nil
		case err != nil:
			return nil, err
		case !applies || c.Intent != required:
		case c.Kind == model.Unknown && unknown == nil:
			unknown = excluded(tenonv1.ReasonUnknownConstraint, "", c)
		case detail != "" && misfit == nil:
			misfit = excluded(tenonv1.ReasonClusterIncompatible, detail, c)
		}
	}
	if objections := b.State.Cluster.Objections(bundle); len(objections) > 0 && misfit == nil {
		misfit = excluded(tenonv1.ReasonClusterIncompatible, b.State.Misfit(objections[0]), objections[0])
	}
	switch {
	case unknown != nil || misfit != nil:
		return cmp.Or(unknown, misfit), nil
	case n.Slot.Installed == nil && b.Request.Policy.Forbids(n.Slot.Package):
		return excluded(tenonv1.ReasonForbidden, "is forbidden by the request's policy", nil), nil
	case bundle.Withdrawn:
		return withdrawal(bundle), nil
	case b.pilot != nil && b.pilot.Bars != nil && b.pilot.Bars(bundle) != "":
		return excluded(tenonv1.ReasonClusterIncompatible, strings.TrimSuffix(b.pilot.Bars(bundle), "."), nil), nil
	case n.Slot.Installed == nil:
		return nil, nil
	}
	return b.passedOver(ctx, n)
}

func excluded(reason, detail string, c *model.Constraint) *Fact {
	return &Fact{Kind: Excluded, Reason: reason, Detail: detail, Constraint: c}
}

func withdrawal(b *model.Bundle) *Fact {
	if !b.Withdrawn {
		return nil
	}
	return excluded(tenonv1.ReasonForbidden, "is withdrawn: it has the olm.deprecated property", nil)
}

// Fault words an exclusion that is not Barred: a clause that continues the bundle's
// name, and the author's message, if there is one.
func (f *Fact) Fault() (clause, message string) {
	switch {
	case f.Reason == tenonv1.ReasonInvalidBundle:
		return "cannot be understood: " + f.Detail, ""
	case f.Constraint == nil:
		return f.Detail, ""
	case f.Detail == "":
		return f.Constraint.Text, f.Constraint.Message
	}
	return f.Constraint.Text + ", but " + f.Detail, f.Constraint.Message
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
	for id, f := range b.Facts {
		if f.Kind == Excluded {
			b.Clauses.Forbid(solve.Fact(id), b.Clauses.NewList(f.Vars...))
		}
	}
}
