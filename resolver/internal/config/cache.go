package config

import (
	"sync"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Cache keeps the compiled defaults and schemas of the served catalogs' bundles.
// It is safe for concurrent use.
type Cache struct {
	catalogs []*model.Catalog
	served   compiledSet
}

// NewCache returns a cache that compiles each bundle of catalogs on first use.
func NewCache(catalogs []*model.Catalog) *Cache {
	return &Cache{catalogs: catalogs}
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

// compiledSet compiles each tenon.config once.
type compiledSet struct {
	byConfig sync.Map // *model.Config to func() *compiled
}

func (s *compiledSet) get(b *model.Bundle) *compiled {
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
