package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// Guide makes an install's choices where they depend on more than one hop's state.
type Guide interface {
	// Choose takes the state before a hop, and the earlier changes to the package.
	Choose(s *state.State, earlier []state.Change) Choices
}

// Guides are by package.
type Guides map[string]Guide

// Choose returns an install's choices: its guide's, if it has one.
func (g Guides) Choose(r *request.Request, s *state.State, install *request.Install, earlier []state.Change) Choices {
	var c Choices
	if guide := g[install.Package]; guide != nil {
		c = guide.Choose(s, earlier)
	} else {
		c = Choose(r, s, install, earlier)
	}
	if len(install.Demands()) > 0 {
		c.Offers = slices.Clone(c.Offers)
		for i := range c.Offers {
			c.Offers[i].Bundle = install.Demanding(c.Offers[i].Bundle)
		}
	}
	return c
}

// NewGuides returns the guides of a request's installs.
func NewGuides(ctx context.Context, r *request.Request) (Guides, error) {
	var guides Guides
	for _, install := range r.Installs {
		var guide Guide
		if found := findRoute(ctx, r, install); found != nil {
			guide = found
		} else if found := findPinned(r, install); found != nil {
			guide = found
		} else {
			continue
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if guides == nil {
			guides = make(Guides)
		}
		guides[install.Package] = guide
	}
	return guides, nil
}

// Routed reports whether a package follows a route across channels.
func (g Guides) Routed(name string) bool {
	_, ok := g[name].(*route)
	return ok
}

// route guides an install to a goal that is fixed for the whole plan.
type route struct {
	graph  *upgrade.Graph
	routes *upgrade.Routes
}

// findRoute returns nil if no route leads to the goal, or the install takes none.
func findRoute(ctx context.Context, r *request.Request, install *request.Install) *route {
	if len(r.Policy.ViaOf(install)) == 0 {
		return nil
	}
	current, pkg := r.Today.Find(install.Package), install.Find(r.Today)
	installer := r.Policy.Installer(install.Package)
	if current == nil || pkg == nil || len(pkg.Channels) == 0 || install.IgnoresEdges() || installer == request.OLMv1 {
		return nil
	}
	install = cmp.Or(install.Exact(pkg), install)
	g := r.Graphs.Of(pkg)
	via, missing := viaChannels(r, g, install)
	in := InChannel(g, current)
	goal, ok := routeGoal(g, install, in)
	if !ok || missing != "" || goal.Channel.Loose && len(g.Channels) == 1 {
		return nil
	}
	way := upgrade.Way{Goal: goal}
	for _, c := range g.Channels {
		if c == goal.Channel || c == in || slices.Contains(via, c) {
			way.Channels = append(way.Channels, c)
		}
	}
	if install.Pinned() {
		way.Named = install.Accepts
	}
	if installer == request.OLMv0 {
		way.Only = LikelyOffer(ctx, r.Today)
	}
	if routes := g.Routes(way); routes.Leads(current.Bundle) {
		return &route{g, routes}
	}
	return nil
}

// ToDefaultHead returns the routes that a package's installer could take to the head
// of its default channel.
func ToDefaultHead(ctx context.Context, r *request.Request, g *upgrade.Graph) *upgrade.Routes {
	way := upgrade.Way{Goal: upgrade.Hop{Channel: g.Channels[0]}, Channels: g.Channels}
	if r.Policy.Installer(g.Package.Name) == request.OLMv0 {
		way.Only = LikelyOffer(ctx, r.Today)
	}
	return g.Routes(way)
}

// InChannel returns the channel that a package is in, or nil if the graph lacks it.
func InChannel(g *upgrade.Graph, installed *state.Installed) *upgrade.Channel {
	if installed.Source.Channel == "" && len(g.Channels) > 0 {
		return g.Channels[0]
	}
	return g.Channel(installed.Source.Channel)
}

// viaChannels returns the channels that an install's via adds, or else the first
// name in it that the package lacks.
func viaChannels(r *request.Request, g *upgrade.Graph, install *request.Install) (via []*upgrade.Channel, missing string) {
	for _, name := range r.Policy.ViaOf(install) {
		switch c := g.Channel(name); {
		case name == request.AnyChannel:
			via = append(via, g.Channels...)
		case c != nil:
			via = append(via, c)
		case len(install.Via) > 0:
			return nil, name
		}
	}
	return via, ""
}

// routeGoal returns the entry that a route is to end on.
func routeGoal(g *upgrade.Graph, install *request.Install, in *upgrade.Channel) (upgrade.Hop, bool) {
	channels := g.Channels
	switch named := g.Channel(install.Channel); {
	case install.Channel != "" && named == nil:
		return upgrade.Hop{}, false
	case install.Channel != "":
		channels = []*upgrade.Channel{named}
	case !install.Pinned() && in != nil && g.Channels[0].Head().Version.Compare(in.Head().Version) <= 0:
		channels = []*upgrade.Channel{in}
	}
	for _, c := range channels {
		if i := slices.IndexFunc(c.Entries, func(e model.Entry) bool { return install.Accepts(e.Bundle) && install.MayTake(e.Bundle) }); i >= 0 {
			return upgrade.Hop{Channel: c, Entry: i}, true
		}
	}
	return upgrade.Hop{}, false
}

// Choose implements Guide.
func (r *route) Choose(s *state.State, earlier []state.Change) Choices {
	current, goal := s.Find(r.graph.Package.Name), r.routes.Goal
	c := Choices{Graph: r.graph, Channel: goal.Channel, Goal: goal.Bundle()}
	in := InChannel(r.graph, current)
	for _, hop := range r.routes.Next(current.Bundle, in, left(earlier)) {
		c.Offers = append(c.Offers, Offer{Bundle: hop.Bundle(), Channel: hop.Channel.Channel})
	}
	if len(c.Offers) > 0 {
		c.Channel = cmp.Or(in, goal.Channel)
	}
	return c
}

// left returns the bundles that some changes have moved away from.
func left(changes []state.Change) []*model.Bundle {
	var bundles []*model.Bundle
	for _, c := range changes {
		if c.From != nil {
			bundles = append(bundles, c.From.Bundle)
		}
	}
	return bundles
}
