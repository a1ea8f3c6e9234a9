package resolver

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// Resolve plans one cluster. What cannot be installed is in the response: an
// error means a malformed request, an unknown catalog, a limit or time.
func (r *Resolver) Resolve(ctx context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	parsed, err := request.Parse(ctx, req, r.catalogs, r.configs)
	if err != nil {
		return nil, r.failure(err)
	}
	out, err := resolve(ctx, parsed)
	return out, r.failure(err)
}

func resolve(ctx context.Context, r *request.Request) (*tenonv1.ResolveResponse, error) {
	parts, err := rules.Split(ctx, r)
	if err != nil {
		return nil, err
	}
	out := &tenonv1.ResolveResponse{Outcome: tenonv1.Outcome_OUTCOME_COMPLETE, Catalogs: catalogRefs(r.Catalogs)}
	var troubles []explain.Trouble
	for _, part := range parts {
		p, err := plan.Make(ctx, part)
		if err != nil {
			return nil, err
		}
		described := len(out.Packages)
		if err := p.Describe(ctx, out); err != nil {
			return nil, err
		}
		for _, status := range out.Packages[described:] {
			if fate := p.Fate(status.Package); fate.Hop != nil {
				troubles = append(troubles, explain.Trouble{Plan: p, Fate: fate, Status: status})
				if p.Falls(status.Package, fate) {
					out.Outcome = tenonv1.Outcome_OUTCOME_PARTIAL
				}
			}
		}
	}
	plan.Arrange(r, out)
	out.PlanHash = plan.Hash(out.Steps)
	if len(troubles) == 0 {
		return out, nil
	}
	if allBlocked(out.Packages[:len(r.Installs)+len(r.Removes)]) {
		out.Outcome = tenonv1.Outcome_OUTCOME_BLOCKED
	}
	if err := explain.Explain(ctx, troubles, explain.Full); err != nil {
		return nil, err
	}
	return out, nil
}

func allBlocked(asked []*tenonv1.PackageStatus) bool {
	for _, status := range asked {
		if status.State != tenonv1.State_STATE_BLOCKED {
			return false
		}
	}
	return len(asked) > 0
}

func catalogRefs(catalogs []*model.Catalog) []*tenonv1.CatalogRef {
	refs := make([]*tenonv1.CatalogRef, len(catalogs))
	for i, c := range catalogs {
		refs[i] = &tenonv1.CatalogRef{Name: c.Name(), Digest: c.Digest()}
	}
	return refs
}
