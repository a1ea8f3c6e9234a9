// Package model holds catalogs as the resolver sees them: bundles, versions,
// constraints, channels and indexes. All of it is immutable once built, and
// safe for concurrent use.
package model

import (
	"context"
	"encoding/json"
	"errors"
)

// Spec is a catalog as its files state it, in any order. Build makes sense of it.
type Spec struct {
	Packages        []PackageSpec
	Channels        []ChannelSpec
	Bundles         []BundleSpec
	Deprecations    []DeprecationSpec
	ConstraintTypes []ConstraintTypeSpec
	Schemas         []SchemaSpec
	Findings        []Finding // faults that only a loader can see
}

// Source is where a document stands. File is relative to the catalog's root.
type Source struct {
	File string
	Line int // 0 if unknown
}

// PackageSpec is an olm.package document.
type PackageSpec struct {
	Source
	Name           string
	DefaultChannel string
}

// ChannelSpec is an olm.channel document.
type ChannelSpec struct {
	Source
	Package string
	Name    string
	Entries []EntrySpec
}

// EntrySpec is one entry of an olm.channel document.
type EntrySpec struct {
	Name      string
	Replaces  string
	Skips     []string
	SkipRange string
}

// BundleSpec is a bundle of any kind, in the terms of an olm.bundle document.
type BundleSpec struct {
	Source
	Name    string
	Package string
	Image   string
	// Version is used where no olm.package property gives one.
	Version string
	// Loose marks a chart, an add-on or an inline bundle. It needs no package or
	// channel document and no version, and any newer version succeeds any older.
	Loose bool
	// Properties leave out olm.bundle.object: see Resources.
	Properties []Property
	// Constraints are the entries of the constraints list, as JSON.
	Constraints []json.RawMessage
	// Resources lists the manifests in the order of Manifests, if that is set.
	Resources []ResourceSpec
	// Manifests is nil where the catalog does not hold them.
	Manifests Manifests
	// ManifestsDigest changes whenever a manifest does.
	ManifestsDigest []byte
	// Invalid is why a loader could not understand the bundle, with the file.
	Invalid string
}

// Property is a typed fact, with its value as JSON. A number keeps its digits.
type Property struct {
	Type  string
	Value json.RawMessage
}

// ResourceSpec identifies one manifest.
type ResourceSpec struct {
	API       API
	Name      string
	Namespace string
	File      string // its file's name in a bundle directory, else empty
}

// Manifests reads a bundle's manifests from their source.
type Manifests interface {
	// Read returns the manifests as JSON, one for each of BundleSpec.Resources.
	// It fails with ErrSourceChanged if they are no longer what was loaded.
	Read(ctx context.Context) ([]json.RawMessage, error)
}

// ErrSourceChanged means that a catalog's files differ from the loaded copy.
var ErrSourceChanged = errors.New("the catalog's source has changed since it was loaded")

// DeprecationSpec is one entry of an olm.deprecations document. With neither
// Channel nor Bundle, it is about the package.
type DeprecationSpec struct {
	Source
	Package string
	Channel string
	Bundle  string
	Message string
}

// ConstraintTypeSpec is a tenon.constraintType document.
type ConstraintTypeSpec struct {
	Source
	Name  string
	Match string
}

// SchemaSpec is a tenon.schema document.
type SchemaSpec struct {
	Source
	ID    string
	Value json.RawMessage
}

// Finding is a fault in a catalog that does not stop it from loading.
type Finding struct {
	Reason  string
	Package string
	Bundle  string
	File    string
	Message string
}
