package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
)

// bundleReader turns specs into bundles. It belongs to one goroutine.
type bundleReader struct {
	*interpreter
	home *Catalog
	// seen holds the properties read so far, by a hash of their bytes, since most
	// recur in every version of a package. If it is nil, none is kept.
	seen map[uint64]*seenProperty

	bundleHash, propertyHash hasher
	json                     canonicalizer
	unshared                 meaning
	provides                 []API // of the bundle being read
	lastProvides             []API // of the bundle before, to share
}

type seenProperty struct {
	raw    json.RawMessage
	digest digest
	meaning
}

var propertySeed = maphash.MakeSeed()

// recall returns the meaning of p, which lasts until the next call, and adds p
// to the bundle's digest.
func (r *bundleReader) recall(p Property) *meaning {
	if r.seen == nil || p.Type == typePackage { // that one never recurs
		r.unshared = r.property(p, &r.json)
		r.unshared.addTo(&r.bundleHash)
		return &r.unshared
	}
	key := maphash.Bytes(propertySeed, p.Value) + uint64(len(p.Type))
	s := r.seen[key]
	if s == nil || s.Type != p.Type || !bytes.Equal(s.raw, p.Value) {
		s = &seenProperty{raw: p.Value, meaning: r.property(p, &r.json)}
		s.addTo(&r.propertyHash)
		s.digest = r.propertyHash.sum()
		r.seen[key] = s
	}
	r.bundleHash.bytes(s.digest[:])
	return &s.meaning
}

func (m *meaning) addTo(h *hasher) {
	h.text(m.Type)
	h.bytes(m.Value)
	h.flag(m.err == nil)
}

// read returns a bundle, and the digest of all that it says but where it stands.
func (r *bundleReader) read(spec *BundleSpec) (*Bundle, digest) {
	b := &Bundle{
		Name: spec.Name, Package: spec.Package, Image: spec.Image, File: spec.File,
		Catalog: r.home, Manifests: spec.Manifests, Invalid: spec.Invalid,
	}
	h := &r.bundleHash
	h.text(spec.Name, spec.Package, spec.Image, spec.Version)
	h.flag(spec.Loose)
	h.flag(spec.Invalid != "")

	derived, optional := r.readProperties(spec, b)
	r.readConstraints(spec, b)
	b.Constraints = distinct(append(b.Constraints, derived...))

	if b.Version.IsZero() && spec.Version != "" {
		var err error
		b.Version, err = ParseVersion(spec.Version)
		b.reject(spec, err)
	}
	if b.Version.IsZero() && !spec.Loose {
		b.reject(spec, errors.New("no olm.package property gives its version"))
	}

	b.Resources = listResources(spec, optional)
	h.flag(spec.Manifests != nil)
	h.bytes(spec.ManifestsDigest)
	for _, resource := range b.Resources {
		h.text(string(resource.API), resource.Name, resource.Namespace)
		h.flag(resource.Optional)
	}
	return b, h.sum()
}

// reject marks b invalid, if err is the first fault in it.
func (b *Bundle) reject(spec *BundleSpec, err error) {
	if err == nil || b.Invalid != "" {
		return
	}
	b.Invalid = err.Error()
	if spec.File != "" {
		b.Invalid = spec.place() + ": " + b.Invalid
	}
}

func (r *bundleReader) readProperties(spec *BundleSpec, b *Bundle) (derived []*Constraint, optional []*optionalManifests) {
	b.Properties = make([]Property, len(spec.Properties))
	r.bundleHash.number(len(spec.Properties))
	r.provides = r.provides[:0]
	for i, p := range spec.Properties {
		m := r.recall(p)
		b.Properties[i] = m.Property
		if m.err != nil {
			b.reject(spec, fmt.Errorf("property %s: %w", clip(m.Type), m.err))
		}
		derived = append(derived, m.derived...)
		switch {
		case m.provides != "":
			r.provides = append(r.provides, m.provides)
		case m.Type == typePackage:
			b.reject(spec, b.identify(m))
		case m.Type == typeDeprecated:
			b.Withdrawn = true
		case m.label != "":
			b.Labels = append(b.Labels, m.label)
		case m.declared != nil:
			b.Constraints = append(b.Constraints, m.declared)
		case m.optional != nil:
			optional = append(optional, m.optional)
		case m.config != nil:
			if b.Config == nil {
				b.Config = &Config{}
			}
			m.config.layOver(b.Config)
		}
		if m.suspicion != "" {
			b.Suspicious = append(b.Suspicious, m.suspicion)
		}
	}
	b.Labels, b.Suspicious = distinct(b.Labels), distinct(b.Suspicious)
	if !slices.Equal(r.provides, r.lastProvides) {
		slices.Sort(r.provides)
		r.provides = slices.Compact(r.provides)
	}
	if provides := r.provides; len(provides) > 0 {
		if !slices.Equal(provides, r.lastProvides) {
			r.lastProvides = slices.Clip(slices.Clone(provides))
		}
		b.Provides = r.lastProvides
	}
	return derived, optional
}

// identify takes b's version from an olm.package property.
func (b *Bundle) identify(m *meaning) error {
	if b.Version.IsZero() {
		b.Version = m.version
	}
	if m.packageName != "" && m.packageName != b.Package {
		return fmt.Errorf("it is in the package %s, but its olm.package property names %s", clip(b.Package), clip(m.packageName))
	}
	if !m.version.IsZero() && m.version != b.Version {
		return fmt.Errorf("its olm.package properties give two versions, %s and %s", b.Version, m.version)
	}
	return nil
}

func (r *bundleReader) readConstraints(spec *BundleSpec, b *Bundle) {
	r.bundleHash.number(len(spec.Constraints))
	for i, raw := range spec.Constraints {
		m := r.recall(Property{typeConstraint, raw})
		b.RawConstraints = append(b.RawConstraints, m.Value)
		if m.err != nil {
			b.reject(spec, fmt.Errorf("constraints[%d]: %w", i, m.err))
		} else {
			b.Constraints = append(b.Constraints, m.declared)
		}
	}
}
