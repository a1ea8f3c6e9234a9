package state

import (
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Installed is what a cluster records of one package.
type Installed struct {
	*model.Bundle
	// Listed is the catalog's copy of the bundle, or nil if no catalog has it. It
	// is Bundle, unless the request brought the bundle's facts or its version.
	Listed      *model.Bundle
	StoredFacts bool // the request brought its properties and constraints

	Source  Source
	Origin  tenonv1.Origin // never unspecified
	Health  tenonv1.Health
	Applied *tenonv1.AppliedConfig
}

// Source is where a package comes from. An empty field was not given.
type Source struct{ Catalog, Channel string }

// CatalogName returns the catalog that was given, or else the one that lists the bundle.
func (i *Installed) CatalogName() string {
	if i.Source.Catalog == "" && i.Listed != nil {
		return i.Listed.Catalog.Name()
	}
	return i.Source.Catalog
}

// Is reports whether i, which may be nil, is an installation of b. It goes by
// name: two states may take one bundle from different catalogs.
func (i *Installed) Is(b *model.Bundle) bool {
	return i != nil && i.Name == b.Name && i.Package == b.Package
}

// Change takes one package from one bundle to another. From is nil for an
// install, and To for a removal.
type Change struct{ From, To *Installed }

// Subject returns what the package becomes, or what is removed.
func (c Change) Subject() *Installed {
	if c.To != nil {
		return c.To
	}
	return c.From
}

// Replaces reports whether c puts one bundle in the place of another.
func (c Change) Replaces() bool { return c.From != nil && c.To != nil }
