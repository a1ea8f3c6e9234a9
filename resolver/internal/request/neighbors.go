package request

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// parseNeighbors looks up what is installed in a cluster's other scopes.
func parseNeighbors(ctx context.Context, catalogs state.Catalogs, given []*tenonv1.Neighbor) (model.Neighbors, error) {
	neighbors := make([]*model.Neighbor, len(given))
	for i, n := range given {
		bundle, err := neighborBundle(ctx, catalogs, n.GetInstalled(), i)
		if err != nil {
			return model.Neighbors{}, err
		}
		neighbors[i] = &model.Neighbor{Bundle: bundle, Namespace: n.GetNamespace()}
	}
	return model.NewNeighbors(neighbors), nil
}

// neighborBundle returns a bundle with a neighbour's version, and the APIs that it provides
// and needs. Every request of a scope repeats the facts of the whole cluster, so only
// those that may be a need are built as an installed package's are.
func neighborBundle(ctx context.Context, catalogs state.Catalogs, p *tenonv1.InstalledPackage, index int) (*model.Bundle, error) {
	rest := &tenonv1.InstalledPackage{Package: p.GetPackage(), Bundle: p.GetBundle(), Version: p.GetVersion(), Catalog: p.GetCatalog(), Constraints: p.GetConstraints()}
	var provides []model.API
	var version model.Version
	for _, property := range p.GetProperties() {
		switch f := property.GetValue().GetStructValue().GetFields(); property.GetType() {
		case model.TypeGVK:
			if api := model.NewAPI(f["group"].GetStringValue(), f["version"].GetStringValue(), f["kind"].GetStringValue()); api.Valid() && api.Exact() {
				provides = append(provides, api)
			}
		case model.TypePackage:
			version, _ = versions.Parse(f["version"].GetStringValue()) // it serves only messages
		case model.TypeCSVMetadata, model.TypePackageRequired, model.TypeMaxOpenShift, model.TypePublished, model.TypeConfig:
		default:
			rest.Properties = append(rest.Properties, property)
		}
	}
	record, err := parseRecord(ctx, catalogs, rest, "cluster.neighbors[%d].installed", index)
	if err != nil {
		return nil, err
	}
	if len(p.GetProperties()) == 0 {
		return record.Bundle, nil
	}
	b := &model.Bundle{Name: record.Name, Package: record.Package, Version: record.Version}
	if !version.IsZero() {
		b.Version = version
	}
	if record.StoredFacts {
		provides, b.Constraints = append(provides, record.Provides...), record.Constraints
	} else { // the record is the catalog's, which adds only a chart's CRDs to a package's own facts
		provides = append(provides, record.ChartCRDs...)
	}
	slices.Sort(provides)
	b.Provides = slices.Compact(provides)
	return b, nil
}
