package rules

import (
	"context"
	"errors"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/disjoint"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Split divides a request into parts that cannot affect each other in any hop,
// whichever of their packages is asked for in whichever version. So each part
// takes only its own hops, and a fix is checked on its own part alone. The parts
// with no install and no removal stay together, last.
func Split(ctx context.Context, r *request.Request) ([]*request.Request, error) {
	today, whole := r.Today, []*request.Request{r}
	if len(r.Installs)+len(r.Removes) == 0 || len(r.Installs) == 1 && len(r.Removes) == 0 &&
		(len(today.Installed) == 0 || len(today.Installed) == 1 && today.Installed[0].Package == r.Installs[0].Package) {
		return whole, nil
	}
	g, err := newGraph(ctx, r)
	if err != nil {
		return nil, err
	}
	if today.Cluster.KnowsAPIs() && (g.readsAPIs || r.Config != nil && r.Config.ReadsAPIs()) {
		return whole, nil
	}

	var parts []*request.Request
	places := make([]int, len(g.sets)) // by set: its place in parts, plus one
	partOf := func(name string) *request.Request {
		set := g.sets.Find(g.packages[name])
		if places[set] == 0 {
			parts = append(parts, r.Empty())
			places[set] = len(parts)
		}
		return parts[places[set]-1]
	}
	for _, install := range r.Installs {
		part := partOf(install.Package)
		part.Installs = append(part.Installs, install)
	}
	for _, name := range r.Removes {
		part := partOf(name)
		part.Removes = append(part.Removes, name)
	}
	installed := make([][]*state.Installed, 1+len(parts)) // by place
	for _, i := range today.Installed {
		place := places[g.sets.Find(g.packages[i.Package])]
		installed[place] = append(installed[place], i)
	}
	for i, part := range parts {
		part.Today = today.Part(installed[i+1])
	}
	if len(installed[0]) > 0 {
		rest := r.Empty()
		rest.Today, parts = today.Part(installed[0]), append(parts, rest)
	}
	return parts, nil
}

// graph joins each package to all that any of its bundles could need or clash with.
type graph struct {
	today     *state.State
	sets      disjoint.Sets // of packages
	packages  map[string]int
	names     []string          // by item
	apis      map[model.API]int // the first package to provide or want each
	targets   map[*model.Target]int
	resources []resourceAPI
	stored    []*model.Bundle // installed, with facts that no catalog has
	readsAPIs bool            // a rule looks at cluster.apis, which any hop may change
}

// resourceAPI is a resource's API that needs no provider, but waits for one in the plan.
type resourceAPI struct {
	item int
	api  model.API
}

func newGraph(ctx context.Context, r *request.Request) (*graph, error) {
	size := len(r.Installs) + len(r.Removes) + len(r.Today.Installed)
	g := &graph{
		today: r.Today, packages: make(map[string]int, size),
		apis: make(map[model.API]int, 8*size), targets: make(map[*model.Target]int),
	}
	for _, install := range r.Installs {
		g.item(install.Package)
	}
	for _, name := range r.Removes {
		g.item(name)
	}
	for _, installed := range r.Today.Installed {
		g.item(installed.Package)
		if installed.Bundle != installed.Listed {
			g.stored = append(g.stored, installed.Bundle)
		}
	}
	for _, install := range r.Installs {
		if demands := install.Demands(); len(demands) > 0 {
			if err := g.link(ctx, g.item(install.Package), model.Summarize(&model.Bundle{Constraints: demands})); err != nil {
				return nil, err
			}
		}
	}
	for _, b := range g.stored {
		if err := g.link(ctx, g.item(b.Package), model.Summarize(b)); err != nil {
			return nil, err
		}
	}
	// Linking a package may add more.
	for item := 0; item < len(g.names); item++ {
		for _, catalog := range r.Today.Catalogs {
			if p := catalog.Package(g.names[item]); p != nil {
				if err := g.link(ctx, item, p); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, u := range g.resources {
		if provider, ok := g.apis[u.api]; ok {
			g.sets.Join(u.item, provider)
		}
	}
	return g, nil
}

func (g *graph) item(name string) int {
	item, ok := g.packages[name]
	if !ok {
		item = g.sets.Add()
		g.packages[name], g.names = item, append(g.names, name)
	}
	return item
}

func (g *graph) link(ctx context.Context, item int, p *model.Package) error {
	g.readsAPIs = g.readsAPIs || p.ReadsAPIs
	cluster := g.today.Cluster
	for _, api := range p.Provides {
		g.linkAPI(item, api)
		if cluster.KnowsStored() { // what one stores of a kind binds the next
			g.linkAPI(item, api.WithAnyVersion())
		}
		if needs := cluster.Neighbors.Needing(api); len(needs) > 0 {
			if err := g.linkTarget(ctx, item, needs[0].Constraint.Target); err != nil {
				return err
			}
		}
	}
	for _, t := range p.Targets {
		if err := g.linkTarget(ctx, item, t); err != nil {
			return err
		}
	}
	for _, api := range p.ResourceAPIs {
		if api.Exact() && (!cluster.KnowsAPIs() || cluster.Serves(api)) {
			g.resources = append(g.resources, resourceAPI{item, api})
		} else if err := g.linkTarget(ctx, item, model.APITarget(api)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (g *graph) linkAPI(item int, api model.API) {
	if first, ok := g.apis[api]; !ok {
		g.apis[api] = item
	} else if first != item {
		g.sets.Join(item, first)
	}
}

func (g *graph) linkTarget(ctx context.Context, item int, t *model.Target) error {
	if t.Package != "" {
		g.sets.Join(item, g.item(t.Package))
		return nil
	}
	if first, ok := g.targets[t]; ok {
		g.sets.Join(item, first)
		return nil
	}
	g.targets[t] = item
	if t.API != "" && t.API.Exact() {
		g.linkAPI(item, t.API)
	} else {
		for _, b := range g.stored {
			if t.Matches(b) {
				g.sets.Join(item, g.item(b.Package))
			}
		}
	}
	for _, catalog := range g.today.Catalogs {
		holders, err := catalog.Holding(ctx, t)
		if err != nil && !errors.Is(err, model.ErrTooCostly) {
			return err
		}
		for _, p := range holders {
			g.sets.Join(item, g.item(p.Name))
		}
	}
	return nil
}
