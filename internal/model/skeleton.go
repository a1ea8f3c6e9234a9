package model

// The declarations below move to files of their own as they are implemented.

import (
	"context"
	"encoding/json"
	"sync"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Catalog is an indexed catalog. It has no exported fields, because the public
// catalog.Catalog is defined as this type.
type Catalog struct{ name string }

// Build indexes a catalog. A bundle that cannot be understood is kept, marked
// Invalid; an error means that the catalog as a whole is unusable.
func Build(name string, spec *Spec) (*Catalog, error) { panic("todo") }

func (c *Catalog) Name() string                     { panic("todo") }
func (c *Catalog) Digest() string                   { panic("todo") }
func (c *Catalog) Packages() []*Package             { panic("todo") } // by name
func (c *Catalog) Package(name string) *Package     { panic("todo") } // or nil
func (c *Catalog) BundleCount() int                 { panic("todo") }
func (c *Catalog) Findings() []Finding              { panic("todo") } // sorted; stranded bundles included
func (c *Catalog) Schema(id string) json.RawMessage { panic("todo") } // or nil; c may be nil

// Matching returns the bundles that match t, in a dependency's order of
// preference: default channels first, then package name, channel name and place
// in the chain. Those that no dependency may take (Channel is nil) come last.
// The caller must not change the result. It fails with an error that wraps
// ErrTooCostly, or with the context's.
func (c *Catalog) Matching(ctx context.Context, t *Target) ([]*Bundle, error) { panic("todo") }

// Holding returns, by name and cheaply, packages that include all those with a
// bundle that matches t. It fails as Matching does.
func (c *Catalog) Holding(ctx context.Context, t *Target) ([]*Package, error) { panic("todo") }

// Package is all the versions of one thing in one catalog.
type Package struct {
	Name        string
	Catalog     *Catalog
	Channels    []*Channel // the default first, then by name; empty only if no bundle is in a channel
	Bundles     []*Bundle  // highest version first, then by name
	Deprecation string

	// What any of its bundles has, each once, for grouping packages.
	Provides     []API
	Targets      []*Target // of its Requires and Excludes constraints
	ResourceAPIs []API     // of resources that are not exempt, and of nativeAPIs
}

func (p *Package) Channel(name string) *Channel { panic("todo") } // or nil
func (p *Package) Bundle(name string) *Bundle   { panic("todo") } // or nil

// Channel is a stream of upgrades.
type Channel struct {
	Name string
	// Entries are in order of preference: the chain from the head, less what is
	// skipped; then the skipped and off-chain entries. There is at least one.
	Entries []Entry
	// Chain counts the leading entries that any install or dependency may take.
	Chain int
	// Broken says why the channel is ordered by version, or is empty.
	Broken      string
	Deprecation string
}

// Entry is a bundle's place in a channel.
type Entry struct {
	Bundle    *Bundle
	Replaces  string
	Skips     []string
	SkipRange string // as written; empty if unreadable
}

// Index returns the position in Entries of the bundle with that name, or -1.
func (c *Channel) Index(bundle string) int { panic("todo") }

// Successors returns, in rising order, the positions in Entries of the bundles
// that succeed from, which need not be in this channel or in any catalog. Those
// at or past Chain are included: the caller decides whether they are candidates.
// The caller must not change the result.
func (c *Channel) Successors(from *Bundle) []int { panic("todo") }

// Newer reports whether the entry at position i is newer than from: nearer the
// head if from is on the chain or skipped, else of a higher version.
func (c *Channel) Newer(i int, from *Bundle) bool { panic("todo") }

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
	// Properties and RawConstraints are what NewBundle needs to make it again.
	Properties     []Property
	RawConstraints []json.RawMessage

	// Resources are its manifests, CRDs first; or, where Manifests is nil, those
	// that olm.manifests.optional names, with AnyVersion.
	Resources []Resource
	Manifests Manifests
	Config    *Config // nil without a tenon.config property

	Invalid     string   // why it cannot be understood, with the file
	Withdrawn   bool     // it has the olm.deprecated property, and is never added
	Deprecation string   // the message of its olm.deprecations entry
	Suspicious  []string // a message for each property that is nearly a constraint
}

// NewBundle interprets a bundle that is in no catalog, with the constraint types
// of home, which may be nil.
func NewBundle(spec *BundleSpec, home *Catalog) *Bundle { panic("todo") }

// HasAPI reports whether b provides an API that api covers.
func (b *Bundle) HasAPI(api API) bool { panic("todo") }

// Resource is one manifest of a bundle.
type Resource struct {
	API       API
	Name      string
	Namespace string
	Optional  bool // named by olm.manifests.optional
	Exempt    bool // the ClusterServiceVersion, which needs no API
	Index     int  // its position in what Manifests.Read returns
}

// Config is a bundle's tenon.config property.
type Config struct {
	Defaults     json.RawMessage // an object, or nil
	Schema       json.RawMessage // or nil
	RefuseShared bool
	// Once and Compiled are for the package that compiles the above on first use.
	Once     sync.Once
	Compiled interface{ CompiledConfig() }
}

// Version is a semantic version. The zero Version is that of an unversioned
// bundle, and sorts below all others.
type Version struct{ text string }

// ParseVersion reads a semantic version, which may have a "v" prefix.
func ParseVersion(s string) (Version, error) { panic("todo") }

func (v Version) String() string        { panic("todo") } // empty for the zero Version
func (v Version) IsZero() bool          { panic("todo") }
func (v Version) Compare(w Version) int { panic("todo") }

// RequestRange is a range of versions in a request, in Masterminds syntax.
type RequestRange struct{}

func ParseRequestRange(s string) (*RequestRange, error) { panic("todo") }
func (r *RequestRange) Contains(v Version) bool         { panic("todo") }

// Kind is what a constraint demands.
type Kind uint8

// The kinds of constraint.
const (
	Requires Kind = iota // some bundle matches Target
	Excludes             // no other bundle matches Target
	Fits                 // the cluster fits
	Unknown              // never met
)

// Constraint is a demand of a bundle. Equal constraints in a catalog are one
// pointer.
type Constraint struct {
	Kind    Kind
	Type    string
	Value   json.RawMessage
	Intent  tenonv1.Intent // never unspecified
	Message string         // the author's, or an olm.constraint's failureMessage
	Target  *Target        // for Requires and Excludes
	API     API            // for Fits: the native API, if that is what it asks for
	// Text completes "kiln 1.0.0 ...": "needs loom >=1.0.0", "needs the API g/v/K",
	// "cannot be installed with loom", "needs Kubernetes 1.31.0 or later",
	// "supports OpenShift up to 4.14", "has a constraint of the unknown type x
	// (did you mean y?)".
	Text string
}

// Applies reports whether c's when rule is absent, true or cannot be evaluated.
// It fails only with an error that wraps ErrTooCostly.
func (c *Constraint) Applies(cluster *Cluster) (bool, error) { panic("todo") }

// Misfit returns, for a constraint of kind Fits, "" if the cluster fits, or else
// a clause such as "this cluster runs 4.18". It fails as Applies does.
func (c *Constraint) Misfit(cluster *Cluster) (string, error) { panic("todo") }

// Proto returns c as a response shows it.
func (c *Constraint) Proto() *tenonv1.Constraint { panic("todo") }

// Target describes the bundles that a constraint is about. Equal targets in a
// catalog are one pointer.
type Target struct {
	Package string // set if it is only a package, perhaps with a range
	Range   string // that range as written, or empty
	API     API    // set if it is only an API
	// Text is a noun phrase: "loom >=1.0.0", "the API g/v/K", "loom or the API g/v/K".
	Text string
}

// APITarget returns the target that the providers of api match.
func APITarget(api API) *Target { panic("todo") }

// Matches reports whether b matches. A rule that cannot be evaluated, or costs
// too much, does not match.
func (t *Target) Matches(b *Bundle) bool { panic("todo") }

// MetBy reports whether some served API meets t with no bundle behind it.
func (t *Target) MetBy(served func(API) bool) bool { panic("todo") }

// Cluster is the facts that constraints and rules see. It belongs to one
// request, and is not safe for concurrent use.
type Cluster struct{}

// NewCluster reads all of c but what is installed; c may be nil. An error names
// the field, as "cluster.kubernetesVersion", and the bad value.
func NewCluster(c *tenonv1.Cluster) (*Cluster, error) { panic("todo") }

// KnowsAPIs reports whether cluster.apis was given.
func (c *Cluster) KnowsAPIs() bool { panic("todo") }

// Serves reports whether cluster.apis has an API that api covers.
func (c *Cluster) Serves(api API) bool { panic("todo") }

// Unbacked reports whether api is in cluster.unbackedApis.
func (c *Cluster) Unbacked(api API) bool { panic("todo") }

// With returns the cluster once it also serves apis. It is cheap, and returns c
// itself unless c knows its APIs.
func (c *Cluster) With(apis []API) *Cluster { panic("todo") }

// SpecFromProto converts the properties and constraints of an inline or
// installed bundle into a loose BundleSpec.
func SpecFromProto(b *tenonv1.Bundle) BundleSpec { panic("todo") }

// Proto returns b as GetPackage shows it. NewBundle makes the same facts and
// constraints of it again, through SpecFromProto.
func (b *Bundle) Proto() *tenonv1.Bundle { panic("todo") }

// ErrTooCostly means that a CEL rule passed its cost limit.
var ErrTooCostly error
