package explain

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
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
func (c *failure) story(ctx context.Context) story {
	s, veto := c.slot, c.slot.Veto
	switch {
	case c.Fate.Reason == tenonv1.ReasonStranded:
		return c.stranded()
	case s.Choices.Miss != "":
		return c.missed()
	case veto != nil && len(veto.Resources) > 0:
		return story{c.headline() + ": a required resource could not be applied.", c.vetoCauses()}
	case veto != nil:
		return story{c.headline() + ": a schema refuses the configuration.", c.vetoCauses()}
	case s.Remove:
		return story{c.headline() + ": it is still required.", c.causes(ctx)}
	}
	where, count := "", len(c.wanted)
	if name := c.hop.Nodes[c.wanted[0]].Channel.Name; name != "" && (!s.Install.Pinned() || s.Install.Channel != "") {
		where = " in channel " + name
	}
	kind := "version"
	switch {
	case s.Installed != nil:
		kind = "successor"
	case !c.Fate.Blocked:
		kind = "newer version"
	case s.Install.Pinned():
		kind = "matching version"
	}
	verdict := "none of its " + text.Count(count, kind) + where + " fits."
	if count == 1 {
		verdict = version(c.hop.Nodes[c.wanted[0]].Bundle) + where + " does not fit."
	}
	return story{c.headline() + ": " + verdict, c.causes(ctx)}
}

func (c *failure) headline() string {
	switch name := c.slot.Package; {
	case !c.Fate.Blocked:
		at := name + " is held back at " + version(c.Plan.End().Find(name).Bundle)
		if best := c.slot.Choices.Best; best != c.hop.Nodes[c.wanted[0]].Bundle {
			at += ", short of " + version(best)
		}
		return at
	case c.slot.Remove:
		return "Cannot remove " + name
	case c.slot.Installed == nil:
		return "Cannot install " + name
	case c.slot.Choices.Miss == "":
		return "Cannot change " + name
	default:
		return "Cannot upgrade " + name
	}
}

// vetoCauses lists all that was found wrong after the choice, and before that
// what the best candidate lacks if it was not the one chosen.
func (c *failure) vetoCauses() []cause {
	var causes []cause
	veto := c.slot.Veto
	if len(c.wanted) > 0 {
		if f := &c.hop.Facts[c.hop.Nodes[c.wanted[0]].Excluded]; f.Kind == excluded && f.Constraint == nil {
			causes = append(causes, cause{text: c.hop.Nodes[c.wanted[0]].Bundle.Label() + " " + fault(f)})
		}
		for _, u := range c.Status.Unsatisfied {
			if u.Intent == required && u.Reason != tenonv1.ReasonRequiredResourceNotSupported {
				causes = append(causes, cause{text: u.Message})
			}
		}
	}
	subject := veto.Bundle.Label()
	if c.slot.Remove {
		subject += " (which would take its place)"
	} else if veto.Bundle.Package != c.slot.Package {
		subject += " (which would come with it)"
	}
	for _, r := range veto.Resources {
		causes = append(causes, cause{text: subject + " " + plan.Ships(r) + "."})
	}
	for _, problem := range veto.Problems {
		causes = append(causes, cause{text: "For " + subject + ": " + stop(problem)})
	}
	return causes
}
