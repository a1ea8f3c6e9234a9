package model

import (
	"encoding/json"
	"slices"
	"strings"
)

// Bundle is one version of a package.
type Bundle struct {
	Name    string
	Package string
	Version Version
	Image   string
	File    string
	// Catalog defines its constraint types and schemas. It may be nil for an
	// installed bundle.
	Catalog *Catalog
	// Channel is the first channel whose chain offers it to a dependency, or nil.
	Channel *Channel

	Provides    []API // sorted, each once
	Labels      []string
	Constraints []*Constraint // in declared order: properties, constraints, derived
	// Properties and RawConstraints are the facts that Proto returns, in canonical JSON.
	Properties     []Property
	RawConstraints []json.RawMessage

	// Resources are its manifests, CRDs first; or, where Manifests is nil, those
	// that olm.manifests.optional names, with AnyVersion.
	Resources []Resource
	Manifests Manifests
	Config    *Config // nil without a tenon.config property

	UnsupportedModes InstallModes // empty if it lists no install modes
	CRDs             []CRD        // among its manifests, where the catalog holds those
	Published        *Published   // nil if it is not confined to some versions of OpenShift

	Invalid     string   // why it cannot be understood, with the file
	Withdrawn   bool     // it has the olm.deprecated property, and is never added
	Deprecation string   // the message of its olm.deprecations entry
	Suspicious  []string // a message for each property that is nearly a constraint
}

// HasAPI reports whether b provides an API that api covers.
func (b *Bundle) HasAPI(api API) bool {
	if _, found := slices.BinarySearch(b.Provides, api); found {
		return true
	}
	return strings.Contains(string(api), AnyVersion) && slices.ContainsFunc(b.Provides, api.Covers)
}

// Compare orders two bundles of a package from older to newer, by version.
func (b *Bundle) Compare(other *Bundle) int { return b.Version.Compare(other.Version) }

// Label names b for people: "kiln 1.0.0", or "kiln" if it has no version.
func (b *Bundle) Label() string {
	if b.Version.IsZero() {
		return b.Package
	}
	return b.Package + " " + b.Version.String()
}

// Property is a typed fact, with its value as JSON. A number keeps its digits.
type Property struct {
	Type  string
	Value json.RawMessage
}

// Types of property that both a catalog's build and a request look for.
const (
	TypePackage    = "olm.package"
	TypeConstraint = "tenon.constraint"
	TypeConfig     = "tenon.config"
)
