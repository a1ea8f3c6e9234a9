// Package catalog loads catalogs from files.
package catalog

import (
	"context"
	"io/fs"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Catalog is a loaded catalog. It is immutable, and safe for concurrent use.
type Catalog model.Catalog

// Name returns the name that the catalog was loaded under.
func (c *Catalog) Name() string { return (*model.Catalog)(c).Name() }

// Digest returns a digest of the catalog's content, whatever the order of its files.
func (c *Catalog) Digest() string { return (*model.Catalog)(c).Digest() }

// Load reads a file or a folder.
func Load(ctx context.Context, name, path string) (*Catalog, error) { panic("todo") }

// LoadFS reads all of a file system. Manifests are read from it again when they
// are asked for.
func LoadFS(ctx context.Context, name string, fsys fs.FS) (*Catalog, error) { panic("todo") }

// Source is somewhere that a catalog can be loaded from, again and again.
type Source interface {
	// Name returns the catalog's name.
	Name() string
	// Load returns the catalog as it is now. While the source is unchanged, it
	// returns the same Catalog without parsing anything.
	Load(ctx context.Context) (*Catalog, error)
}

// NewSource returns the source for a file or a folder.
func NewSource(name, path string) Source { panic("todo") }
