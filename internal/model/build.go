package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-resolver/tenon/internal/panics"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// bundlesPerWorker is how many bundles are worth a goroutine.
const bundlesPerWorker = 256

// Build indexes a catalog. A bundle that cannot be understood is kept, marked
// Invalid; an error means that the catalog as a whole is unusable.
func Build(name string, spec *Spec) (*Catalog, error) {
	c := &Catalog{name: name, faults: slices.Clone(spec.Findings)}
	in, h := &interpreter{}, &hasher{}
	c.faults = append(c.faults, in.defineTypes(spec.ConstraintTypes, h)...)
	c.types = in.types
	if err := c.addSchemas(spec.Schemas, h); err != nil {
		return nil, err
	}
	builders := c.groupByPackage(spec)
	if err := buildAll(builders, in, c, min(runtime.GOMAXPROCS(0), 1+len(spec.Bundles)/bundlesPerWorker)); err != nil {
		return nil, err
	}
	if in.ruleBytes.Load() > catalogRuleBytes {
		return nil, errTooManyRules
	}
	for _, pb := range builders {
		h.bytes(pb.digest[:])
		c.faults = append(c.faults, pb.findings...)
		if pb.pkg != nil {
			c.packages = append(c.packages, pb.pkg)
		}
	}
	c.digest = "sha256:" + h.sum().hex()
	c.index()
	return c, nil
}

func buildAll(builders []*packageBuilder, in *interpreter, home *Catalog, workers int) error {
	var next atomic.Int64
	work := func() error {
		r, h := &bundleReader{interpreter: in, home: home, seen: map[uint64]*seenProperty{}}, &hasher{}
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

// groupByPackage returns a builder for each package that a document names, by name.
func (c *Catalog) groupByPackage(spec *Spec) []*packageBuilder {
	byName := make(map[string]*packageBuilder, len(spec.Packages))
	of := func(name, kind string, at Source) *packageBuilder {
		if name == "" {
			c.faults = append(c.faults, Finding{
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
		pb.channels = append(pb.channels, doc)
	}
	for i := range spec.Bundles {
		doc := &spec.Bundles[i]
		if pb := of(doc.Package, "bundle", doc.Source); doc.Name == "" {
			pb.report(tenonv1.ReasonInvalidBundle, "", doc.Source, "%s: the bundle has no name, and is left out", doc.place())
		} else {
			pb.bundles = append(pb.bundles, doc)
		}
	}
	for i := range spec.Deprecations {
		doc := &spec.Deprecations[i]
		pb := of(doc.Package, "deprecation", doc.Source)
		pb.deprecations = append(pb.deprecations, doc)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *packageBuilder) int { return cmp.Compare(a.name, b.name) })
}

// addSchemas fails on a schema that it cannot be sure of: to leave one out would
// let any configuration through.
func (c *Catalog) addSchemas(specs []SchemaSpec, h *hasher) error {
	specs = slices.SortedFunc(slices.Values(specs), func(a, b SchemaSpec) int { return cmp.Or(cmp.Compare(a.ID, b.ID), a.compare(b.Source)) })
	c.schemas = make(map[string]json.RawMessage, len(specs))
	h.number(len(specs))
	for i, spec := range specs {
		value, err := new(canonicalizer).canonical(spec.Value)
		switch earlier := c.schemas[spec.ID]; {
		case err != nil:
			return fmt.Errorf("%s: the schema %q: %w", spec.place(), clip(spec.ID), err)
		case spec.ID == "" || value[0] == 'n':
			return fmt.Errorf("%s: a tenon.schema document needs an id and a value", spec.place())
		case earlier != nil && !bytes.Equal(earlier, value):
			return fmt.Errorf("the schema %q is defined twice, %s", clip(spec.ID), twice(specs[i-1].Source, spec.Source, false))
		}
		c.schemas[spec.ID] = value
		h.text(spec.ID)
		h.bytes(value)
	}
	return nil
}

// place returns "file:line", for a message.
func (s Source) place() string {
	if s.Line == 0 {
		return cmp.Or(s.File, "the catalog")
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

func (s Source) compare(other Source) int {
	return cmp.Or(cmp.Compare(s.File, other.File), cmp.Compare(s.Line, other.Line))
}
