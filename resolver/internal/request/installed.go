package request

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// parseInstalled looks up what a cluster says that it has.
func parseInstalled(ctx context.Context, catalogs state.Catalogs, given []*tenonv1.InstalledPackage) ([]*state.Installed, error) {
	installed := make([]*state.Installed, len(given))
	seen := make(map[string]int, len(given))
	for i, p := range given {
		if first, twice := seen[p.GetPackage()]; twice {
			return nil, malformed("cluster.installed[%d].package: %q is already in cluster.installed[%d]", i, p.GetPackage(), first)
		}
		seen[p.GetPackage()] = i
		var err error
		if installed[i], err = parseRecord(ctx, catalogs, p, "cluster.installed[%d]", i); err != nil {
			return nil, err
		}
	}
	return installed, nil
}

// parseRecord looks up one installed package. field is the format of its field's name.
func parseRecord(ctx context.Context, catalogs state.Catalogs, p *tenonv1.InstalledPackage, field string, index int) (*state.Installed, error) {
	if p.GetPackage() == "" {
		return nil, malformed(field+".package: the package's name is missing", index)
	}
	var version model.Version
	if p.GetVersion() != "" {
		var err error
		if version, err = versions.Parse(p.GetVersion()); err != nil {
			return nil, malformed(field+".version: %v", index, err)
		}
	}
	record := &state.Installed{
		Listed: findListed(catalogs, p, version), StoredFacts: len(p.GetProperties())+len(p.GetConstraints()) > 0,
		Source: state.Source{Catalog: p.GetCatalog(), Channel: p.GetChannel()}, Health: p.GetHealth(), Applied: p.GetConfig(),
		Origin: cmp.Or(p.GetOrigin(), tenonv1.Origin_ORIGIN_REQUESTED),
	}
	switch {
	case record.StoredFacts && ctx.Err() != nil: // its rules take time to compile
		return nil, ctx.Err()
	case record.StoredFacts:
		record.Bundle = storedBundle(p, record.Listed, catalogs.Named(record.CatalogName()), fmt.Sprintf(field, index))
	case record.Listed == nil:
		record.Bundle = &model.Bundle{Name: p.GetBundle(), Package: p.GetPackage(), Version: version}
	case record.Listed.Version.IsZero() && !version.IsZero():
		versioned := *record.Listed
		versioned.Version = version
		record.Bundle = &versioned
	default:
		record.Bundle = record.Listed
	}
	return record, nil
}

// findListed looks for an installed bundle in its own catalog, then in the others.
func findListed(catalogs state.Catalogs, p *tenonv1.InstalledPackage, version model.Version) *model.Bundle {
	for _, c := range catalogs.StartingWith(catalogs.Named(p.GetCatalog())) {
		pkg := c.Package(p.GetPackage())
		if pkg == nil {
			continue
		}
		if p.GetBundle() != "" {
			if b := pkg.Bundle(p.GetBundle()); b != nil {
				return b
			}
			continue
		}
		if len(pkg.Bundles) == 1 && (version.IsZero() || pkg.Bundles[0].Version.IsZero()) {
			return pkg.Bundles[0]
		}
		var sameButForBuild *model.Bundle
		for _, b := range pkg.Bundles {
			if !version.IsZero() && b.Version.Compare(version) == 0 {
				if b.Version.String() == version.String() {
					return b
				}
				sameButForBuild = cmp.Or(sameButForBuild, b)
			}
		}
		if sameButForBuild != nil {
			return sameButForBuild
		}
	}
	return nil
}

// storedBundle makes a bundle of the facts that the request brought. What those
// do not hold, such as manifests, still comes from the catalog.
func storedBundle(p *tenonv1.InstalledPackage, listed *model.Bundle, home *model.Catalog, field string) *model.Bundle {
	given := &tenonv1.Bundle{
		Name: p.GetBundle(), Package: p.GetPackage(), Version: p.GetVersion(),
		Properties: p.GetProperties(), Constraints: p.GetConstraints(),
	}
	if listed != nil {
		given.Name, given.Image = listed.Name, listed.Image
		given.Version = cmp.Or(given.Version, listed.Version.String())
	}
	spec := build.SpecFromProto(given)
	spec.File = field
	b := build.Bundle(&spec, home)
	if listed != nil {
		b.Config, b.ContentDigest = cmp.Or(b.Config, listed.Config), listed.ContentDigest
		// The first release gave a chart's facts without its subcharts and CRDs.
		if listed.Config != nil && listed.Config.Subcharts != nil && b.Config.Subcharts == nil {
			b.Config = listed.Config
		}
		if len(b.ChartCRDs) == 0 && len(listed.ChartCRDs) > 0 {
			b = b.WithChartCRDs(listed.ChartCRDs)
		}
		if listed.Manifests != nil {
			b.Resources, b.Manifests = listed.Resources, listed.Manifests
		}
	}
	return b
}
