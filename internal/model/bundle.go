package model

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/versions"
)

// Bundle is one version of a package.
type Bundle struct {
	// What a hop reads of every candidate comes first, in as few cache lines as it can.
	Constraints []*Constraint // in declared order: properties, constraints, derived
	Invalid     string        // why it cannot be understood, with the file
	Withdrawn   bool          // it has the olm.deprecated property, and is never added
	// Preview marks a chart's prerelease, where the chart also has a release. It is
	// taken only where it is named, or nothing else would do.
	Preview          bool
	UnsupportedModes InstallModes // empty if it lists no install modes
	// ChartCRDs are those of Provides that come from the crds/ of a chart or its subcharts.
	// In a catalog they are all; a request takes a copy without those that it would not get.
	ChartCRDs []API

	Package string
	Version Version
	// Catalog defines its constraint types and schemas. It may be nil for an
	// installed bundle.
	Catalog *Catalog
	// Channel is the first channel whose chain offers it to a dependency, or nil.
	Channel   *Channel
	Provides  []API // sorted, each once
	Labels    []string
	Published *Published // nil if it is not confined to some versions of OpenShift

	Name    string
	Release versions.Release // orders bundles of one version
	Image   string
	File    string
	// Properties and RawConstraints are the facts that Proto returns, in canonical JSON.
	Properties     []Property
	RawConstraints []json.RawMessage

	// Resources are its manifests, CRDs first; or, where Manifests is nil, those
	// that olm.manifests.optional names, with AnyVersion.
	Resources []Resource
	Manifests Manifests
	CRDs      []CRD   // among its manifests, where the catalog holds those
	Config    *Config // nil without a tenon.config or tenon.subcharts property
	// ContentDigest is a chart's, and changes with any of its files.
	ContentDigest string

	OwnsAPIService bool // its CSV serves an API through aggregation

	Deprecation string   // the message of its olm.deprecations entry
	Suspicious  []string // a message for each property that is nearly a constraint

	// These serve only to write the bundle out again.
	RelatedImages   []RelatedImage
	SomeManifests   Manifests // those that the catalog holds, where they are not all
	MetadataImplied bool      // its olm.csv.metadata was made from its manifests
}

// HasAPI reports whether b provides an API that api covers.
func (b *Bundle) HasAPI(api API) bool {
	if _, found := slices.BinarySearch(b.Provides, api); found {
		return true
	}
	return strings.Contains(string(api), AnyVersion) && slices.ContainsFunc(b.Provides, api.Covers)
}

// Compare orders two bundles of a package from older to newer, as opm does: by
// version, and then by release.
func (b *Bundle) Compare(other *Bundle) int {
	if order := b.Version.Compare(other.Version); order != 0 {
		return order
	}
	return b.Release.Compare(other.Release)
}

// CompareAsOLMv1 is Compare, but the build metadata of any bundle without a release
// counts as one.
func (b *Bundle) CompareAsOLMv1(other *Bundle) int {
	if order := b.Version.Compare(other.Version); order != 0 {
		return order
	}
	release := func(b *Bundle) versions.Release {
		if b.Release == nil {
			return b.Version.BuildAsRelease()
		}
		return b.Release
	}
	return release(b).Compare(release(other))
}

// Label names b for people: "kiln 1.0.0", or "kiln" if it has no version.
func (b *Bundle) Label() string {
	if b.Version.IsZero() {
		return b.Package
	}
	return b.Package + " " + b.Version.String()
}
