package request

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Arriving returns b as it would be installed in a state, for an install or, if that
// is nil, as a dependency. A chart loses the CRDs of the subcharts that its values
// turn off, and those that Helm would not apply. Once ctx ends, the result is of no use.
func (r *Request) Arriving(ctx context.Context, s *state.State, install *Install, b *model.Bundle) *model.Bundle {
	if len(b.ChartCRDs) == 0 {
		return b
	}
	return withCRDs(b, r.enabledCRDs(ctx, r.Config, install, b, b.Catalog.Name()), s.GainsFromChart)
}

// settleCRDs does for the installed charts what Arriving does for new ones. It comes
// before any query of r.Today.
func (r *Request) settleCRDs(ctx context.Context) {
	cluster := r.Today.Cluster
	isThere := func(api model.API) bool { return cluster.Serves(api) || !cluster.Serves(api.WithAnyVersion()) }
	for _, i := range r.Today.Installed {
		if len(i.ChartCRDs) == 0 {
			continue
		}
		layers, install := r.Config, r.Install(i.Package)
		if install == nil && i.Origin != tenonv1.Origin_ORIGIN_DEPENDENCY {
			layers = nil // none reaches it
		}
		i.Bundle = withCRDs(i.Bundle, r.enabledCRDs(ctx, layers, install, i.Bundle, i.CatalogName()), isThere)
	}
}

func (r *Request) enabledCRDs(ctx context.Context, layers *config.Shared, install *Install, b *model.Bundle, catalog string) []model.API {
	if b.Config == nil || b.Config.Switches == nil {
		return b.ChartCRDs
	}
	in := config.Input{Bundle: b, Catalog: catalog, Cluster: r.Today.Cluster}
	if install != nil {
		in.Own = install.Config
	}
	var apis []model.API
	for _, api := range b.Config.Switches.CRDs(schema.NewBudget(ctx), layers.Switches(ctx, in, b.Config.Switches)) {
		apis = append(apis, model.API(api))
	}
	return apis
}

// withCRDs returns b with those of some APIs that pass a test as its CRDs.
func withCRDs(b *model.Bundle, apis []model.API, keep func(model.API) bool) *model.Bundle {
	kept := slices.DeleteFunc(slices.Clone(apis), func(api model.API) bool { return !keep(api) })
	if narrowed := b.WithChartCRDs(kept); !slices.Equal(narrowed.ChartCRDs, b.ChartCRDs) {
		return narrowed
	}
	return b
}
