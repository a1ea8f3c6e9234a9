package request

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Installed is a package on the cluster, today or after some hops.
type Installed struct {
	Bundle *model.Bundle
	// Entry is the catalog's copy of the bundle, or nil. It is Bundle unless the
	// request brought facts of its own.
	Entry   *model.Bundle
	Stored  bool // the request brought its facts
	Catalog string
	Channel string
	Origin  tenonv1.Origin // never unspecified
	Health  tenonv1.Health
	Config  *tenonv1.AppliedConfig

	Hop      int        // the hop that brought the bundle; 0 if it is there today
	Previous *Installed // what that hop upgraded, or nil
}

// Search returns the place of a package in a sorted list, and whether it is there.
func Search(installed []*Installed, name string) (int, bool) {
	return slices.BinarySearchFunc(installed, name, func(there *Installed, name string) int {
		return strings.Compare(there.Bundle.Package, name)
	})
}

// Sort orders a list by package.
func Sort(installed []*Installed) {
	slices.SortFunc(installed, func(a, b *Installed) int { return strings.Compare(a.Bundle.Package, b.Bundle.Package) })
}

// CatalogName returns the catalog that was given, or else the one it was found in.
func (i *Installed) CatalogName() string {
	if i.Catalog == "" && i.Entry != nil {
		return i.Entry.Catalog.Name()
	}
	return i.Catalog
}

func (s *Scope) parseInstalled(ctx context.Context, given []*tenonv1.InstalledPackage) ([]*Installed, error) {
	installed := make([]*Installed, len(given))
	seen := make(map[string]int, len(given))
	for i, p := range given {
		if p.GetPackage() == "" {
			return nil, malformed("cluster.installed[%d].package: the package's name is missing", i)
		}
		if first, twice := seen[p.GetPackage()]; twice {
			return nil, malformed("cluster.installed[%d].package: %q is already in cluster.installed[%d]", i, p.GetPackage(), first)
		}
		seen[p.GetPackage()] = i
		var version model.Version
		if p.GetVersion() != "" {
			var err error
			if version, err = versions.Parse(p.GetVersion()); err != nil {
				return nil, malformed("cluster.installed[%d].version: %v", i, err)
			}
		}
		there := &Installed{
			Entry: s.findEntry(p, version), Stored: len(p.GetProperties())+len(p.GetConstraints()) > 0,
			Catalog: p.GetCatalog(), Channel: p.GetChannel(), Health: p.GetHealth(), Config: p.GetConfig(),
			Origin: cmp.Or(p.GetOrigin(), tenonv1.Origin_ORIGIN_REQUESTED),
		}
		switch {
		case there.Stored && ctx.Err() != nil: // its rules take time to compile
			return nil, ctx.Err()
		case there.Stored:
			there.Bundle = s.storedBundle(p, there, i)
		case there.Entry == nil:
			there.Bundle = &model.Bundle{Name: p.GetBundle(), Package: p.GetPackage(), Version: version}
		case there.Entry.Version.IsZero() && !version.IsZero():
			versioned := *there.Entry
			versioned.Version = version
			there.Bundle = &versioned
		default:
			there.Bundle = there.Entry
		}
		installed[i] = there
	}
	Sort(installed)
	return installed, nil
}

// findEntry looks for an installed bundle in its own catalog, then in the others.
func (s *Scope) findEntry(p *tenonv1.InstalledPackage, version model.Version) *model.Bundle {
	for _, c := range s.From(s.Catalog(p.GetCatalog())) {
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
func (s *Scope) storedBundle(p *tenonv1.InstalledPackage, there *Installed, index int) *model.Bundle {
	given := &tenonv1.Bundle{
		Name: p.GetBundle(), Package: p.GetPackage(), Version: p.GetVersion(),
		Properties: p.GetProperties(), Constraints: p.GetConstraints(),
	}
	entry := there.Entry
	if entry != nil {
		given.Name, given.Image = entry.Name, entry.Image
		given.Version = cmp.Or(given.Version, entry.Version.String())
	}
	spec := build.SpecFromProto(given)
	spec.File = fmt.Sprintf("cluster.installed[%d]", index)
	b := build.Bundle(&spec, s.Catalog(there.CatalogName()))
	if entry != nil {
		b.Config = cmp.Or(b.Config, entry.Config)
		if entry.Manifests != nil {
			b.Resources, b.Manifests = entry.Resources, entry.Manifests
		}
	}
	return b
}
