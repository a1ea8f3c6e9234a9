package resolver

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/steps"
)

// response gathers the plans of a request's parts into one answer.
type response struct {
	plans    []*plan.Plan
	steps    []*tenonv1.Step
	packages []*tenonv1.PackageStatus
	warnings []*tenonv1.Warning
	cases    []explain.Case
	short    []*tenonv1.PackageStatus // by case
}

func (out *response) add(ctx context.Context, p *plan.Plan) error {
	ordered, cycles, err := steps.Build(ctx, p)
	if err != nil {
		return err
	}
	statuses, warnings := report.Describe(ctx, p)
	for _, cycle := range cycles {
		warnings = append(warnings, report.Cycle(cycle))
	}
	for _, status := range statuses {
		if short := p.Shortfall(status.Package); short.Kind != plan.None {
			out.cases, out.short = append(out.cases, explain.Case{Plan: p, Shortfall: short}), append(out.short, status)
		}
	}
	if out.plans = append(out.plans, p); len(out.plans) == 1 {
		out.steps, out.packages, out.warnings = ordered, statuses, warnings
	} else {
		out.steps, out.packages, out.warnings = append(out.steps, ordered...), append(out.packages, statuses...), append(out.warnings, warnings...)
	}
	return nil
}

// finish explains what falls short, and puts the parts in one order.
func (out *response) finish(ctx context.Context, r *request.Request) (*tenonv1.ResolveResponse, error) {
	if err := out.explain(ctx); err != nil {
		return nil, err
	}
	if err := out.warnOfSharedPlan(ctx); err != nil {
		return nil, err
	}
	if len(out.plans) > 1 {
		slices.SortStableFunc(out.steps, func(a, b *tenonv1.Step) int { return cmp.Compare(a.Hop, b.Hop) })
	}
	packages := askedFirst(r, out.packages)
	return &tenonv1.ResolveResponse{
		Outcome: out.outcome(packages[:len(r.Installs)+len(r.Removes)]), PlanHash: steps.PlanHash(out.steps), Catalogs: catalogRefs(r.Today.Catalogs),
		Steps: out.steps, Packages: packages, Warnings: sortWarnings(out.warnings),
	}, nil
}

// warnOfSharedPlan names the upgrades that OLM v0 would add to the steps.
func (out *response) warnOfSharedPlan(ctx context.Context) error {
	if len(out.steps) == 0 {
		return nil
	}
	for _, p := range out.plans {
		pending, err := p.Pending(ctx)
		if err != nil {
			return err
		}
		for _, c := range pending {
			out.warnings = append(out.warnings, report.SharedInstallPlan(c))
		}
	}
	return nil
}

func (out *response) explain(ctx context.Context) error {
	if len(out.cases) == 0 {
		return nil
	}
	answers, err := explain.Explain(ctx, out.cases, explain.WithFixes)
	for i, answer := range answers {
		status := out.short[i]
		status.Reason, status.Explanation = answer.Reason, answer.Explanation
		status.Unsatisfied = append(status.Unsatisfied, answer.Unsatisfied...)
		if out.cases[i].Plan.End().Find(status.Package) == nil {
			status.Conditions = report.NotInstalled(answer.Reason, answer.Summary)
		}
	}
	return err
}

// outcome takes the statuses of the installs and removals.
func (out *response) outcome(asked []*tenonv1.PackageStatus) tenonv1.Outcome {
	switch {
	case !slices.ContainsFunc(out.cases, func(c explain.Case) bool { return c.Unmet }):
		return tenonv1.Outcome_OUTCOME_COMPLETE
	case len(asked) == 0 || slices.ContainsFunc(asked, func(s *tenonv1.PackageStatus) bool { return s.State != tenonv1.State_STATE_BLOCKED }):
		return tenonv1.Outcome_OUTCOME_PARTIAL
	default:
		return tenonv1.Outcome_OUTCOME_BLOCKED
	}
}

// askedFirst orders statuses: the installs, the removals, and the others by name.
func askedFirst(r *request.Request, statuses []*tenonv1.PackageStatus) []*tenonv1.PackageStatus {
	if len(statuses) < 2 {
		return statuses
	}
	asked := len(r.Installs) + len(r.Removes)
	places := make(map[string]int, asked)
	for _, install := range r.Installs {
		places[install.Package] = len(places)
	}
	for _, name := range r.Removes {
		places[name] = len(places)
	}
	ordered := make([]*tenonv1.PackageStatus, asked, len(statuses))
	for _, status := range statuses {
		if i, ok := places[status.Package]; ok {
			ordered[i] = status
		} else {
			ordered = append(ordered, status)
		}
	}
	slices.SortFunc(ordered[asked:], func(a, b *tenonv1.PackageStatus) int { return cmp.Compare(a.Package, b.Package) })
	return ordered
}

// sortWarnings orders warnings by package, each once.
func sortWarnings(warnings []*tenonv1.Warning) []*tenonv1.Warning {
	compare := func(a, b *tenonv1.Warning) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message))
	}
	slices.SortFunc(warnings, compare)
	return slices.CompactFunc(warnings, func(a, b *tenonv1.Warning) bool { return compare(a, b) == 0 })
}

func catalogRefs(catalogs []*model.Catalog) []*tenonv1.CatalogRef {
	refs := make([]*tenonv1.CatalogRef, len(catalogs))
	for i, c := range catalogs {
		refs[i] = &tenonv1.CatalogRef{Name: c.Name(), Digest: c.Digest()}
	}
	return refs
}
