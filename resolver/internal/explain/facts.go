package explain

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// facts returns the core as data. Where the solver had no part, the story's
// summary is the one fact.
func (c *failure) facts(ctx context.Context, s *story) []*tenonv1.Fact {
	if c.goal == 0 {
		if c.slot.Veto != nil && c.slot.Choices.Miss == "" && c.Fate.Blocked {
			return c.vetoFacts(ctx, s.summary())
		}
		return []*tenonv1.Fact{{Kind: tenonv1.FactKind_FACT_KIND_NOT_FOUND, Package: c.slot.Package, Reason: c.Status.Reason, Text: s.summary()}}
	}
	facts := make([]*tenonv1.Fact, len(c.core))
	for i, id := range c.core {
		facts[i] = c.fact(ctx, &c.hop.Facts[id])
	}
	return facts
}

// vetoFacts returns what is demanded of an installed package, and the veto that
// contradicts it: a removal has to stay, and anything else cannot be as asked.
func (c *failure) vetoFacts(ctx context.Context, cause string) []*tenonv1.Fact {
	demand, denial := installed, excluded
	if c.slot.Remove {
		demand, denial = removed, installed
	}
	first := c.fact(ctx, &rules.Fact{Kind: demand, Slot: c.slot, Vars: c.slot.Vars})
	return []*tenonv1.Fact{first, {Kind: denial, Package: first.Package, Bundles: first.Bundles, Reason: c.slot.Veto.Reason, Text: cause}}
}

func (c *failure) fact(ctx context.Context, f *rules.Fact) *tenonv1.Fact {
	out := &tenonv1.Fact{Kind: f.Kind, Text: c.sentence(ctx, f), Reason: f.Reason, Bundles: make([]string, len(f.Vars))}
	if f.Slot != nil {
		out.Package = f.Slot.Package
	}
	for i, v := range f.Vars {
		out.Bundles[i] = c.hop.Nodes[v].Bundle.Name
	}
	refs := make([]tenonv1.BundleRef, len(f.Others))
	for i, v := range f.Others {
		n := &c.hop.Nodes[v]
		refs[i].Package, refs[i].Bundle = n.Bundle.Package, n.Bundle.Name
		if n.Bundle.Catalog != nil {
			refs[i].Catalog = n.Bundle.Catalog.Name()
		}
		out.Others = append(out.Others, &refs[i])
	}
	if f.Constraint != nil {
		out.Constraint, out.Api = f.Constraint.Proto(), string(f.Constraint.API)
	}
	if f.Target != nil {
		out.Api = string(f.Target.API)
	}
	if f.Kind == sharedAPI {
		out.Api = string(f.APIs[0])
	}
	if f.Kind == requires {
		for _, w := range c.findWithheld(ctx, f.Target, f.Slot, f.Others) {
			out.Withheld = append(out.Withheld, w.name)
		}
	}
	return out
}

// sentence states a fact by itself.
func (q *inquiry) sentence(ctx context.Context, f *rules.Fact) string {
	if f.Kind == sharedAPI {
		var names []string
		for _, versions := range q.byPackage(f.Others) {
			names = append(names, span(q.bundles(versions)))
		}
		return "Only one of " + text.List(names, "and", 2*mostNamed) + " may provide " + apis(f.APIs) + "."
	}
	subject := span(q.bundles(f.Vars))
	switch f.Kind {
	case requested:
		return "The request calls for " + subject + "."
	case installed:
		there := f.Slot.Installed
		state := there.Bundle.Label() + " is installed"
		if there.Hop > 0 {
			state += " by an earlier hop"
		}
		if moves := slices.DeleteFunc(slices.Clone(f.Vars), q.hop.Stays); len(moves) > 0 {
			return state + ", and one hop leads only to " + versions(q.bundles(moves)) + "."
		}
		return state + ", and stays."
	case removed:
		return subject + " is to be removed."
	case picked:
		return subject + " was picked for an earlier install."
	case excluded:
		if f.Vetoed() {
			return f.Slot.Package + " cannot change: " + f.Slot.Veto.Bundle.Label() + " " + stop(plan.Fault(f.Slot.Veto))
		}
		return subject + " " + fault(f)
	}
	lack := ""
	if f.Kind == requires && len(f.Others) == 0 {
		lack = q.lack(ctx, f)
	}
	return withMessage(subject+" "+f.Constraint.Text+lack, f.Constraint)
}
