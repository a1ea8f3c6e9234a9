package explain

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const required = tenonv1.Intent_INTENT_REQUIRED

// diagnose sets the status's reason, and adds each requirement of the best
// candidate that cannot be met. It has no budget: it is part of the plan.
func (c *failure) diagnose(ctx context.Context) error {
	s := c.slot
	reason := s.Choices.Miss
	switch {
	case s.Remove:
		reason = tenonv1.ReasonStillRequired
	case c.wanted != nil:
		var err error
		if reason, err = c.examine(ctx); err != nil {
			return err
		}
	case reason == "" && s.Veto != nil:
		reason = s.Veto.Reason
	}
	c.Status.Reason = cmp.Or(c.Fate.Reason, reason)
	return nil
}

// examine returns the first reason that applies to the best candidate.
func (c *failure) examine(ctx context.Context) (string, error) {
	h, best := c.hop, &c.hop.Nodes[c.wanted[0]]
	if h.Facts[best.Excluded].Reason == tenonv1.ReasonInvalidBundle {
		return tenonv1.ReasonInvalidBundle, nil
	}
	// The hop's solution already answers most questions about a bundle that
	// clashes with nothing, and whose package is not there.
	free := !c.clashes[c.wanted[0]] && h.Picked(c.slot) == 0
	rest := sync.OnceValue(func() []solve.Fact {
		return slices.DeleteFunc(c.context(), func(id solve.Fact) bool {
			f := &h.Facts[id]
			return f.Slot == c.slot && (f.Kind == requires || f.Kind == excluded)
		})
	})
	placed, placeable := []solve.Fact{c.best}, true
	if !free {
		var err error
		if placeable, err = c.prover.Satisfiable(ctx, rest(), placed); err != nil {
			return "", err
		} else if !placeable {
			placed = nil
		}
	}
	var needs []solve.Fact
	for i := range c.probes {
		p := &c.probes[i]
		needs = append(needs, p.need)
		options := h.Facts[p.met].Vars
		if p.unmet = len(options) == 0; p.unmet || free && slices.ContainsFunc(options, h.Solution.Picked) {
			continue
		}
		ok, err := c.prover.Satisfiable(ctx, rest(), placed, []solve.Fact{p.met})
		if err != nil {
			return "", err
		}
		p.unmet = !ok
	}
	c.listUnmet(ctx, best.Bundle, placeable)

	switch {
	case best.Excluded != 0:
		return h.Facts[best.Excluded].Reason, nil
	case c.slot.Veto != nil && c.slot.Veto.Bundle == best.Bundle && c.slot.Veto.Reason == tenonv1.ReasonInvalidConfig:
		return tenonv1.ReasonInvalidConfig, nil // it fitted, until the plan was made again without it
	case !placeable:
		return tenonv1.ReasonConflict, nil
	case c.slot.Veto == nil:
		return tenonv1.ReasonRequiredDependencyNotSatisfied, nil
	}
	if ok, err := c.prover.Satisfiable(ctx, rest(), placed, needs); !ok {
		return tenonv1.ReasonRequiredDependencyNotSatisfied, err
	}
	if len(c.unsupported(best.Bundle)) > 0 {
		return tenonv1.ReasonRequiredResourceNotSupported, nil
	}
	return c.slot.Veto.Reason, nil
}

func (c *failure) listUnmet(ctx context.Context, b *model.Bundle, placeable bool) {
	h := c.hop
	for i, constraint := range b.Constraints {
		if h.Request.Policy.Intent(constraint) != required || !h.State.Applies(constraint) || slices.Contains(b.Constraints[:i], constraint) {
			continue
		}
		lack := ""
		switch constraint.Kind {
		case model.Requires:
			if j := slices.IndexFunc(c.probes, func(p probe) bool { return p.unmet && h.Facts[p.need].Constraint == constraint }); j >= 0 {
				lack = c.lack(ctx, &h.Facts[c.probes[j].need])
			} else if !h.Request.Policy.Binds() {
				lack = plan.Lack(h.After, b, constraint)
			}
		case model.Excludes:
			if !placeable {
				lack = plan.Lack(h.After, b, constraint)
			}
		case model.Fits, model.Unknown:
			lack = plan.Lack(h.State, b, constraint)
		}
		if lack != "" {
			c.Status.Unsatisfied = append(c.Status.Unsatisfied, plan.Unsatisfied(b, constraint, required, lack))
		}
	}
	for _, r := range c.unsupported(b) {
		c.Status.Unsatisfied = append(c.Status.Unsatisfied, plan.UnsatisfiedResource(b, r))
	}
	if veto := c.slot.Veto; veto != nil && veto.Bundle.Package != b.Package {
		for _, r := range veto.Resources {
			c.Status.Unsatisfied = append(c.Status.Unsatisfied, plan.UnsatisfiedResource(veto.Bundle, r))
		}
	}
}

// unsupported returns the required resources of a bundle that was perhaps never
// picked, less those whose API a dependency might have brought.
func (c *failure) unsupported(b *model.Bundle) []*model.Resource {
	if veto := c.slot.Veto; veto != nil && veto.Bundle == b && veto.Resources != nil {
		return veto.Resources
	}
	return slices.DeleteFunc(c.hop.Unsupported(b), func(r *model.Resource) bool {
		for _, n := range c.hop.Nodes[1:] {
			if n.Slot.Open() && n.Bundle.HasAPI(r.API) {
				return true
			}
		}
		return false
	})
}
