package oracle

import (
	"fmt"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

const (
	required    = tenonv1.Intent_INTENT_REQUIRED
	recommended = tenonv1.Intent_INTENT_RECOMMENDED
	optional    = tenonv1.Intent_INTENT_OPTIONAL
	suggested   = tenonv1.Intent_INTENT_SUGGESTED
)

var allIntents = []tenonv1.Intent{required, recommended, optional, suggested}

// A set has one bit for each bundle of a world.
type set uint64

func (s set) meets(other set) bool { return s&other != 0 }

// A span is the versions from low to high. A version is its major number.
type span struct{ low, high int }

func (s span) has(version int) bool { return s.low <= version && version <= s.high }

// A world is some catalogs, and bundles that have left them.
type world struct {
	catalogs []string
	packages []string // in order of name
	listings []*listing
	gone     []*bundle

	// Set by load.
	bundles  []*bundle
	resolver *resolver.Resolver
}

// A listing is a package in one catalog.
type listing struct {
	catalog, pkg string
	channels     []*channel // the default, then the others by name
}

type channel struct {
	name    string
	entries []*entry
}

type entry struct {
	*bundle
	replaces  int // 0 for none
	skips     []int
	skipRange span
}

type bundle struct {
	catalog, pkg          string
	version               int
	provides, labels      []string // an API is its kind, and a 2 if it is of v2
	needs                 []*need
	ships                 []manifest
	deprecated, invalid   bool
	minKube, maxOpenShift int      // minor versions; 0 for none
	config                string   // the JSON of a tenon.config property
	modes                 []string // the install modes that it supports, if it lists any
	published             span     // minor versions of OpenShift; zero for all
	crds                  []crd
	discouraged           bool // by an olm.deprecations entry

	// Set by load.
	bit    set
	rivals set // other packages' bundles that share an API with it
}

func (b *bundle) name() string { return fmt.Sprintf("%s.v%d.0.0", b.pkg, b.version) }

type manifest struct {
	api      string
	optional bool
}

type need struct {
	test
	intent   tenonv1.Intent
	wrapped  bool // spelt as an olm.constraint
	edgeOnly bool // does not apply where the cluster's tier is known to be another
	// whenServed is an API. The need does not apply where the cluster is known not to serve it.
	whenServed string
	spelling   int // in servedRules

	matches set // set by load; for a top-level "not", what it forbids
}

type operator int

const (
	isPackage operator = iota
	hasAPI
	hasLabel
	allOf
	anyOf
	noneOf
	unknownType
)

// A test is true of some bundles.
type test struct {
	op       operator
	name     string
	versions span
	parts    []test
}

func (t test) passes(b *bundle) bool {
	passed := len(filter(t.parts, func(part test) bool { return part.passes(b) }))
	switch t.op {
	case isPackage:
		return b.pkg == t.name && t.versions.has(b.version)
	case hasAPI:
		return slices.Contains(b.provides, t.name)
	case hasLabel:
		return slices.Contains(b.labels, t.name)
	case allOf:
		return passed == len(t.parts)
	case anyOf:
		return passed > 0
	case noneOf:
		return passed == 0
	}
	return false
}

func (l *listing) bundles() (all []*bundle) {
	for _, c := range l.channels {
		for _, e := range c.entries {
			if !slices.Contains(all, e.bundle) {
				all = append(all, e.bundle)
			}
		}
	}
	return all
}

func (w *world) listing(catalog, pkg string) *listing {
	return find(w.listings, func(l *listing) bool { return l.catalog == catalog && l.pkg == pkg })
}

// where returns the bundles that something is true of.
func (w *world) where(is func(*bundle) bool) (s set) {
	for _, b := range w.bundles {
		if is(b) {
			s |= b.bit
		}
	}
	return s
}

func (w *world) members(s set) []*bundle {
	return filter(w.bundles, func(b *bundle) bool { return s.meets(b.bit) })
}

func (w *world) ofPackage(pkg string) set {
	return w.where(func(b *bundle) bool { return b.pkg == pkg })
}

func (w *world) providers(api string) set {
	return w.where(func(b *bundle) bool { return slices.Contains(b.provides, api) })
}

// index numbers the bundles, and works out what matches and clashes.
func (w *world) index() {
	w.bundles = slices.Clone(w.gone)
	for _, l := range w.listings {
		w.bundles = append(w.bundles, l.bundles()...)
	}
	for i, b := range w.bundles {
		b.bit = 1 << i
	}
	for _, b := range w.bundles {
		b.rivals = 0
		for _, api := range b.provides {
			b.rivals |= w.providers(api) &^ w.ofPackage(b.pkg)
		}
		for _, n := range b.needs {
			w.match(n, b.pkg)
		}
	}
}

// match works out what a need of a package matches.
func (w *world) match(n *need, pkg string) {
	if n.matches = w.where(n.passes); n.op == noneOf {
		n.matches = w.where(func(other *bundle) bool { return other.pkg != pkg && !n.passes(other) })
	}
}

// find returns the first item that is wanted, or nil.
func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

func without[T any](items []T, i int) []T { return slices.Concat(items[:i], items[i+1:]) }
