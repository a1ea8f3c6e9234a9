package explain

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// coreFacts returns the core as data. Where the solver had no part, the answer's
// summary is the deciding fact.
func (q *question) coreFacts(ctx context.Context) []*tenonv1.Fact {
	switch {
	case q.goal != 0:
		facts := make([]*tenonv1.Fact, len(q.core))
		for i, id := range q.core {
			facts[i] = q.message(ctx, q.fact(id))
		}
		return facts
	case q.refusal != nil && q.slot.Choices.Miss == "" && q.blocked():
		// What is demanded of an installed package, and the refusal that contradicts
		// it: a removal has to stay, and anything else cannot be as asked.
		demand, denial := rules.Installed, rules.Excluded
		if q.slot.Remove {
			demand, denial = rules.Removed, rules.Installed
		}
		first := q.message(ctx, &rules.Fact{Kind: demand, Slot: q.slot, Vars: q.slot.Vars})
		return []*tenonv1.Fact{first, {Kind: denial, Package: first.Package, Bundles: first.Bundles, Reason: q.refusal.Reason, Text: q.answer.Summary}}
	default:
		return []*tenonv1.Fact{{Kind: tenonv1.FactKind_FACT_KIND_NOT_FOUND, Package: q.Package, Reason: q.answer.Reason, Text: q.answer.Summary}}
	}
}

func (in *inquiry) message(ctx context.Context, f *rules.Fact) *tenonv1.Fact {
	out := &tenonv1.Fact{Kind: f.Kind, Text: in.sentence(ctx, f), Reason: f.Reason, Bundles: make([]string, len(f.Vars))}
	if refusal := in.refusalOf(f); refusal != nil {
		out.Reason = refusal.Reason
	}
	if f.Slot != nil {
		out.Package = f.Slot.Package
	}
	for i, v := range f.Vars {
		out.Bundles[i] = in.bundle(v).Name
	}
	refs := make([]tenonv1.BundleRef, len(f.Others))
	for i, v := range f.Others {
		n := &in.hop.Candidates[v]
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
	if f.Kind == rules.SharedAPI {
		out.Api = string(f.APIs[0])
	}
	if f.Kind == rules.Requires {
		for _, w := range in.findUnoffered(ctx, f.Target, f.Slot, f.Others) {
			out.Withheld = append(out.Withheld, w.name)
		}
	}
	return out
}

// sentence states a fact by itself.
func (in *inquiry) sentence(ctx context.Context, f *rules.Fact) string {
	if f.Kind == rules.SharedAPI {
		var names []string
		for _, versions := range in.byPackage(f.Others) {
			names = append(names, in.name(versions))
		}
		return "Only one of " + text.List(names, "and", 2*mostNamed) + " may provide " + apis(f.APIs) + "."
	}
	subject := in.name(f.Vars)
	switch f.Kind {
	case rules.Requested:
		return "The request calls for " + subject + "."
	case rules.Installed:
		said := f.Slot.Installed.Label() + " is installed"
		if f.Slot.Neighbor != nil {
			return said + " " + f.Slot.Neighbor.Where() + "."
		}
		if !in.plan.Keeps(f.Slot.Installed.Bundle) {
			said += " by an earlier hop"
		}
		if moves := slices.DeleteFunc(slices.Clone(f.Vars), in.hop.IsCurrent); len(moves) > 0 {
			return said + ", and one hop leads only to " + report.Versions(in.bundles(moves)) + "."
		}
		return said + ", and stays."
	case rules.Removed:
		return subject + " is to be removed."
	case rules.Picked:
		return subject + " was picked for an earlier install."
	case rules.Excluded:
		if refusal := in.refusalOf(f); refusal != nil {
			return f.Slot.Package + " cannot change: " + refusal.Bundle.Label() + " " + report.FullStop(report.Fault(in.plan.Request.Policy, refusal.Failure))
		}
		return subject + " " + in.fault(f)
	}
	if f.Slot.Neighbor != nil {
		subject += " " + f.Slot.Neighbor.Where()
	}
	lack := ""
	if f.Kind == rules.Requires && len(f.Others) == 0 {
		lack = in.lack(ctx, f)
	}
	return withMessage(subject+" "+f.Constraint.Text+lack, f.Constraint)
}
