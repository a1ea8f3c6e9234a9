package rules

import (
	"cmp"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// Offer is a bundle, and the channel that it would be taken from.
type Offer = model.Offer

// Choices is what one install may take in one hop.
type Choices struct {
	Miss           string           // the reason that blocks it outright, if any
	MissingChannel string           // for ChannelNotFound
	Graph          *upgrade.Graph   // nil if the package is not found
	Channel        *upgrade.Channel // the first to look in, or the one that an upgrade follows
	// Offers are its candidates, best first; if it is installed, its successors. They must not be changed.
	Offers []Offer
	// Goal is where it would end if nothing stood in its way. It may be out of
	// reach, and is the installed bundle if there is nothing better.
	Goal *model.Bundle
}

// Choose finds an install's choices in a state, which earlier changes to its
// package have led to.
func Choose(r *request.Request, s *state.State, install *request.Install, earlier []state.Change) Choices {
	pkg := install.Find(s)
	if pkg == nil {
		return Choices{Miss: tenonv1.ReasonPackageNotFound}
	}
	if exact := install.Exact(pkg); exact != nil {
		if c := Choose(r, s, exact, earlier); c.Miss == "" {
			return c
		}
	}
	c, current := Choices{Graph: r.Graphs.Of(pkg)}, s.Find(install.Package)
	wasInstalled, installer := current != nil && r.Today.Find(install.Package) != nil, r.Policy.Installer(install.Package)
	if wasInstalled && len(install.Via) > 0 {
		if _, c.MissingChannel = viaChannels(r, c.Graph, install); c.MissingChannel != "" {
			c.Miss = tenonv1.ReasonChannelNotFound
			return c
		}
	}
	ignoring := wasInstalled && install.IgnoresEdges()
	if installer == request.OLMv1 {
		c.asOLMv1(r, install, current, earlier)
	} else {
		if ignoring {
			install = withGoalChannel(r, c.Graph, install)
		}
		c.inChannels(install, current, earlier, ignoring)
	}
	if ignoring && len(c.Offers) > 0 {
		c.leaving(s, install, current, earlier)
		if len(c.Offers) > 0 && installer == request.OLMv0 {
			c.Miss, c.Offers = tenonv1.ReasonInstallerUnsupported, nil
		}
	}
	return c
}

// withGoalChannel gives an install that has a via, and names no channel or version,
// the channel that a route would end in.
func withGoalChannel(r *request.Request, g *upgrade.Graph, install *request.Install) *request.Install {
	if len(r.Policy.ViaOf(install)) == 0 || install.Pinned() || len(g.Channels) < 2 {
		return install
	}
	if goal, ok := routeGoal(g, install, InChannel(g, r.Today.Find(install.Package))); ok {
		install = new(*install)
		install.Channel = goal.Channel.Name
	}
	return install
}

// inChannels chooses in the channel that is asked for or installed, else in each.
func (c *Choices) inChannels(install *request.Install, current *state.Installed, earlier []state.Change, ignoring bool) {
	name, channels := install.Channel, c.Graph.Channels
	if current != nil {
		name = cmp.Or(name, current.Source.Channel)
	}
	switch named := c.Graph.Channel(name); {
	case name == "":
	case ignoring && install.Channel == "" && install.Pinned():
		if named != nil {
			channels = model.Distinct(append([]*upgrade.Channel{named}, channels...))
		}
	case named != nil:
		channels = []*upgrade.Channel{named}
	default:
		channels = nil
	}
	if len(channels) == 0 {
		c.Miss, c.MissingChannel = tenonv1.ReasonChannelNotFound, name
		return
	}
	c.Channel = channels[0]
	switch {
	case current == nil || ignoring:
		c.afresh(install, channels)
		if c.Miss != "" && current != nil && install.Accepts(current.Bundle) {
			c.Miss, c.Goal = "", current.Bundle
		}
	case install.Pinned():
		c.towardsPin(install, channels, current.Bundle, earlier)
	default:
		c.towardsHead(current.Bundle)
	}
}

// leaving narrows the offers of a fresh install to those that are worth leaving
// the installed bundle for.
func (c *Choices) leaving(s *state.State, install *request.Install, current *state.Installed, earlier []state.Change) {
	visited := left(earlier)
	c.Offers = slices.DeleteFunc(slices.Clone(c.Offers), func(o Offer) bool {
		return install.Implied && o.Bundle.Version.Compare(current.Version) < 0 ||
			slices.ContainsFunc(visited, func(b *model.Bundle) bool { return b.Name == o.Bundle.Name })
	})
	switch {
	case len(c.Offers) > 0:
		c.Goal = c.Offers[0].Bundle
	case install.Accepts(current.Bundle) || len(earlier) > 0:
		c.Goal = current.Bundle
	default:
		c.Miss = tenonv1.ReasonNoUpgradePath
	}
	at := slices.IndexFunc(c.Offers, func(o Offer) bool { return current.Is(o.Bundle) })
	switch {
	case at < 0:
	case len(s.Misfits(current.Bundle)) == 0:
		c.Offers = c.Offers[:at]
	default:
		c.Offers = slices.Delete(c.Offers, at, at+1)
	}
}

func offers(channel *upgrade.Channel, entries []int) []Offer {
	list := make([]Offer, len(entries))
	for i, entry := range entries {
		list[i] = Offer{Bundle: channel.Entries[entry].Bundle, Channel: channel.Channel}
	}
	return list
}

// afresh offers the first channel's chain, or else all that the install names.
func (c *Choices) afresh(install *request.Install, channels []*upgrade.Channel) {
	if !install.Pinned() {
		c.Offers = c.Channel.Offers
	} else {
		for i, channel := range channels {
			for _, e := range channel.Entries {
				offered := func(earlier *upgrade.Channel) bool { return earlier.Index(e.Bundle.Name) >= 0 }
				if install.Accepts(e.Bundle) && !slices.ContainsFunc(channels[:i], offered) {
					c.Offers = append(c.Offers, Offer{Bundle: e.Bundle, Channel: channel.Channel})
				}
			}
		}
	}
	if len(c.Offers) == 0 {
		c.Miss = tenonv1.ReasonVersionNotFound
		return
	}
	c.Goal = c.Offers[0].Bundle
}

func (c *Choices) towardsHead(from *model.Bundle) {
	c.Offers, c.Goal = slices.DeleteFunc(offers(c.Channel, c.Channel.ChainSuccessors(from)), func(o Offer) bool { return o.Bundle.Preview }), from
	for i := range c.Channel.Chain {
		if !c.Channel.Entries[i].Bundle.Preview && (len(c.Offers) > 0 || c.Channel.Newer(i, from)) {
			c.Goal = c.Channel.Entries[i].Bundle
			return
		}
	}
}

// towardsPin offers the successors that lead to the best match within reach, in
// the first channel that has one.
func (c *Choices) towardsPin(install *request.Install, channels []*upgrade.Channel, from *model.Bundle, earlier []state.Change) {
	// Edges between off-chain entries can form a loop: never go back to a bundle.
	visited := map[string]bool{from.Name: true}
	for _, b := range left(earlier) {
		visited[b.Name] = true
	}
	anyMatch := false
	var outOfReach *model.Bundle // the best match, if it is newer and no edges lead there
	for _, channel := range channels {
		reach := channel.Reach(from, func(i int) bool {
			b := channel.Entries[i].Bundle
			return !visited[b.Name] && install.MayTake(b) && (i < channel.Chain || install.Accepts(b))
		})
		for i, e := range channel.Entries {
			if !install.Accepts(e.Bundle) {
				continue
			}
			anyMatch = true
			switch {
			case e.Bundle.Name == from.Name:
				c.Channel, c.Goal = channel, cmp.Or(outOfReach, from)
				return
			case reach.Has(i):
				c.Channel, c.Goal, c.Offers = channel, cmp.Or(outOfReach, e.Bundle), offers(channel, reach.Towards(i))
				return
			case outOfReach == nil && channel.Newer(i, from):
				outOfReach = e.Bundle
			}
		}
	}
	switch {
	case install.Accepts(from) || len(earlier) > 0:
		c.Goal = cmp.Or(outOfReach, from)
	case anyMatch:
		c.Miss = tenonv1.ReasonNoUpgradePath
	default:
		c.Miss = tenonv1.ReasonVersionNotFound
	}
}
