// Package chart reads Helm charts with their subcharts, as folders and as archives.
// Templates count only towards a chart's digest.
package chart

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Reader reads the charts of one load. Its zero value is ready, and is safe for
// concurrent use.
type Reader struct {
	// From one version of a chart to the next, most CRDs stay the same.
	crds sync.Map // the sum of a file to the APIs that it serves
}

// reading is the work on one folder or archive.
type reading struct {
	*Reader
	*allowance
	ignored []*decode.Error
}

func (r *Reader) start(ctx context.Context) *reading {
	return &reading{Reader: r, allowance: &allowance{ctx: ctx}}
}

// source is a chart's files, and where they are from.
type source struct {
	files
	file     string // what its bundle names as its file
	packaged bool
	fault    error // why some of the files are missing
}

// add adds a chart to spec, unless it is a library. It fails only if the chart has
// no name; any other fault makes it invalid.
func (r *reading) add(spec *build.Spec, s source) error {
	metadata, err := s.parse(chartFile)
	if err != nil {
		return err
	}
	shape := decode.Shape{File: s.name(chartFile)}
	name := shape.Need(metadata, "name")
	if name == "" || metadata.Get("type").Is("library") {
		return shape.Err()
	}
	b := newBundle(s.file, name, readVersion(&shape, metadata))
	b.Chart = &build.ChartSpec{Digest: s.digest(), Packaged: s.packaged}
	if err = cmp.Or(shape.Err(), s.fault); err == nil {
		err = r.addProperties(&b, s.files, metadata)
	}
	if err != nil {
		b.Invalid = err.Error()
	}
	spec.Bundles = append(spec.Bundles, &b)
	if string(metadata.Get("deprecated").KubernetesJSON()) == "true" {
		spec.Deprecations = append(spec.Deprecations, build.DeprecationSpec{Source: b.Source, Package: name, Bundle: b.Name, Message: "its Chart.yaml says so"})
	}
	for _, fault := range r.ignored {
		spec.Findings = append(spec.Findings, model.Finding{Reason: tenonv1.ReasonFileIgnored, File: fault.File, Message: fault.Error()})
	}
	r.ignored = nil
	return nil
}

// newBundle starts a chart's bundle. Helm takes v1.2 for 1.2.0.
func newBundle(file, name, written string) build.BundleSpec {
	b := build.BundleSpec{Source: build.Source{File: file}, Package: name, Loose: true}
	if version, err := semver.NewVersion(written); err == nil {
		b.Version = version.String()
	}
	b.Name = name + ".v" + cmp.Or(b.Version, strings.TrimPrefix(written, "v"))
	return b
}

// readVersion returns a chart's version as it is written.
func readVersion(shape *decode.Shape, metadata decode.Value) string {
	written := shape.Need(metadata, "version")
	if _, err := semver.NewVersion(written); err != nil {
		shape.Failf(metadata.Get("version"), "%q is not a semantic version", written)
	}
	return written
}
