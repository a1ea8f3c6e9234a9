package config

import (
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Cache keeps the compiled defaults and schemas of the served catalogs' bundles.
// It is safe for concurrent use.
type Cache struct {
	catalogs []*model.Catalog
	served   compiledSet
	noLayers Shared // for every request with no configuration of its own
}

// NewCache returns a cache that compiles each bundle of catalogs on first use.
func NewCache(catalogs []*model.Catalog) *Cache {
	c := &Cache{catalogs: catalogs}
	c.noLayers.cache = c
	return c
}

// owner returns the served bundle whose tenon.config b has, or nil. An installed
// bundle may be a copy of a served one.
func (c *Cache) owner(b *model.Bundle) *model.Bundle {
	for _, catalog := range c.catalogs {
		if p := catalog.Package(b.Package); p != nil {
			if served := p.Bundle(b.Name); served != nil && served.Config == b.Config {
				return served
			}
		}
	}
	return nil
}

// compiledSet compiles each tenon.config once. A nil set keeps nothing.
type compiledSet struct {
	byConfig sync.Map // *model.Config to func() *compiled
}

func (s *compiledSet) get(b *model.Bundle) *compiled {
	if s == nil {
		return compileBundle(b)
	}
	once, ok := s.byConfig.Load(b.Config)
	if !ok {
		once, _ = s.byConfig.LoadOrStore(b.Config, sync.OnceValue(func() *compiled { return compileBundle(b) }))
	}
	return once.(func() *compiled)()
}

// compiled returns a bundle's defaults and schema, ready for use.
func (s *Shared) compiled(b *model.Bundle) *compiled {
	if b.Config == nil {
		return noConfig
	}
	if served := s.cache.owner(b); served != nil {
		return s.cache.served.get(served)
	}
	return s.brought.get(b)
}

// bringsConfig reports whether a request's own bundles or stored facts have a
// tenon.config property.
func bringsConfig(req *tenonv1.ResolveRequest) bool {
	return anyConfig(req.GetBundles()) || anyConfig(req.GetCluster().GetInstalled())
}

func anyConfig[B interface{ GetProperties() []*tenonv1.Property }](bundles []B) bool {
	return slices.ContainsFunc(bundles, func(b B) bool {
		return slices.ContainsFunc(b.GetProperties(), func(p *tenonv1.Property) bool { return p.GetType() == "tenon.config" })
	})
}
