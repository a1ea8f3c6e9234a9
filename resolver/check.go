package resolver

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/panics"
	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// CheckCatalog asks of every bundle whether it can be installed by name.
// Configuration is the caller's to give, and is not checked. The timeout bounds
// each bundle, not the whole check.
func (r *Resolver) CheckCatalog(ctx context.Context, req *tenonv1.CheckCatalogRequest) (*tenonv1.CheckCatalogResponse, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, r.toStatus(err)
	}
	base := &tenonv1.ResolveRequest{Catalogs: req.GetCatalogs(), Cluster: req.GetCluster()}
	parsed, err := request.Parse(ctx, base, r.served)
	if err != nil {
		return nil, r.toStatus(err)
	}
	out := &tenonv1.CheckCatalogResponse{Catalogs: catalogRefs(parsed.Today.Catalogs)}
	c := &catalogCheck{Resolver: r, base: base, cleared: make(map[*model.Bundle]*atomic.Bool)}
	for _, catalog := range parsed.Today.Catalogs {
		for _, p := range catalog.Packages() {
			for _, b := range p.Bundles {
				c.bundles, c.cleared[b] = append(c.bundles, b), new(atomic.Bool)
			}
		}
		for _, f := range r.findings(catalog) {
			out.Findings = append(out.Findings, &tenonv1.Finding{
				Reason: f.Reason, Package: f.Package, Bundle: f.Bundle, File: f.File, Message: f.Message, Catalog: catalog.Name(),
			})
		}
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

// findings returns a catalog's faults and those of its edges, sorted.
func (r *Resolver) findings(catalog *model.Catalog) []model.Finding {
	all := slices.Clone(catalog.Findings())
	for _, p := range catalog.Packages() {
		all = append(all, r.served.Graphs.Of(p).Findings()...)
	}
	slices.SortFunc(all, model.Finding.Compare)
	return all
}

// catalogCheck is one run over some catalogs.
type catalogCheck struct {
	*Resolver
	base    *tenonv1.ResolveRequest
	bundles []*model.Bundle
	cleared map[*model.Bundle]*atomic.Bool // it was in another bundle's solution
}

// run returns, for each bundle, why it cannot be installed, or nil.
func (c *catalogCheck) run(ctx context.Context) ([]*tenonv1.UninstallableBundle, error) {
	results := make([]*tenonv1.UninstallableBundle, len(c.bundles))
	report := progress.From(ctx)
	var next, done atomic.Int64
	// A Size belongs to one goroutine.
	group, ctx := errgroup.WithContext(progress.WithSize(ctx, nil))
	for range runtime.GOMAXPROCS(0) {
		group.Go(panics.AsError(func() error {
			r, err := request.Parse(ctx, c.base, c.served)
			if err != nil {
				return err
			}
			r.Config = nil
			for i := int(next.Add(1) - 1); i < len(c.bundles); i = int(next.Add(1) - 1) {
				if results[i], err = c.bundle(ctx, *r, c.bundles[i]); err != nil {
					return err
				}
				report("checking bundles", int(done.Add(1)), len(c.bundles))
			}
			return nil
		}))
	}
	return results, group.Wait()
}

func (c *catalogCheck) bundle(ctx context.Context, r request.Request, b *model.Bundle) (*tenonv1.UninstallableBundle, error) {
	if c.cleared[b].Load() {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	r.Installs = []*request.Install{{Package: b.Package, Catalog: b.Catalog.Name(), Bundle: b.Name}}
	p, err := plan.Make(ctx, &r)
	if err != nil {
		return nil, err
	}
	short := p.Shortfall(b.Package)
	if !short.Unmet {
		// Otherwise a bundle may owe its place to the one that brought it: to a
		// skipped version, an API for its resources, or a hop that it cannot take alone.
		if b.Channel != nil && len(r.Today.Installed) == 0 && !r.Today.Cluster.KnowsAPIs() {
			for _, installed := range p.End().Installed {
				c.cleared[installed.Bundle].Store(true)
			}
		}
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
