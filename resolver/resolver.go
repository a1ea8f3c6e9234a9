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
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Options configures a Resolver. The zero value gives the defaults.
type Options struct {
	// Timeout bounds each resolve or solve. The default is 10 seconds.
	Timeout time.Duration
}

// Resolver answers requests from a fixed list of catalogs. It is safe for
// concurrent use, and never changes a request.
type Resolver struct {
	served  *request.Served
	timeout time.Duration
}

// New returns a resolver over catalogs, best first. Their names must differ.
func New(catalogs []*catalog.Catalog, opts Options) (*Resolver, error) {
	r := &Resolver{timeout: cmp.Or(opts.Timeout, limits.SolveTime)}
	if r.timeout < 0 {
		return nil, fmt.Errorf("timeout %s is negative", r.timeout)
	}
	var served state.Catalogs
	for i, c := range catalogs {
		switch {
		case c == nil:
			return nil, fmt.Errorf("catalog %d is nil", i)
		case c.Name() == model.Inline:
			return nil, fmt.Errorf("the catalog name %q is kept for a request's own bundles", model.Inline)
		case served.Named(c.Name()) != nil:
			return nil, fmt.Errorf("two catalogs are named %q", c.Name())
		}
		served = append(served, (*model.Catalog)(c))
	}
	r.served = request.NewServed(served)
	return r, nil
}
