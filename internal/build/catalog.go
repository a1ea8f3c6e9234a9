package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/parallel"
	"github.com/tenon-resolver/tenon/internal/text"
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
	builders, workers := groupByPackage(spec), min(runtime.GOMAXPROCS(0), 1+len(spec.Bundles)/bundlesPerWorker)
	err = parallel.EachWith(context.Background(), "", len(builders), workers, func() parallel.Work {
		r, h := &bundleReader{constraints: reader, seen: map[propertyKey]*seenProperty{}}, &hasher{}
		return func(_ context.Context, i int) error {
			builders[i].build(r, h)
			return nil
		}
	})
	if err = cmp.Or(err, reader.Err()); err != nil {
		return nil, err
	}
	parts := model.CatalogParts{Name: name, Types: reader.Types, Schemas: schemas, Findings: slices.Concat(spec.Findings, typeFindings)}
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

// groupByPackage returns a builder for each package that a document names, by name.
func groupByPackage(spec *Spec) []*packageBuilder {
	byName := make(map[string]*packageBuilder, len(spec.Packages))
	of := func(name string) *packageBuilder {
		if byName[name] == nil {
			byName[name] = &packageBuilder{name: name}
		}
		return byName[name]
	}
	for i, doc := range spec.Packages {
		pb := of(doc.Name)
		pb.documents = append(pb.documents, &spec.Packages[i])
	}
	for i, doc := range spec.Channels {
		pb := of(doc.Package)
		pb.channelSpecs = append(pb.channelSpecs, &spec.Channels[i])
	}
	for _, doc := range spec.Bundles {
		pb := of(doc.Package)
		pb.bundleSpecs = append(pb.bundleSpecs, doc)
	}
	for i, doc := range spec.Deprecations {
		pb := of(doc.Package)
		pb.deprecations = append(pb.deprecations, &spec.Deprecations[i])
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *packageBuilder) int { return cmp.Compare(a.name, b.name) })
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
		case earlier != nil && !bytes.Equal(earlier, value):
			return nil, fmt.Errorf("the schema %q is defined twice, %s", text.Excerpt(spec.ID), twice(specs[i-1].Source, spec.Source, false))
		}
		schemas[spec.ID] = value
		h.text(spec.ID)
		h.bytes(value)
	}
	return schemas, nil
}
