package mirror

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"testing/fstest"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// plan is a request, and what it got from the whole catalogs.
type plan struct {
	id       string
	request  *tenonv1.ResolveRequest
	searched []string
	steps    map[string][]stepKey // by package
	parts    map[string]*part     // by package
	partial  bool                 // it uses what a mirror cannot hold, and cannot be tried on one
}

// stepKey is what makes two steps the same.
type stepKey struct {
	id, catalog, channel string
	hop                  uint32
}

func stepsOf(resp *tenonv1.ResolveResponse) map[string][]stepKey {
	steps := map[string][]stepKey{}
	for _, s := range resp.GetSteps() {
		steps[s.Package] = append(steps[s.Package], stepKey{s.Id, s.Catalog, s.Channel, s.Hop})
	}
	return steps
}

// keepNamedChannels keeps the channels without which an install that has steps would be blocked.
func (p *plan) keepNamedChannels() {
	installs := p.request.Installs
	if p.request.GetPolicy().GetUpgrades() == tenonv1.Upgrades_UPGRADES_ALL {
		installs = slices.Concat(installs, p.request.GetCluster().GetRequested())
	}
	for _, install := range installs {
		if part := p.parts[install.Package]; part != nil {
			for _, name := range append([]string{install.Channel}, install.Via...) {
				part.keepChannel(name)
			}
		}
	}
}

// try plans each request on the mirror. It returns those that get other steps, and
// the parts to keep more widely for them.
func (m *Mirror) try(ctx context.Context, written []*Catalog) (differing []*plan, widen map[*part]bool, err error) {
	r, err := load(ctx, written)
	if err != nil {
		return nil, nil, fmt.Errorf("loading the mirror: %w", err)
	}
	absent := func(name string) bool {
		return name != "" && name != model.Inline && !slices.ContainsFunc(written, func(c *Catalog) bool { return c.Name == name })
	}
	widen = map[*part]bool{}
	for _, p := range m.plans {
		searched := slices.DeleteFunc(slices.Clone(p.searched), absent)
		if p.partial || len(searched) == 0 {
			continue
		}
		req := proto.CloneOf(p.request)
		req.Catalogs = searched
		req.Installs = slices.DeleteFunc(req.Installs, func(i *tenonv1.Install) bool { return absent(i.Catalog) }) // they were blocked
		resp, err := r.Resolve(ctx, req)
		if err != nil {
			return nil, nil, fmt.Errorf("planning on the mirror: %w", err)
		}
		if steps := stepsOf(resp); !maps.EqualFunc(steps, p.steps, slices.Equal) {
			differing = append(differing, p)
			// It may now take what is there for another request.
			for _, step := range resp.Steps {
				if part := m.parts[partKey{step.Catalog, step.Package}]; part != nil {
					p.parts[step.Package] = cmp.Or(p.parts[step.Package], part)
				}
			}
			for _, part := range p.suspects(steps) {
				widen[part] = true
			}
		}
	}
	return differing, widen, nil
}

// suspects returns the parts whose steps differ, or else the plan's others, less
// those that are whole.
func (p *plan) suspects(steps map[string][]stepKey) []*part {
	var differing, others []*part
	for name, part := range p.parts {
		switch {
		case part.extent == whole:
		case slices.Equal(steps[name], p.steps[name]):
			others = append(others, part)
		default:
			differing = append(differing, part)
		}
	}
	if len(differing) == 0 {
		return others
	}
	return differing
}

func load(ctx context.Context, written []*Catalog) (*resolver.Resolver, error) {
	var catalogs []*catalog.Catalog
	for _, c := range written {
		var data []byte
		for _, doc := range c.Documents {
			data = append(data, doc...)
		}
		loaded, err := catalog.LoadFS(ctx, c.Name, fstest.MapFS{"catalog.json": {Data: data}})
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, loaded)
	}
	return resolver.New(catalogs, resolver.Options{})
}
