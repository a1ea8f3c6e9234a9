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

// compiledSet compiles each tenon.config once. Of those that it had to read from
// disk, it keeps only the latest.
type compiledSet struct {
	byConfig sync.Map // *model.Config to func() (*compiled, error)

	mu       sync.Mutex
	fromDisk []reread // oldest first
	size     int      // of those
}

type reread struct {
	config *model.Config
	size   int
}

func (s *compiledSet) get(b *model.Bundle) (*compiled, error) {
	once, ok := s.byConfig.Load(b.Config)
	if !ok {
		once, _ = s.byConfig.LoadOrStore(b.Config, sync.OnceValues(func() (*compiled, error) {
			c, err := compileBundle(b)
			if err != nil {
				s.byConfig.Delete(b.Config)
			} else if b.Config.Reread != nil {
				s.makeRoom(reread{b.Config, c.size})
			}
			return c, err
		}))
	}
	return once.(func() (*compiled, error))()
}

func (s *compiledSet) makeRoom(latest reread) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.size += latest.size; s.size > maxRereadBytes && len(s.fromDisk) > 0; s.fromDisk = s.fromDisk[1:] {
		s.byConfig.Delete(s.fromDisk[0].config)
		s.size -= s.fromDisk[0].size
	}
	s.fromDisk = append(s.fromDisk, latest)
}

// compiled returns a bundle's defaults and schemas, ready for use.
func (s *Shared) compiled(b *model.Bundle) (*compiled, error) {
	if b.Config == nil {
		return noConfig, nil
	}
	if served := s.cache.owner(b); served != nil {
		return s.cache.served.get(served)
	}
	return s.brought.get(b)
}
