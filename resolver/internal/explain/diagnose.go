package explain

import (
	"context"
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const required = tenonv1.Intent_INTENT_REQUIRED

// diagnose finds the reason, and each requirement of the best candidate that
// cannot be met. It has no budget: it is part of the plan.
func (q *question) diagnose(ctx context.Context) (err error) {
	reason := q.slot.Choices.Miss
	switch {
	case q.slot.Remove:
		reason = tenonv1.ReasonStillRequired
	case q.wanted != nil:
		reason, err = q.examine(ctx)
	case reason == "" && q.refusal != nil:
		reason = q.refusal.Reason
	}
	switch q.Kind {
	case plan.HeldBack:
		reason = tenonv1.ReasonHeldBack
	case plan.Stranded:
		reason = tenonv1.ReasonStranded
	default:
	}
	q.answer.Reason = reason
	return err
}

// examine returns the first reason that applies to the best candidate.
func (q *question) examine(ctx context.Context) (string, error) {
	h, best := q.hop, &q.hop.Candidates[q.wanted[0]]
	if q.fact(best.Excluded).Reason == tenonv1.ReasonInvalidBundle {
		return tenonv1.ReasonInvalidBundle, nil
	}
	// The hop's solution already answers most questions about a bundle that
	// clashes with nothing, and whose package is not there.
	free := !q.clashing[q.wanted[0]] && h.Picked(q.slot) == 0
	others := sync.OnceValue(func() []solve.Fact { // the premises, but for the package's own
		return slices.DeleteFunc(q.premises(), func(id solve.Fact) bool {
			f := q.fact(id)
			return f.Slot == q.slot && (f.Kind == rules.Requires || f.Kind == rules.Excluded)
		})
	})
	placed, placeable := []solve.Fact{q.best}, true
	if !free {
		var err error
		if placeable, err = q.prover.Satisfiable(ctx, others(), placed); err != nil {
			return "", err
		} else if !placeable {
			placed = nil
		}
	}
	needs, surelyMet, err := q.probeNeeds(ctx, free, func() []solve.Fact { return slices.Concat(others(), placed) })
	if err != nil {
		return "", err
	}
	q.listUnmet(ctx, best.Bundle, placeable)

	switch {
	case best.Excluded != 0:
		return q.fact(best.Excluded).Reason, nil
	case q.refuses(best.Bundle) && len(q.refusal.Resources) == 0:
		return q.refusal.Reason, nil // it fitted, until the plan was made again without it
	case !placeable:
		return tenonv1.ReasonConflict, nil
	case q.refusal == nil:
		return tenonv1.ReasonRequiredDependencyNotSatisfied, nil
	}
	if !surelyMet {
		if ok, err := q.prover.Satisfiable(ctx, others(), placed, needs); !ok {
			return tenonv1.ReasonRequiredDependencyNotSatisfied, err
		}
	}
	if len(q.surelyUnsupported(best.Bundle)) > 0 {
		return tenonv1.ReasonRequiredResourceNotSupported, nil
	}
	return q.refusal.Reason, nil
}

// probeNeeds marks the needs of the best candidate that fail by themselves, and
// returns all of them. surelyMet means that they can also be met together.
func (q *question) probeNeeds(ctx context.Context, free bool, given func() []solve.Fact) (needs []solve.Fact, surelyMet bool, err error) {
	byPicks, byAddition := 0, 0
	var open []*probe
	var mets []solve.Fact
	for i := range q.probes {
		p := &q.probes[i]
		needs = append(needs, p.need)
		options := q.fact(p.met).Vars
		if free && slices.ContainsFunc(options, q.hop.Solution.Picked) {
			byPicks++
			continue
		}
		addable := false
		if free && q.slot.Barred && len(options) > 0 {
			if addable, err = q.canAdd(ctx, p); err != nil {
				return nil, false, err
			}
		}
		switch {
		case addable:
			byAddition++
		case len(options) == 0:
			p.unmet = true
		default:
			open, mets = append(open, p), append(mets, p.met)
		}
	}
	if len(open) > 0 {
		holds, err := q.prover.Each(ctx, given(), mets)
		if err != nil {
			return nil, false, err
		}
		for i, p := range open {
			p.unmet = !holds[i]
		}
	}
	return needs, free && (byPicks == len(needs) || byAddition == 1 && len(needs) == 1), nil
}

// canAdd reports whether a probe's need can be met on top of all that the hop
// admitted. Many refused packages share one need, so the answer is kept.
func (in *inquiry) canAdd(ctx context.Context, p *probe) (bool, error) {
	t := in.fact(p.need).Target
	if ok, known := in.addableFor[t]; known {
		return ok, nil
	}
	held := []solve.Fact{p.met}
	for id := range solve.Fact(len(in.hop.Facts)) {
		if in.fact(id).Kind != rules.Wish && in.hop.Solution.Holds(id) {
			held = append(held, id)
		}
	}
	ok, err := in.prover.Satisfiable(ctx, held)
	in.addableFor[t] = ok
	return ok, err
}

// refuses reports whether the package is refused for a fault of b itself.
func (q *question) refuses(b *model.Bundle) bool {
	return q.refusal != nil && q.refusal.Bundle.Package == b.Package && q.refusal.Bundle.Name == b.Name
}

func (q *question) listUnmet(ctx context.Context, b *model.Bundle, placeable bool) {
	h, unmet := q.hop, &q.answer.Unsatisfied
	for i, constraint := range b.Constraints {
		if h.Request.Policy.Intent(b, constraint) != required || !h.State.Applies(constraint) || slices.Contains(b.Constraints[:i], constraint) {
			continue
		}
		lack := ""
		switch constraint.Kind {
		case model.Requires:
			if j := slices.IndexFunc(q.probes, func(p probe) bool { return p.unmet && q.fact(p.need).Constraint == constraint }); j >= 0 {
				lack = q.lack(ctx, q.fact(q.probes[j].need))
			} else if !h.Request.Policy.Binds() {
				lack = report.Lack(h.After, b, constraint)
			}
		case model.Excludes:
			if !placeable {
				lack = report.Lack(h.After, b, constraint)
			}
		case model.Fits, model.Unknown:
			lack = report.Lack(h.State, b, constraint)
		}
		if lack != "" {
			*unmet = append(*unmet, report.Unsatisfied(b, constraint, required, lack))
		}
	}
	for _, objection := range h.State.Cluster.Objections(b) {
		*unmet = append(*unmet, report.Unsatisfied(b, objection, required, report.Lack(h.State, b, objection)))
	}
	for _, r := range q.surelyUnsupported(b) {
		*unmet = append(*unmet, report.UnsatisfiedResource(h.Request.Policy, b, r))
	}
	if q.refusal != nil && q.refusal.Bundle.Package != b.Package {
		for _, r := range q.refusal.Resources {
			*unmet = append(*unmet, report.UnsatisfiedResource(h.Request.Policy, q.refusal.Bundle, r))
		}
	}
}

// surelyUnsupported returns the required resources that fail of a bundle that was
// perhaps never picked, less those whose API a dependency might have brought.
func (q *question) surelyUnsupported(b *model.Bundle) []*model.Resource {
	if q.refuses(b) && q.refusal.Resources != nil {
		return q.refusal.Resources
	}
	return slices.DeleteFunc(q.unsupported(b), func(r *model.Resource) bool {
		return !q.plan.Request.Policy.RefusesKind(b, r) && slices.ContainsFunc(q.addable(), func(other *model.Bundle) bool { return other.HasAPI(r.API) })
	})
}
