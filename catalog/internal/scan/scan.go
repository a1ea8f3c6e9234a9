// Package scan tells the kinds of file in a catalog apart, and reads them all
// in parallel into one Spec.
package scan

import (
	"bufio"
	"cmp"
	"context"
	"io"

	"github.com/tenon-resolver/tenon/catalog/internal/addon"
	"github.com/tenon-resolver/tenon/catalog/internal/bundledir"
	"github.com/tenon-resolver/tenon/catalog/internal/chart"
	"github.com/tenon-resolver/tenon/catalog/internal/fbc"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/parallel"
)

// result is what one unit gave.
type result struct {
	spec   build.Spec
	bundle *bundledir.Bundle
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
	results := make([]result, len(units))
	// A unit runs to its end after another has failed, since its own fault may come first.
	err := parallel.Each(ctx, what, len(units), parallel.Parsers(), func(_ context.Context, i int) error {
		return s.read(ctx, units[i], &results[i])
	})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return join(results, findings), nil
}

func (s *scanner) read(ctx context.Context, u unit, r *result) (err error) {
	switch u.kind {
	case chartFolder:
		err = s.charts.AddFolder(ctx, &r.spec, s.tree, u.dir)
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
		content := bufio.NewReader(r)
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

// join returns all that results have.
func join(results []result, findings []model.Finding) *build.Spec {
	all := &build.Spec{Findings: findings}
	var directories []*bundledir.Bundle
	for _, r := range results {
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
	return all
}
