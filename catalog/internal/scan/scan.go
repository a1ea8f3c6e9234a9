// Package scan tells the kinds of file in a catalog apart, and reads them all
// in parallel into one Spec.
package scan

import (
	"bufio"
	"context"
	"io"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/catalog/internal/addon"
	"github.com/tenon-resolver/tenon/catalog/internal/bundledir"
	"github.com/tenon-resolver/tenon/catalog/internal/chart"
	"github.com/tenon-resolver/tenon/catalog/internal/fbc"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/panics"
	"github.com/tenon-resolver/tenon/internal/progress"
)

// maxWorkers bounds the memory that a load takes on a machine with many cores.
const maxWorkers = 8

// result is what one unit gave.
type result struct {
	spec   build.Spec
	bundle *bundledir.Bundle
	err    error
}

type scanner struct {
	tree    *tree.Tree
	bundles bundledir.Reader
	charts  chart.Reader
}

// Read reads all that a listing has, and reports its progress as what. Of
// several faults it returns that of the first unit, whatever the timing.
func Read(ctx context.Context, what string, t *tree.Tree, listing *tree.Listing) (*build.Spec, error) {
	units, findings := find(t, listing)
	s := scanner{tree: t}
	report := progress.From(ctx)
	results := make([]result, len(units))

	// Units start in order and run to their end, so all before a failed one are read.
	group, unfailed := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	var done atomic.Int64
	for i := 0; i < len(units) && unfailed.Err() == nil; i++ {
		group.Go(func() error {
			r := &results[i]
			r.err = panics.AsError(func() error { return s.read(ctx, units[i], r) })()
			report(what, int(done.Add(1)), len(units))
			return r.err
		})
	}
	_ = group.Wait() // join finds the first fault in order
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return join(results, findings)
}

func (s *scanner) read(ctx context.Context, u unit, r *result) (err error) {
	switch u.kind {
	case chartFolder:
		u.file, err = chart.Metadata(u.dir), s.charts.AddFolder(ctx, &r.spec, s.tree, u.dir)
	case bundleFolder:
		r.bundle, err = s.bundles.Read(ctx, s.tree, u.dir, u.settings)
		return err
	case templates:
		for _, f := range u.dir.Files {
			if f.IsDocument() {
				r.spec.Templates = append(r.spec.Templates, f.Path)
			}
		}
	default:
		if u.kind != unmarked || s.holdsDocuments(u.file) {
			r.spec, err = s.readFile(ctx, u)
		}
	}
	switch {
	case err == nil:
		return nil
	case (u.kind == documents || u.kind == chartFolder) && s.isTemplate(u.file):
		err = &decode.Error{File: u.file.Path, Err: errTemplate}
	case u.kind == lines, u.kind == unmarked: // its name does not promise a catalog
	case u.stray && (u.kind == archive || !s.looksLikeCatalog(u.file)):
	default:
		return err
	}
	r.spec = build.Spec{Findings: []model.Finding{ignored(u.file.Path, err)}}
	return nil
}

// readFile reads a chart archive, or a stream of documents.
func (s *scanner) readFile(ctx context.Context, u unit) (spec build.Spec, err error) {
	err = s.tree.Stream(u.file, func(r io.Reader) (err error) {
		content := bufio.NewReaderSize(r, 16<<10)
		if head, _ := content.Peek(2); u.kind == archive || u.kind == eitherFile && chart.IsArchive(head) {
			return s.charts.AddArchive(ctx, &spec, u.file.Path, content)
		}
		spec, err = decode.Collect(s.tree.Documents(u.file, content), func(spec *build.Spec, top decode.Value) error {
			for _, doc := range fbc.Documents(top) {
				if u.kind == unmarked && doc.Get("schema") == nil {
					continue
				}
				if err := s.add(spec, u.file.Path, doc); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
		return err
	})
	return spec, err
}

func (s *scanner) add(spec *build.Spec, file string, doc decode.Value) error {
	if fbc.IsTemplate(doc) {
		spec.Templates = append(spec.Templates, file)
		return nil
	}
	if doc.Get("schema") != nil {
		return fbc.Add(spec, s.tree, file, doc)
	}
	return addon.Add(spec, file, doc)
}

// join returns the first fault of results, or else all that they have.
func join(results []result, findings []model.Finding) (*build.Spec, error) {
	bundles := 0
	for i := range results {
		bundles += len(results[i].spec.Bundles)
	}
	all := &build.Spec{Findings: findings, Bundles: make([]build.BundleSpec, 0, bundles)}
	var directories []*bundledir.Bundle
	for _, r := range results {
		if r.err != nil {
			return nil, r.err
		}
		all.Packages = append(all.Packages, r.spec.Packages...)
		all.Channels = append(all.Channels, r.spec.Channels...)
		all.Bundles = append(all.Bundles, r.spec.Bundles...)
		all.Deprecations = append(all.Deprecations, r.spec.Deprecations...)
		all.ConstraintTypes = append(all.ConstraintTypes, r.spec.ConstraintTypes...)
		all.Schemas = append(all.Schemas, r.spec.Schemas...)
		all.Templates = append(all.Templates, r.spec.Templates...)
		all.Findings = append(all.Findings, r.spec.Findings...)
		if r.bundle != nil {
			directories = append(directories, r.bundle)
		}
	}
	bundledir.AddPackages(all, directories)
	return all, nil
}
