package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// maxResident is the most bytes of a published chart's values and schemas that stay in memory.
const maxResident = 8 << 10

// Published is an archive that was downloaded.
type Published struct {
	// Name and Version are what its publisher says that it holds. Either may be empty.
	Name, Version string
	// Image is where it can be pulled, and its name in messages.
	Image string
	// Open opens the copy on disk: at once, and again when a plan needs its values.
	Open func() (io.ReadCloser, error)
}

// AddPublished adds a published chart to spec, unless it is a library. Given a Name
// and a Version, it fails only with ctx: any other fault makes that bundle invalid.
func (r *Reader) AddPublished(ctx context.Context, spec *build.Spec, p Published) error {
	read, err := r.readPublished(ctx, p)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && (p.Name == "" || p.Version == ""):
		return err
	case err != nil:
		b := newBundle(p.Image, p.Name, p.Version)
		b.Invalid = err.Error()
		read = &build.Spec{Bundles: []*build.BundleSpec{&b}}
	}
	for _, b := range read.Bundles {
		if b.Image = p.Image; b.Invalid == "" {
			if err := leaveOnDisk(b, p); err != nil {
				b.Invalid = (&decode.Error{File: p.Image, Err: err}).Error()
			}
		}
		spec.Bundles = append(spec.Bundles, b)
	}
	spec.Deprecations = append(spec.Deprecations, read.Deprecations...)
	spec.Findings = append(spec.Findings, read.Findings...)
	return nil
}

// readPublished returns one bundle, or none for a library.
func (r *Reader) readPublished(ctx context.Context, p Published) (*build.Spec, error) {
	fail := func(err error) (*build.Spec, error) { return nil, &decode.Error{File: p.Image, Err: err} }
	archive, err := p.Open()
	if err != nil {
		return fail(err)
	}
	defer archive.Close()
	work, spec := r.start(ctx), &build.Spec{}
	switch charts, err := work.unpack(p.Image, archive); {
	case err != nil:
		return nil, err
	case len(charts) == 0:
		return fail(errNoChart)
	case len(charts) > 1:
		return fail(errors.New("the archive holds more than one chart"))
	default:
		if err := work.add(spec, source{files: charts[0], file: p.Image, packaged: true}); err != nil {
			return nil, err
		}
	}
	for _, b := range spec.Bundles {
		if want := newBundle("", cmp.Or(p.Name, b.Package), cmp.Or(p.Version, b.Version)); b.Name != want.Name && (p.Version != "" || b.Version != "") {
			return fail(fmt.Errorf("it is published as %s, but holds %s", text.Excerpt(want.Name), text.Excerpt(b.Name)))
		}
	}
	return spec, nil
}

// leaveOnDisk swaps large values and schemas for their outline, and a way to read them again.
func leaveOnDisk(b *build.BundleSpec, p Published) error {
	size := 0
	for _, property := range b.Properties {
		if property.Type == model.TypeConfig || property.Type == model.TypeSubcharts {
			size += len(property.Value)
		}
	}
	if size <= maxResident {
		return nil
	}
	digest := b.Chart.Digest
	b.Chart.Reread = func() (*build.BundleSpec, error) {
		again, err := new(Reader).readPublished(context.Background(), p)
		if err != nil {
			return nil, err
		}
		if len(again.Bundles) != 1 || again.Bundles[0].Chart.Digest != digest {
			return nil, &decode.Error{File: p.Image, Err: errors.New("its copy on disk has changed")}
		}
		return again.Bundles[0], nil
	}
	return build.Outline(b)
}
