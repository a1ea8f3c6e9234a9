package state

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Catalogs are the catalogs to search, best first.
type Catalogs []*model.Catalog

// Named returns the catalog of that name, or nil.
func (all Catalogs) Named(name string) *model.Catalog {
	for _, c := range all {
		if c.Name() == name {
			return c
		}
	}
	return nil
}

// Package returns a package from the first catalog that has it, or nil.
func (all Catalogs) Package(name string) *model.Package {
	for _, c := range all {
		if p := c.Package(name); p != nil {
			return p
		}
	}
	return nil
}

// PackageNames returns the names of all the catalogs' packages.
func (all Catalogs) PackageNames() []string {
	var names []string
	for _, c := range all {
		for _, p := range c.Packages() {
			names = append(names, p.Name)
		}
	}
	return names
}

// PackageIn returns a package from the named catalog alone, or nil.
func (all Catalogs) PackageIn(catalog, name string) *model.Package {
	if c := all.Named(catalog); c != nil {
		return c.Package(name)
	}
	return nil
}

// StartingWith returns the catalogs with first, which may be nil, in front.
func (all Catalogs) StartingWith(first *model.Catalog) Catalogs {
	i := slices.Index(all, first)
	if i <= 0 {
		return all
	}
	return slices.Concat(all[i:i+1], all[:i], all[i+1:])
}
