package catalog

import (
	"context"
	"fmt"
	"io/fs"

	"golang.org/x/sync/semaphore"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/constraint"
)

// LoaderOptions configures a Loader. The zero value gives the defaults.
type LoaderOptions struct {
	// ConstraintTypes are known to its catalogs besides the built-in ones.
	ConstraintTypes []ConstraintType
}

// Loader loads catalogs with options. It is safe for concurrent use. A nil Loader has
// the defaults, as this package's functions do.
type Loader constraint.Set

// NewLoader returns a loader. It fails if a constraint type cannot be used.
func NewLoader(opts LoaderOptions) (*Loader, error) {
	set := &constraint.Set{}
	for _, t := range opts.ConstraintTypes {
		if err := set.Add(t.name, t.matcher); err != nil {
			return nil, fmt.Errorf("the constraint type %q: %w", t.name, err)
		}
	}
	return (*Loader)(set), nil
}

// Load is [Load] with l's options.
func (l *Loader) Load(ctx context.Context, name, path string) (*Catalog, error) {
	return l.NewSource(name, path).Load(ctx)
}

// LoadFS is [LoadFS] with l's options.
func (l *Loader) LoadFS(ctx context.Context, name string, fsys fs.FS) (*Catalog, error) {
	c, _, err := l.load(ctx, name, tree.FS(fsys))
	if err != nil {
		return nil, fmt.Errorf("catalog %s: %w", name, err)
	}
	return c, nil
}

// NewSource is [NewSource] with l's options.
func (l *Loader) NewSource(name, path string) Source {
	return &fileSource{loader: l, name: name, path: path, turn: semaphore.NewWeighted(1)}
}
