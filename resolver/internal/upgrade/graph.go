// Package upgrade knows a package's edges, over all its channels: which bundle
// succeeds which, and where that leads. It knows nothing of clusters, so what it
// finds is only ever a candidate.
package upgrade

import (
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Graphs keeps the graphs of the packages that a resolver serves. It is safe for
// concurrent use.
type Graphs struct {
	served []*model.Catalog
	graphs sync.Map // *model.Package to *Graph
}

// NewGraphs returns the graphs of some catalogs. Each is made on first use.
func NewGraphs(served []*model.Catalog) *Graphs { return &Graphs{served: served} }

// Of returns a package's graph. That of a request's own bundles is not kept.
func (all *Graphs) Of(p *model.Package) *Graph {
	if !slices.Contains(all.served, p.Catalog) {
		return NewGraph(p)
	}
	g, ok := all.graphs.Load(p)
	if !ok {
		g, _ = all.graphs.LoadOrStore(p, NewGraph(p))
	}
	return g.(*Graph)
}

// Graph is the edges of one package. It is safe for concurrent use.
type Graph struct {
	Package  *model.Package
	Channels []*Channel // the default first, then by name

	toDefaultHead func() *Routes
	ranked        sync.Map // rankedKey to *Channel
}

// NewGraph returns a package's graph.
func NewGraph(p *model.Package) *Graph {
	g := &Graph{Package: p, Channels: make([]*Channel, len(p.Channels))}
	for i, c := range p.Channels {
		g.Channels[i] = newChannel(c)
	}
	g.toDefaultHead = sync.OnceValue(func() *Routes { return g.search(Way{Goal: Hop{g.Channels[0], 0}, Channels: g.Channels}, nil) })
	return g
}

// Channel returns the channel of that name, or nil.
func (g *Graph) Channel(name string) *Channel {
	if i := slices.Index(g.Package.Channels, g.Package.Channel(name)); i >= 0 {
		return g.Channels[i]
	}
	return nil
}
