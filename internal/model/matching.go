package model

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tenon-resolver/tenon/internal/expr"
)

const (
	// Matching one target against a catalog may cost matchCostBase, and
	// matchCostPerBundle for each bundle.
	matchCostBase      = 5 * expr.CostLimit
	matchCostPerBundle = 2_000
	// fewBundles cost less to match than a look in the cache does.
	fewBundles = 4
	// matchCacheBytes bounds the memory that a catalog spends on past matches.
	matchCacheBytes = 8 << 20
)

// matchResult is what one target matches in one catalog.
type matchResult struct {
	bundles  []*Bundle
	packages []*Package
	err      error
}

// matchCache holds past matches by the key of their target. When it is full it
// starts again, so targets from requests cannot grow it.
type matchCache struct {
	byKey sync.Map
	bytes atomic.Int64
}

func (x *matchCache) load(key string) *matchResult {
	found, _ := x.byKey.Load(key)
	m, _ := found.(*matchResult)
	return m
}

func (x *matchCache) store(key string, m *matchResult) {
	const entryBytes, pointerBytes = 512, 8
	size := int64(entryBytes + len(key) + pointerBytes*(cap(m.bundles)+cap(m.packages)))
	if x.bytes.Add(size) > matchCacheBytes {
		x.byKey.Clear()
		x.bytes.Store(size)
	}
	x.byKey.Store(strings.Clone(key), m)
}

// Matching returns the bundles that match t, in a dependency's order of
// preference: default channels first, then package name, channel name and place
// in the chain. Those that no dependency may take (Channel is nil) come last.
// The caller must not change the result. It fails with an error that wraps
// ErrTooCostly, or with the context's.
func (c *Catalog) Matching(ctx context.Context, t *Target) ([]*Bundle, error) {
	switch {
	case t.form == formPackage:
		p := c.Package(t.Package)
		if p == nil {
			return nil, nil
		}
		if t.versions == nil || len(p.preferred) <= fewBundles && !slices.ContainsFunc(p.preferred, t.misses) {
			return p.preferred, nil
		}
	case t.form == formAPI && c.providers[t.API] == nil:
		return nil, nil
	}
	m := c.match(ctx, t)
	return m.bundles, m.err
}

func (t *Target) misses(b *Bundle) bool { return !t.versions.Contains(b.Version) }

// Holding returns, by name, each package with a bundle that matches t, and perhaps
// some others. It is cheaper than Matching, and fails in the same ways.
func (c *Catalog) Holding(ctx context.Context, t *Target) ([]*Package, error) {
	if t.form == formPackage || t.form == formAPI || t.form == formLabel {
		return c.possiblePackages(t), nil
	}
	m := c.match(ctx, t)
	return m.packages, m.err
}

// possiblePackages returns, by name, the packages that the indexes do not rule out for t.
func (c *Catalog) possiblePackages(t *Target) []*Package {
	switch t.form {
	case formPackage:
		if i, ok := c.positions[t.Package]; ok {
			return c.packages[i : i+1 : i+1]
		}
		return nil
	case formAPI:
		return slices.Clip(c.providers[t.API])
	case formLabel:
		return slices.Clip(c.labelled[t.label])
	case formAll:
		fewest := c.packages
		for _, member := range t.members {
			if packages := c.possiblePackages(member); len(packages) < len(fewest) {
				fewest = packages
			}
		}
		return fewest
	case formAny:
		var union []*Package
		for _, member := range t.members {
			if union = append(union, c.possiblePackages(member)...); len(union) >= len(c.packages) {
				return c.packages
			}
		}
		slices.SortFunc(union, byPackageName)
		return slices.Compact(union)
	}
	return c.packages
}

func byPackageName(a, b *Package) int { return strings.Compare(a.Name, b.Name) }

func (c *Catalog) match(ctx context.Context, t *Target) *matchResult {
	m := c.matches.load(t.key)
	if m == nil {
		if m = c.scan(ctx, t); m.err == nil || ctx.Err() == nil {
			c.matches.store(t.key, m)
		}
	}
	return m
}

func (c *Catalog) scan(ctx context.Context, t *Target) *matchResult {
	found, packages, reader := &matchResult{}, c.possiblePackages(t), &expr.PropertyReader{}
	budget := int64(matchCostBase + matchCostPerBundle*c.bundleCount)
	for tier := range len(Package{}.tiers) {
		for _, p := range packages {
			before := len(found.bundles)
			for _, b := range p.tiers[tier] {
				if err := ctx.Err(); err != nil {
					return &matchResult{err: err}
				}
				m := match{bundle: b, reader: reader}
				if m.of(t) {
					found.bundles = append(found.bundles, b)
				}
				if budget -= m.cost; budget < 0 || m.tooCostly {
					return &matchResult{err: fmt.Errorf("the search for %s is %w", t.Text, ErrTooCostly)}
				}
			}
			if len(found.bundles) > before {
				found.packages = append(found.packages, p)
			}
		}
	}
	slices.SortFunc(found.packages, byPackageName)
	found.bundles, found.packages = slices.Clip(found.bundles), slices.Clip(slices.Compact(found.packages))
	return found
}
