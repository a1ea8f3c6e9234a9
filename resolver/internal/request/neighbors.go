package request

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// parseNeighbors looks up what is installed in a cluster's other scopes.
func parseNeighbors(ctx context.Context, catalogs state.Catalogs, given []*tenonv1.Neighbor) (model.Neighbors, error) {
	neighbors := make([]*model.Neighbor, len(given))
	for i, n := range given {
		rest, provides := splitFacts(n.GetInstalled())
		record, err := parseRecord(ctx, catalogs, rest, "cluster.neighbors[%d].installed", i)
		if err != nil {
			return model.Neighbors{}, err
		}
		if len(provides) > 0 { // its bundle was made of its own facts, so it is not the catalog's
			record.Provides = slices.Compact(slices.Sorted(slices.Values(append(provides, record.Provides...))))
		}
		neighbors[i] = &model.Neighbor{Bundle: record.Bundle, Namespace: n.GetNamespace()}
	}
	return model.NewNeighbors(neighbors), nil
}

// splitFacts takes the APIs that a neighbour provides out of its properties, and drops the
// large ones that tell nothing of APIs. Every request of a scope repeats those of the whole cluster.
func splitFacts(p *tenonv1.InstalledPackage) (rest *tenonv1.InstalledPackage, provides []model.API) {
	var kept []*tenonv1.Property
	for _, property := range p.GetProperties() {
		switch property.GetType() {
		case "olm.gvk":
			f := property.GetValue().GetStructValue().GetFields()
			if api := model.NewAPI(f["group"].GetStringValue(), f["version"].GetStringValue(), f["kind"].GetStringValue()); api.Valid() && api.Exact() {
				provides = append(provides, api)
			}
		case "olm.csv.metadata", model.TypeConfig:
		default:
			kept = append(kept, property)
		}
	}
	if len(kept) == 0 { // with no facts of its own, it would get the catalog's
		return p, nil
	}
	return &tenonv1.InstalledPackage{Package: p.Package, Bundle: p.Bundle, Version: p.Version, Catalog: p.Catalog, Properties: kept, Constraints: p.Constraints}, provides
}
