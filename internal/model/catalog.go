package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Inline is the name of the catalog that a request's own bundles make.
const Inline = "inline"

// Catalog is an indexed catalog. It has no exported fields, because the public
// catalog.Catalog is defined as this type.
type Catalog struct {
	name, digest string
	packages     []*Package
	bundleCount  int
	hasPreviews  bool
	types        ConstraintTypes
	schemas      map[string]json.RawMessage

	positions map[string]int     // in packages
	providers map[API][]*Package // under each API, and under it with AnyVersion
	labelled  map[string][]*Package
	matches   matchCache

	findings []Finding
}

// CatalogParts is what a catalog is made of.
type CatalogParts struct {
	Name, Digest string
	Packages     []*Package // by name
	Types        ConstraintTypes
	Schemas      map[string]json.RawMessage // by id
	Findings     []Finding
}

// NewCatalog indexes the packages, and makes itself their Catalog and their bundles'.
func NewCatalog(parts CatalogParts) *Catalog {
	c := &Catalog{name: parts.Name, digest: parts.Digest, packages: parts.Packages, types: parts.Types, schemas: parts.Schemas, findings: parts.Findings}
	c.index()
	slices.SortFunc(c.findings, Finding.Compare)
	c.findings = slices.Compact(c.findings)
	return c
}

// Name returns the name that the catalog was built under.
func (c *Catalog) Name() string { return c.name }

// Digest returns a digest of the catalog's content. The names and order of its
// files play no part, nor does the layout of their JSON.
func (c *Catalog) Digest() string { return c.digest }

// Packages returns the packages by name. The caller must not change the result.
func (c *Catalog) Packages() []*Package { return c.packages }

// Package returns the package of that name, or nil.
func (c *Catalog) Package(name string) *Package {
	if i, ok := c.positions[name]; ok {
		return c.packages[i]
	}
	return nil
}

// BundleCount returns how many bundles there are, valid or not.
func (c *Catalog) BundleCount() int { return c.bundleCount }

// HasPreviews reports whether any bundle is a Preview.
func (c *Catalog) HasPreviews() bool { return c.hasPreviews }

// Types returns the types of constraint that the catalog was built with, and those
// that it defines. The caller must not change the result.
func (c *Catalog) Types() ConstraintTypes { return c.types }

// Schema returns the tenon.schema document of that id, or nil. c may be nil.
func (c *Catalog) Schema(id string) json.RawMessage {
	if c == nil {
		return nil
	}
	return c.schemas[id]
}

// SchemaIDs returns the ids of the tenon.schema documents, sorted.
func (c *Catalog) SchemaIDs() []string { return slices.Sorted(maps.Keys(c.schemas)) }

// Findings returns the faults that were found while the catalog was read, sorted.
// The caller must not change the result.
func (c *Catalog) Findings() []Finding { return c.findings }

func (c *Catalog) index() {
	c.positions = make(map[string]int, len(c.packages))
	c.providers = map[API][]*Package{}
	c.labelled = map[string][]*Package{}
	for i, p := range c.packages {
		c.positions[p.Name], p.Catalog = i, c
		for _, b := range p.Bundles {
			b.Catalog, c.hasPreviews = c, c.hasPreviews || b.Preview
			for _, label := range b.Labels {
				c.labelled[label] = appendOnce(c.labelled[label], p)
			}
			for _, message := range b.Suspicious {
				c.findings = append(c.findings, Finding{Reason: tenonv1.ReasonSuspiciousProperty, Package: p.Name, Bundle: b.Name, File: b.File, Message: message})
			}
		}
		c.bundleCount += len(p.Bundles)
		for _, exact := range p.Provides {
			for _, api := range [2]API{exact, exact.WithAnyVersion()} {
				c.providers[api] = appendOnce(c.providers[api], p)
			}
		}
	}
}

// appendOnce appends p, unless it is the last already.
func appendOnce(packages []*Package, p *Package) []*Package {
	if len(packages) > 0 && packages[len(packages)-1] == p {
		return packages
	}
	return append(packages, p)
}

// Finding is a fault in a catalog that does not stop it from loading.
type Finding struct {
	Reason  string
	Package string
	Bundle  string
	Channel string // for a fault of its edges
	File    string
	Message string
}

// Compare orders findings by package, bundle and reason.
func (f Finding) Compare(other Finding) int {
	return cmp.Or(cmp.Compare(f.Package, other.Package), cmp.Compare(f.Bundle, other.Bundle), cmp.Compare(f.Reason, other.Reason),
		cmp.Compare(f.Message, other.Message), cmp.Compare(f.File, other.File))
}
