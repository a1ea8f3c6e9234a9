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

// asOLMv1 chooses as operator-controller does. The channel is the one asked for or
// installed today: without one all are searched, in every hop.
func (c *Choices) asOLMv1(r *request.Request, install *request.Install, current *state.Installed, earlier []state.Change) {
	name, today := install.Channel, r.Today.Find(install.Package)
	if today != nil {
		name = cmp.Or(name, today.Source.Channel)
	} else if current != nil {
		name = cmp.Or(name, current.Source.Channel)
	}
	channels := c.Graph.Channels
	if name != "" {
		channels = []*upgrade.Channel{c.Graph.Channel(name)}
		if via, _ := viaChannels(r, c.Graph, install); today != nil || install.Implied && len(install.Via) > 0 {
			channels = model.Distinct(append(channels, via...))
		}
		channels = slices.DeleteFunc(channels, func(c *upgrade.Channel) bool { return c == nil })
	}
	if len(channels) == 0 || install.Channel != "" && channels[0].Name != name {
		c.Miss, c.MissingChannel = tenonv1.ReasonChannelNotFound, name
		return
	}
	c.Channel = c.Graph.Ranked(channels, name != "")
	ignoring := today != nil && install.IgnoresEdges()
	var newer *model.Bundle // than the installed one: a deprecated bundle is not stranded by an older one
	for _, e := range c.Channel.Entries {
		to := e.Bundle
		if !install.Accepts(to) || !install.MayTake(to) {
			continue
		}
		if current != nil && !ignoring && install.Accepts(current.Bundle) && c.Graph.CompareRank(to, current.Bundle) >= 0 {
			break
		}
		in := slices.IndexFunc(channels, func(c *upgrade.Channel) bool {
			return c.Index(to.Name) >= 0 && (current == nil || ignoring || c.Declares(current.Bundle, to))
		})
		if c.Goal = cmp.Or(c.Goal, to); current != nil && to.CompareAsOLMv1(current.Bundle) > 0 {
			newer = cmp.Or(newer, to)
		}
		switch {
		case in < 0:
		case name == "":
			c.Offers = append(c.Offers, Offer{Bundle: to, Channel: c.Channel.Channel})
		default:
			c.Offers = append(c.Offers, Offer{Bundle: to, Channel: channels[in].Channel})
		}
	}
	switch {
	case len(c.Offers) > 0:
	case current != nil && (install.Accepts(current.Bundle) || len(earlier) > 0):
		c.Goal = cmp.Or(newer, current.Bundle)
	case c.Goal != nil:
		c.Miss = tenonv1.ReasonNoUpgradePath
	default:
		c.Miss = tenonv1.ReasonVersionNotFound
	}
}

// rankedAsOLMv1 returns those of one catalog's bundles that are in a channel, by
// package, and then in the order in which OLM v1 chooses.
func (b *builder) rankedAsOLMv1(bundles []*model.Bundle) []*model.Bundle {
	listed := slices.DeleteFunc(slices.Clone(bundles), func(bundle *model.Bundle) bool { return b.anyChannel(bundle) == nil })
	slices.SortStableFunc(listed, func(x, y *model.Bundle) int {
		if x.Package != y.Package {
			return cmp.Compare(x.Package, y.Package)
		}
		return b.Request.Graphs.Of(x.Catalog.Package(x.Package)).CompareRank(x, y)
	})
	return listed
}

// anyChannel returns all of a package's channels as one without a name, or nil if none has the bundle.
func (b *builder) anyChannel(bundle *model.Bundle) *model.Channel {
	g := b.Request.Graphs.Of(bundle.Catalog.Package(bundle.Package))
	if !slices.ContainsFunc(g.Channels, func(c *upgrade.Channel) bool { return c.Index(bundle.Name) >= 0 }) {
		return nil
	}
	return g.Ranked(g.Channels, false).Channel
}
