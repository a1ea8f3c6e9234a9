package resolver

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/parallel"
	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// CheckCatalog asks of every bundle whether it can be installed by name.
// Configuration is the caller's to give, and is not checked. The timeout bounds
// each bundle, not the whole check.
func (r *Resolver) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, r.toStatus(err)
	}
	checked, published, err := r.checkedCatalogs(req)
	if err != nil {
		return nil, r.toStatus(err)
	}
	base := &tenonv1.ResolveRequest{Cluster: req.GetCluster()}
	for _, catalog := range checked {
		base.Catalogs = append(base.Catalogs, catalog.Name())
	}
	base.Catalogs = append(base.Catalogs, req.GetAlsoSearch()...)
	parsed, err := request.Parse(ctx, base, r.served)
	if err != nil {
		return nil, r.toStatus(err)
	}
	out := &tenonv1.CheckCatalogResponse{Catalogs: catalogRefs(checked), Findings: r.findings(checked, published)}
	markNovelty(out.Findings, req.GetBaselineFindings())
	c := &catalogCheck{Resolver: r, base: base}
	for _, catalog := range checked {
		for _, p := range catalog.Packages() {
			c.bundles = append(c.bundles, p.Bundles...)
		}
	}
	if err := c.survey(ctx, parsed); err != nil {
		return nil, r.toStatus(err)
	}
	results, err := c.run(ctx)
	if err != nil {
		return nil, r.toStatus(err)
	}

	known := make(map[[2]string]bool, len(req.GetBaseline()))
	for _, u := range req.GetBaseline() {
		known[[2]string{u.GetPackage(), u.GetBundle()}] = true
	}
	out.BundleCount = uint32(len(c.bundles))
	for _, u := range results {
		if u == nil {
			continue
		}
		if u.Novelty = tenonv1.Novelty_NOVELTY_NEW; known[[2]string{u.Package, u.Bundle}] {
			u.Novelty = tenonv1.Novelty_NOVELTY_KNOWN
		}
		out.Uninstallable = append(out.Uninstallable, u)
	}
	return out, nil
}

// checkedCatalogs returns the catalogs that req checks, and the published one or nil.
func (r *Resolver) checkedCatalogs(req *tenonv1.CheckCatalogRequest) (checked state.Catalogs, published *model.Catalog, err error) {
	if req.GetAgainst() != "" {
		if published, err = r.served.Catalog(req.GetAgainst()); err != nil {
			return nil, nil, request.Errorf(request.NotFound, "against: %v", err)
		}
	}
	for i, name := range req.GetAlsoSearch() {
		if _, err := r.served.Catalog(name); err != nil {
			return nil, nil, request.Errorf(request.NotFound, "alsoSearch[%d]: %v", i, err)
		}
	}
	for i, name := range req.GetCatalogs() {
		c, err := r.served.Catalog(name)
		if err != nil {
			return nil, nil, request.Errorf(request.NotFound, "catalogs[%d]: %v", i, err)
		}
		checked = append(checked, c)
	}
	if checked == nil {
		checked = slices.DeleteFunc(slices.Clone(r.served.Catalogs), func(c *model.Catalog) bool {
			return c == published || slices.Contains(req.GetAlsoSearch(), c.Name())
		})
	}
	if len(checked) == 0 && len(r.served.Catalogs) > 0 {
		return nil, nil, request.Errorf(request.Malformed, "catalogs: none is left to check, beside those in against and alsoSearch")
	}
	return model.Distinct(checked), published, nil
}

// survey clears most bundles with one problem for them all.
func (c *catalogCheck) survey(ctx context.Context, r *request.Request) error {
	// On a cluster with packages or listed APIs, a bundle may owe its place to the one that
	// brings it: to an API for its resources, or a hop that it cannot take alone.
	if cluster := c.base.GetCluster(); len(cluster.GetInstalled())+len(cluster.GetNeighbors())+len(cluster.GetApis()) > 0 {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	c.cleared, _ = rules.Survey(limited, r, c.bundles) // if it fails, as for want of time, each bundle is still planned
	return ctx.Err()
}

// catalogCheck is one run over some catalogs.
type catalogCheck struct {
	*Resolver
	base    *tenonv1.ResolveRequest
	bundles []*model.Bundle
	cleared map[*model.Bundle]bool // by the survey
}

// run returns, for each bundle, why it cannot be installed, or nil.
func (c *catalogCheck) run(ctx context.Context) ([]*tenonv1.UninstallableBundle, error) {
	results := make([]*tenonv1.UninstallableBundle, len(c.bundles))
	ctx = progress.WithSize(ctx, nil) // a Size belongs to one goroutine, as does a request
	err := parallel.EachWith(ctx, "checking bundles", len(c.bundles), runtime.GOMAXPROCS(0), func() parallel.Work {
		r, err := request.Parse(ctx, c.base, c.served)
		return func(_ context.Context, i int) error {
			if err == nil {
				results[i], err = c.bundle(ctx, *r, c.bundles[i])
			}
			return err
		}
	})
	return results, cmp.Or(ctx.Err(), err)
}

func (c *catalogCheck) bundle(ctx context.Context, r request.Request, b *model.Bundle) (*tenonv1.UninstallableBundle, error) {
	if c.cleared[b] {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	r.Config, r.Installs = nil, []*request.Install{{Package: b.Package, Catalog: b.Catalog.Name(), Bundle: b.Name}}
	p, err := plan.Make(ctx, &r)
	if err != nil {
		return nil, err
	}
	short := p.Shortfall(b.Package)
	if !short.Unmet {
		return nil, nil
	}
	answers, err := explain.Explain(ctx, []explain.Case{{Plan: p, Shortfall: short}}, explain.WithoutFixes)
	if err != nil {
		return nil, err
	}
	return &tenonv1.UninstallableBundle{
		Package: b.Package, Bundle: b.Name, Catalog: b.Catalog.Name(), Reason: answers[0].Reason, Message: answers[0].Summary,
	}, nil
}
