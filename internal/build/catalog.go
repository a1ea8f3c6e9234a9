package build

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/panics"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// bundlesPerWorker is how many bundles are worth a goroutine.
const bundlesPerWorker = 256

// Catalog builds a catalog whose constraints are of the given types, or of those
// that it defines. A bundle that cannot be understood is kept, marked Invalid; an
// error means that the catalog as a whole is unusable.
func Catalog(name string, spec *Spec, types model.ConstraintTypes) (*model.Catalog, error) {
	reader, h := &constraint.Reader{Types: maps.Clone(types)}, &hasher{}
	typeFindings := defineTypes(reader, spec.ConstraintTypes, h)
	schemas, err := readSchemas(spec.Schemas, h)
	if err != nil {
		return nil, err
	}
	builders, unplaced := groupByPackage(spec)
	err = buildAll(builders, reader, min(runtime.GOMAXPROCS(0), 1+len(spec.Bundles)/bundlesPerWorker))
	if err = cmp.Or(err, reader.Err()); err != nil {
		return nil, err
	}
	parts := model.CatalogParts{Name: name, Types: reader.Types, Schemas: schemas, Findings: slices.Concat(spec.Findings, typeFindings, unplaced)}
	for _, pb := range builders {
		h.bytes(pb.digest[:])
		parts.Findings = append(parts.Findings, pb.findings...)
		if len(pb.pkg.Bundles) > 0 {
			parts.Packages = append(parts.Packages, pb.pkg)
		}
	}
	parts.Digest = fmt.Sprintf("sha256:%x", h.sum())
	return model.NewCatalog(parts), nil
}

func buildAll(builders []*packageBuilder, constraints *constraint.Reader, workers int) error {
	var next atomic.Int64
	work := func() error {
		r, h := &bundleReader{constraints: constraints, seen: map[propertyKey]*seenProperty{}}, &hasher{}
		for i := next.Add(1) - 1; i < int64(len(builders)); i = next.Add(1) - 1 {
			builders[i].build(r, h)
		}
		return nil
	}
	if workers == 1 {
		return work()
	}
	var group errgroup.Group
	for range workers {
		group.Go(panics.AsError(work))
	}
	return group.Wait()
}

// groupByPackage returns a builder for each package that a document names, by name,
// and a finding for each document that names none.
func groupByPackage(spec *Spec) (builders []*packageBuilder, findings []model.Finding) {
	byName := make(map[string]*packageBuilder, len(spec.Packages))
	of := func(name, kind string, at Source) *packageBuilder {
		if name == "" {
			findings = append(findings, model.Finding{
				Reason: tenonv1.ReasonPackageNotFound, File: at.File,
				Message: fmt.Sprintf("%s: the %s names no package, and is left out", at.place(), kind),
			})
			return &packageBuilder{}
		}
		pb := byName[name]
		if pb == nil {
			pb = &packageBuilder{name: name}
			byName[name] = pb
		}
		return pb
	}
	for i := range spec.Packages {
		doc := &spec.Packages[i]
		pb := of(doc.Name, "olm.package document", doc.Source)
		pb.documents = append(pb.documents, doc)
	}
	for i := range spec.Channels {
		doc := &spec.Channels[i]
		pb := of(doc.Package, "channel", doc.Source)
		pb.channelSpecs = append(pb.channelSpecs, doc)
	}
	for _, doc := range spec.Bundles {
		if pb := of(doc.Package, "bundle", doc.Source); doc.Name == "" {
			pb.report(tenonv1.ReasonInvalidBundle, "", doc.Source, "%s: the bundle has no name, and is left out", doc.place())
		} else {
			pb.bundleSpecs = append(pb.bundleSpecs, doc)
		}
	}
	for i := range spec.Deprecations {
		doc := &spec.Deprecations[i]
		pb := of(doc.Package, "deprecation", doc.Source)
		pb.deprecations = append(pb.deprecations, doc)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *packageBuilder) int { return cmp.Compare(a.name, b.name) }), findings
}

// readSchemas fails on a schema that it cannot be sure of: to leave one out would
// let any configuration through.
func readSchemas(specs []SchemaSpec, h *hasher) (map[string]json.RawMessage, error) {
	specs = slices.SortedFunc(slices.Values(specs), func(a, b SchemaSpec) int { return cmp.Or(cmp.Compare(a.ID, b.ID), a.compare(b.Source)) })
	schemas := make(map[string]json.RawMessage, len(specs))
	h.number(len(specs))
	for i, spec := range specs {
		value, err := jsonvalue.Canonical(spec.Value)
		switch earlier := schemas[spec.ID]; {
		case err != nil:
			return nil, fmt.Errorf("%s: the schema %q: %w", spec.place(), text.Excerpt(spec.ID), err)
		case spec.ID == "" || value[0] == 'n':
			return nil, fmt.Errorf("%s: a tenon.schema document needs an id and a value", spec.place())
		case earlier != nil && !bytes.Equal(earlier, value):
			return nil, fmt.Errorf("the schema %q is defined twice, %s", text.Excerpt(spec.ID), twice(specs[i-1].Source, spec.Source, false))
		}
		schemas[spec.ID] = value
		h.text(spec.ID)
		h.bytes(value)
	}
	return schemas, nil
}
