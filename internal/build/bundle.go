package build

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
)

// Bundle builds a bundle that is in no catalog, with the constraint types of home,
// or the built-in ones if home is nil.
func Bundle(spec *BundleSpec, home *model.Catalog) *model.Bundle {
	r := bundleReader{constraints: &constraint.Reader{}}
	if home != nil {
		r.constraints.Types = home.Types()
	} else {
		r.constraints.Types = constraint.Builtin()
	}
	b, _ := r.read(spec)
	b.Catalog = home
	return b
}

// bundleReader turns specs into bundles. It belongs to one goroutine.
type bundleReader struct {
	constraints *constraint.Reader
	// seen holds the properties read so far, since most recur in every version of a
	// package. It is nil where there is only one bundle to read.
	seen map[propertyKey]*seenProperty

	provides                 []model.API // of the bundle at hand
	bundleHash, propertyHash hasher
}

type propertyKey struct{ typ, value string }

type seenProperty struct {
	meaning
	digest digest
}

// meaningOf returns what p says, and adds p to the bundle's digest.
func (r *bundleReader) meaningOf(p model.Property) meaning {
	if r.seen == nil || p.Type == model.TypePackage { // that one never recurs
		m := readProperty(p, r.constraints)
		m.addTo(&r.bundleHash)
		return m
	}
	s := r.seen[propertyKey{p.Type, string(p.Value)}]
	if s == nil {
		s = &seenProperty{meaning: readProperty(p, r.constraints)}
		s.addTo(&r.propertyHash)
		s.digest = r.propertyHash.sum()
		r.seen[propertyKey{p.Type, string(p.Value)}] = s
	}
	r.bundleHash.bytes(s.digest[:])
	return s.meaning
}

func (m *meaning) addTo(h *hasher) {
	h.text(m.Type)
	h.bytes(m.Value)
	h.flag(m.err == nil)
}

// read returns a bundle, and a digest of it that leaves out its file and line.
func (r *bundleReader) read(spec *BundleSpec) (*model.Bundle, digest) {
	b := &model.Bundle{
		Name: spec.Name, Package: spec.Package, Image: spec.Image, File: spec.File,
		Manifests: spec.Manifests, CRDs: spec.CRDs, OwnsAPIService: spec.OwnsAPIService, Invalid: spec.Invalid,
		RelatedImages: spec.RelatedImages, SomeManifests: spec.SomeManifests, MetadataImplied: spec.MetadataImplied,
	}
	h := &r.bundleHash
	h.text(spec.Name, spec.Package, spec.Image, spec.Version)
	h.flag(spec.Loose)
	h.flag(spec.Invalid != "")

	derived, optional := r.readProperties(spec, b)
	reject(b, spec, finishChart(b, spec))
	r.readConstraints(spec, b)
	b.Constraints = model.Distinct(append(b.Constraints, derived...))

	if b.Version.IsZero() && spec.Version != "" {
		var err error
		b.Version, err = versions.Parse(spec.Version)
		reject(b, spec, err)
	}
	if b.Version.IsZero() && !spec.Loose {
		reject(b, spec, errors.New("no olm.package property gives its version"))
	}
	if spec.FromCSV != nil {
		addFromCSV(b, spec.FromCSV)
	}
	if legacy := b.Version.BuildAsRelease(); legacy != nil && b.Release == nil && substitutes(b) {
		b.Release = legacy
	}

	b.Resources = listResources(spec, optional)
	h.flag(spec.Manifests != nil)
	h.bytes(spec.ManifestsDigest)
	for _, resource := range b.Resources {
		h.text(string(resource.API), resource.Name, resource.Namespace)
		h.flag(resource.Optional)
	}
	if spec.Chart != nil {
		h.text(spec.Chart.Digest)
	}
	return b, h.sum()
}

// reject marks b invalid, if err is the first fault in it.
func reject(b *model.Bundle, spec *BundleSpec, err error) {
	if err == nil || b.Invalid != "" {
		return
	}
	b.Invalid = err.Error()
	if spec.File != "" {
		b.Invalid = spec.place() + ": " + b.Invalid
	}
}

func (r *bundleReader) readProperties(spec *BundleSpec, b *model.Bundle) (derived []*model.Constraint, optional []*optionalManifests) {
	r.provides = r.provides[:0]
	b.Properties = make([]model.Property, len(spec.Properties))
	r.bundleHash.number(len(spec.Properties))
	for i, p := range spec.Properties {
		m := r.meaningOf(p)
		b.Properties[i] = m.Property
		if m.err != nil {
			reject(b, spec, fmt.Errorf("property %s: %w", text.Excerpt(m.Type), m.err))
		}
		derived = append(derived, m.derived...)
		b.UnsupportedModes |= m.unsupportedModes
		b.OwnsAPIService = b.OwnsAPIService || m.ownsAPIService
		switch {
		case m.provides != "" && m.Type == model.TypeChartCRD:
			b.ChartCRDs = append(b.ChartCRDs, m.provides)
		case m.provides != "":
			r.provides = append(r.provides, m.provides)
		case m.Type == model.TypePackage:
			reject(b, spec, takeVersion(b, &m))
		case m.Type == model.TypeDeprecated:
			b.Withdrawn = true
		case m.published != nil:
			b.Published = m.published
		case m.label != "":
			b.Labels = append(b.Labels, m.label)
		case m.declared != nil:
			b.Constraints = append(b.Constraints, m.declared)
		case m.optional != nil:
			optional = append(optional, m.optional)
		case m.config != nil:
			if b.Config == nil {
				b.Config = &model.Config{}
			}
			m.config.applyTo(b.Config)
		}
		if m.suspicion != "" {
			b.Suspicious = append(b.Suspicious, m.suspicion)
		}
	}
	b.Labels, b.Suspicious = model.Distinct(b.Labels), model.Distinct(b.Suspicious)
	slices.Sort(r.provides)
	b.Provides = append(b.Provides, slices.Compact(r.provides)...)
	return derived, optional
}

// takeVersion takes b's version from an olm.package property, which must agree with b.
func takeVersion(b *model.Bundle, m *meaning) error {
	if b.Version.IsZero() {
		b.Version, b.Release = m.version, m.release
	}
	if m.packageName != "" && m.packageName != b.Package {
		return fmt.Errorf("it is in the package %s, but its olm.package property names %s", text.Excerpt(b.Package), text.Excerpt(m.packageName))
	}
	if !m.version.IsZero() && !m.version.Equal(b.Version) {
		return fmt.Errorf("its olm.package properties give two versions, %s and %s", b.Version, m.version)
	}
	return nil
}

func (r *bundleReader) readConstraints(spec *BundleSpec, b *model.Bundle) {
	r.bundleHash.number(len(spec.Constraints))
	for i, raw := range spec.Constraints {
		m := r.meaningOf(model.Property{Type: model.TypeConstraint, Value: raw})
		b.RawConstraints = append(b.RawConstraints, m.Value)
		if m.err != nil {
			reject(b, spec, fmt.Errorf("constraints[%d]: %w", i, m.err))
		} else {
			b.Constraints = append(b.Constraints, m.declared)
		}
	}
}
