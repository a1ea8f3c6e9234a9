// Package resolver turns a request into a plan.
//
// Its errors are gRPC status errors, the same as a server would return.
package resolver

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// Options configures a Resolver. The zero value gives the defaults.
type Options struct {
	// Timeout bounds each resolve or solve. The default is 10 seconds.
	Timeout time.Duration
}

// Resolver answers requests from a fixed list of catalogs. It is safe for
// concurrent use, and never changes a request.
type Resolver struct {
	catalogs []*model.Catalog
	configs  *config.Cache
	timeout  time.Duration
}

// New returns a resolver over catalogs, best first. Their names must differ.
func New(catalogs []*catalog.Catalog, opts Options) (*Resolver, error) {
	r := &Resolver{timeout: cmp.Or(opts.Timeout, limits.SolveTime)}
	if r.timeout < 0 {
		return nil, fmt.Errorf("timeout %s is negative", r.timeout)
	}
	for i, c := range catalogs {
		if c == nil {
			return nil, fmt.Errorf("catalog %d is nil", i)
		}
		if c.Name() == request.Inline {
			return nil, fmt.Errorf("the catalog name %q is kept for a request's own bundles", request.Inline)
		}
		if _, err := r.catalog(c.Name()); err == nil {
			return nil, fmt.Errorf("two catalogs are named %q", c.Name())
		}
		r.catalogs = append(r.catalogs, (*model.Catalog)(c))
	}
	r.configs = config.NewCache(r.catalogs)
	return r, nil
}

// catalog returns the catalog of that name, or a NotFound error.
func (r *Resolver) catalog(name string) (*model.Catalog, error) {
	return request.Served(r.catalogs, name)
}
