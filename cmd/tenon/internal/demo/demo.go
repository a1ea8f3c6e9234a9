// Package demo holds the catalog that tenon uses when it is given none. Its
// packages are invented.
package demo

import (
	"context"
	"embed"
	"io/fs"
	"sync"

	"github.com/tenon-resolver/tenon/catalog"
)

const name = "demo"

//go:embed catalog
var files embed.FS

var load = sync.OnceValues(func() (*catalog.Catalog, error) {
	root, err := fs.Sub(files, "catalog")
	if err != nil {
		return nil, err
	}
	return catalog.LoadFS(context.Background(), name, root)
})

// Source returns the demo catalog's source. It never changes.
func Source() catalog.Source { return source{} }

type source struct{}

func (source) Name() string { return name }

func (source) Load(context.Context) (*catalog.Catalog, error) { return load() }
