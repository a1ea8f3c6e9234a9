// Package build reads the documents of a catalog into the model.
package build

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Spec is a catalog as its files state it, in any order. Its loader has seen to it that
// every document has its name and its package, and every schema its id and its value.
type Spec struct {
	Packages        []PackageSpec
	Channels        []ChannelSpec
	Bundles         []*BundleSpec
	Deprecations    []DeprecationSpec
	ConstraintTypes []ConstraintTypeSpec
	Schemas         []SchemaSpec
	Findings        []model.Finding // faults that only a loader can see
	Templates       []string        // files that opm must render before they are a catalog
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
	Properties []model.Property
	// Constraints are the entries of the constraints list, as JSON.
	Constraints []json.RawMessage
	// Resources lists the manifests in the order of Manifests, if that is set.
	Resources []ResourceSpec
	// Manifests is nil where the catalog does not hold them.
	Manifests model.Manifests
	// ManifestsDigest changes whenever a manifest does.
	ManifestsDigest []byte
	// CRDs are those among its manifests.
	CRDs []model.CRD
	// FromCSV has keys of olm.csv.metadata that the CSV among its manifests gives,
	// or is nil. As with CRDs, ManifestsDigest stands for it in the catalog's digest.
	FromCSV json.RawMessage
	// OwnsAPIService is what that CSV says, where olm.csv.metadata may not.
	OwnsAPIService bool
	// These are as in model.Bundle. No plan depends on them, and nor does the digest.
	RelatedImages   []model.RelatedImage
	SomeManifests   model.Manifests
	MetadataImplied bool
	// Chart is set for a Helm chart.
	Chart *ChartSpec
	// Invalid is why a loader could not understand the bundle, with the file.
	Invalid string
}

// ResourceSpec identifies one manifest.
type ResourceSpec struct {
	API       model.API
	Name      string
	Namespace string
	File      string // its file's name in a bundle directory, else empty
}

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
