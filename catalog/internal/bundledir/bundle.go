// Package bundledir reads operator bundle directories, and makes of them the
// packages, channels and bundles that opm would render.
package bundledir

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
)

// Is reports whether dir is a bundle directory.
func Is(dir *tree.Dir) bool {
	metadata, manifests := dir.Dir("metadata"), dir.Dir("manifests")
	if metadata != nil {
		_, ok := metadata.File("annotations.yaml", "annotations.yml")
		return ok || manifests != nil
	}
	return manifests != nil && slices.ContainsFunc(manifests.Files, func(f tree.File) bool {
		return strings.Contains(f.Name(), ".clusterserviceversion.")
	})
}

// IsDamaged reports whether dir, which lies beside bundle directories, is one
// that has lost a part: it is named for a version, and has the other part.
func IsDamaged(dir *tree.Dir) bool {
	_, err := versions.Parse(dir.Name())
	return err == nil && (dir.Dir("metadata") == nil) != (dir.Dir("manifests") == nil)
}

// Bundle is one directory, before it has its place in a package.
type Bundle struct {
	spec           build.BundleSpec
	dir            string
	version        model.Version
	release        versions.Release
	writtenRelease string // spec.release
	edges          build.EntrySpec
	channels       []string
	defaultChannel string
	settings       Settings
	findings       []model.Finding // without their package and bundle
}

// fail keeps the first reason why b is invalid.
func (b *Bundle) fail(err error) {
	if err != nil && b.spec.Invalid == "" {
		b.spec.Invalid = err.Error()
	}
}

// Reader reads the bundle directories of one catalog. The zero Reader is ready
// for use, and safe for concurrent use.
type Reader struct {
	parsed sync.Map // contentKey to func() manifestFile
}

// Read reads a bundle directory. Whatever is wrong with it makes it invalid,
// and leaves the rest of the catalog alone. The only error is the context's.
func (r *Reader) Read(ctx context.Context, t *tree.Tree, dir *tree.Dir, settings Settings) (*Bundle, error) {
	b := &Bundle{dir: dir.Path, settings: settings}
	b.spec.File = dir.Path
	for _, name := range []string{"metadata", "manifests"} {
		if link, ok := dir.File(name); ok {
			_, err := t.Read(link)
			b.fail(err)
		}
	}
	if metadata := dir.Dir("metadata"); metadata != nil {
		for _, f := range metadata.Files {
			b.fail(b.readMetadata(t, f))
		}
	}
	if b.spec.Package == "" {
		b.fail(&decode.Error{File: path.Join(dir.Path, "metadata"), Err: errors.New("no file here has the annotation " + packageAnnotation)})
	}
	b.fail(r.readManifests(ctx, b, t, cmp.Or(dir.Dir("manifests"), dir)))
	b.spec.Properties = property.Unique(b.spec.Properties)
	return b, ctx.Err()
}
