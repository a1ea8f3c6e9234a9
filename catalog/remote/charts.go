package remote

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/catalog/internal/chart"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/parallel"
)

// loadCharts gives latest its catalog, which is that of good if they hold the same.
func (s *source) loadCharts(ctx context.Context, latest *goodCopy, good goodCopy) (err error) {
	if slices.EqualFunc(latest.archives, good.archives, func(a, b heldArchive) bool { return a.spec == b.spec }) {
		latest.catalog = good.catalog
		return nil
	}
	unread := slices.Clone(latest.archives)
	if err = readCharts(ctx, s.name, latest.archives); err == nil {
		latest.catalog, err = s.buildCharts(latest.archives)
	}
	if err != nil {
		discard(unread)
	}
	if fault, ok := errors.AsType[*decode.Error](err); ok && fault.File == s.origin.String() {
		return fault.Err // without the address, which Load adds
	}
	return err
}

// readCharts gives each archive its spec, unless it has one.
func readCharts(ctx context.Context, name string, archives []heldArchive) error {
	var reader chart.Reader
	return parallel.Each(ctx, "loading catalog "+name, len(archives), parallel.Parsers(), func(_ context.Context, i int) (err error) {
		if a := &archives[i]; a.spec == nil {
			a.spec, err = a.read(ctx, &reader)
		}
		return err
	})
}

func (a *heldArchive) read(ctx context.Context, reader *chart.Reader) (*build.Spec, error) {
	published := chart.Published{Version: a.version, Image: a.address}
	if failure := errors.New(a.failure); a.file == nil {
		published.Open = func() (io.ReadCloser, error) { return nil, failure }
	} else {
		published.Open = a.file.Open
	}
	spec := &build.Spec{}
	if a.anyName && reader.AddPublished(ctx, spec, published) == nil {
		return spec, nil
	}
	published.Name = a.name
	return spec, reader.AddPublished(ctx, spec, published)
}

func (s *source) buildCharts(archives []heldArchive) (*catalog.Catalog, error) {
	var all build.Spec
	for _, a := range archives {
		all.Bundles = append(all.Bundles, a.spec.Bundles...)
		all.Deprecations = append(all.Deprecations, a.spec.Deprecations...)
		all.Findings = append(all.Findings, a.spec.Findings...)
	}
	if len(all.Bundles) == 0 {
		return nil, errors.New("it has only library charts, which cannot be installed")
	}
	built, err := build.Catalog(s.name, &all, (*constraint.Set)(s.opts.Loader).Types())
	return (*catalog.Catalog)(built), err
}
