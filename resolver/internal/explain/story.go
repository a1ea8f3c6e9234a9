package explain

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// story is an explanation's text before it is laid out.
type story struct {
	headline string
	causes   []cause
}

// cause is a sentence, and the causes of that in turn.
type cause struct {
	text   string
	causes []cause
}

// story returns the headline and the causes.
func (q *question) story(ctx context.Context) story {
	s := q.slot
	switch {
	case q.Kind == plan.Stranded:
		return q.stranded()
	case s.Choices.Miss != "":
		return q.missed()
	case q.refusal != nil && len(q.refusal.Resources) > 0:
		return story{q.headline() + ": a required resource could not be applied.", q.refusalCauses()}
	case q.refusal != nil && q.refusal.Property != "":
		return story{q.headline() + ": OLM v1 refuses " + q.refusal.Bundle.Label() + ".", q.refusalCauses()}
	case q.refusal != nil:
		return story{q.headline() + ": a schema refuses the configuration.", q.refusalCauses()}
	case s.Remove:
		return story{q.headline() + ": it is still required.", q.causes(ctx)}
	}
	where, count, name := "", len(q.wanted), q.hop.Candidates[q.wanted[0]].Channel.Name
	elsewhere := func(v solve.Var) bool { return q.hop.Candidates[v].Channel.Name != name }
	if name != "" && (!s.Install.Pinned() || s.Install.Channel != "") && !slices.ContainsFunc(q.wanted, elsewhere) {
		where = " in channel " + name
	}
	kind := "version"
	switch {
	case s.Installed != nil && s.Install.IgnoresEdges():
		kind = "candidate"
	case s.Installed != nil:
		kind = "successor"
	case !q.blocked():
		kind = "newer version"
	case s.Install.Pinned():
		kind = "matching version"
	}
	verdict := "none of its " + text.Count(count, kind) + where + " fits."
	if count == 1 {
		verdict = report.Version(q.bundle(q.wanted[0])) + where + " does not fit."
	}
	return story{q.headline() + ": " + verdict, q.causes(ctx)}
}

func (q *question) headline() string {
	switch name := q.Package; {
	case q.Kind == plan.Stranded:
		return name + " is stranded at " + report.Version(q.end())
	case !q.blocked():
		at := name + " is held back at " + report.Version(q.end())
		if best := q.slot.Choices.Goal; best.Name != q.bundle(q.wanted[0]).Name {
			at += ", short of " + report.Version(best)
		}
		return at
	case q.slot.Remove:
		return "Cannot remove " + name
	case q.slot.Installed == nil:
		return "Cannot install " + name
	case q.slot.Choices.Miss == "":
		return "Cannot change " + name
	default:
		return "Cannot upgrade " + name
	}
}

// refusalCauses lists all that was found wrong after the choice, and before that
// what the best candidate lacks if it was not the one chosen.
func (q *question) refusalCauses() []cause {
	causes, refusal := q.lacks(), q.refusal
	subject := refusal.Bundle.Label()
	if q.slot.Remove {
		subject += " (which would take its place)"
	} else if refusal.Bundle.Package != q.Package {
		subject += " (which would come with it)"
	}
	for _, r := range refusal.Resources {
		causes = append(causes, cause{text: subject + " " + report.Ships(q.plan.Request.Policy, refusal.Bundle, r) + "."})
	}
	if refusal.Property != "" {
		causes = append(causes, cause{text: subject + " " + report.Fault(q.plan.Request.Policy, refusal.Failure) + "."})
	}
	for _, problem := range refusal.Problems {
		causes = append(causes, cause{text: "For " + subject + ": " + report.FullStop(problem)})
	}
	return causes
}

// brief says on one line what the diagnosis alone has found.
func (q *question) brief() string {
	said := q.headline() + "."
	for _, u := range q.answer.Unsatisfied {
		said += " " + u.Message
	}
	return said
}

// lacks returns what the diagnosis has found of the best candidate, but for its resources.
func (q *question) lacks() []cause {
	if len(q.wanted) == 0 {
		return nil
	}
	var causes []cause
	if f := q.fact(q.hop.Candidates[q.wanted[0]].Excluded); f.Kind == rules.Excluded && f.Constraint == nil {
		causes = append(causes, cause{text: q.bundle(q.wanted[0]).Label() + " " + q.fault(f)})
	}
	for _, u := range q.answer.Unsatisfied {
		if u.Intent == required && u.Reason != tenonv1.ReasonRequiredResourceNotSupported {
			causes = append(causes, cause{text: u.Message})
		}
	}
	return causes
}

// bestCauses stands in for a core that is not minimal, most of which would mislead.
func (q *question) bestCauses() []cause {
	causes := q.lacks()
	if len(causes) == 0 {
		causes = []cause{{text: q.bundle(q.wanted[0]).Label() + " and what it needs do not fit together with the rest of the request."}}
	}
	return append(causes, cause{text: "The whole cause was not worked out within the budget for explaining, so the facts are not minimal."})
}
