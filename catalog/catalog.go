// Package catalog loads catalogs from files: file-based catalogs in JSON and
// YAML, operator bundle directories, ClusterManagementAddOn objects and Helm
// charts, in any mix. The result is immutable, and is what a resolver searches.
//
// A file that cannot be parsed fails the load, with its name and line. A bundle
// that cannot be understood is loaded, and is never installed.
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

// Load reads a file, a folder or a pipe. It fails if files change meanwhile.
// Manifests are read from their files again when they are asked for.
func Load(ctx context.Context, name, path string) (*Catalog, error) {
	return NewSource(name, path).Load(ctx)
}

// LoadFS reads all of a file system. Manifests are read from it again when they
// are asked for.
func LoadFS(ctx context.Context, name string, fsys fs.FS) (*Catalog, error) {
	return new(Loader).LoadFS(ctx, name, fsys)
}
