package rules

import (
	"cmp"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// Offer is a bundle, and the channel that it would be taken from.
type Offer struct {
	Bundle  *model.Bundle
	Channel *model.Channel
}

// Choices is what one install may take in one hop.
type Choices struct {
	Miss    string         // the reason that blocks it outright, if any
	Package *model.Package // nil if it is not found
	Channel *model.Channel // the first to look in, or the one that an upgrade follows
	// Offers are its candidates, best first; if it is installed, its successors.
	Offers []Offer
	// Best is where it would end if nothing stood in its way. It may be out of
	// reach, and is the installed bundle if there is nothing better.
	Best *model.Bundle
}

// Choose finds an install's choices. there is nil if it is not installed.
func Choose(scope *request.Scope, install *request.Install, there *request.Installed) Choices {
	catalog, channel := install.Catalog, install.Channel
	if there != nil {
		catalog, channel = cmp.Or(catalog, there.Catalog), cmp.Or(channel, there.Channel)
	}
	var c Choices
	if catalog == "" {
		c.Package = scope.Package(install.Package)
	} else if named := scope.Catalog(catalog); named != nil {
		c.Package = named.Package(install.Package)
	}
	if c.Package == nil {
		return Choices{Miss: tenonv1.ReasonPackageNotFound}
	}

	channels := c.Package.Channels
	if channel != "" {
		channels = nil
		if named := c.Package.Channel(channel); named != nil {
			channels = []*model.Channel{named}
		}
	}
	if len(channels) == 0 {
		c.Miss = tenonv1.ReasonChannelNotFound
		return c
	}
	c.Channel = channels[0]
	switch {
	case there == nil:
		c.fresh(install, channels)
	case install.Pinned():
		c.towardsPin(install, channels, there)
	default:
		c.towardsHead(there.Bundle)
	}
	return c
}

// dependencyOffers returns the successors of a dependency, in its own catalog and channel.
func dependencyOffers(scope *request.Scope, there *request.Installed) []Offer {
	return Choose(scope, &request.Install{Package: there.Bundle.Package, Catalog: there.CatalogName()}, there).Offers
}

func (c *Choices) fresh(install *request.Install, channels []*model.Channel) {
	if !install.Pinned() {
		c.Offers = make([]Offer, c.Channel.Chain)
		for i := range c.Offers {
			c.Offers[i] = Offer{c.Channel.Entries[i].Bundle, c.Channel}
		}
	} else {
		for i, channel := range channels {
			for _, e := range channel.Entries {
				offered := func(earlier *model.Channel) bool { return earlier.Index(e.Bundle.Name) >= 0 }
				if install.Accepts(e.Bundle) && !slices.ContainsFunc(channels[:i], offered) {
					c.Offers = append(c.Offers, Offer{e.Bundle, channel})
				}
			}
		}
	}
	if len(c.Offers) == 0 {
		c.Miss = tenonv1.ReasonVersionNotFound
		return
	}
	c.Best = c.Offers[0].Bundle
}

func (c *Choices) towardsHead(from *model.Bundle) {
	for _, i := range c.Channel.Successors(from) {
		if i < c.Channel.Chain {
			c.Offers = append(c.Offers, Offer{c.Channel.Entries[i].Bundle, c.Channel})
		}
	}
	c.Best = from
	if len(c.Offers) > 0 {
		c.Best = c.Channel.Entries[0].Bundle
		return
	}
	for i := range c.Channel.Chain {
		if c.Channel.Newer(i, from) {
			c.Best = c.Channel.Entries[i].Bundle
			return
		}
	}
}

// towardsPin offers the successors that lead to the best match within reach, in
// the first channel that has one.
func (c *Choices) towardsPin(install *request.Install, channels []*model.Channel, there *request.Installed) {
	from, anyMatch := there.Bundle, false
	var beyond *model.Bundle // the best match, if it is newer and out of reach
	for _, channel := range channels {
		paths := findPaths(channel, install, there)
		for i, e := range channel.Entries {
			if !install.Accepts(e.Bundle) {
				continue
			}
			anyMatch = true
			switch {
			case e.Bundle.Name == from.Name:
				c.Channel, c.Best = channel, cmp.Or(beyond, from)
				return
			case paths.reached[i]:
				c.Channel, c.Best, c.Offers = channel, cmp.Or(beyond, e.Bundle), paths.offersTowards(i)
				return
			case beyond == nil && channel.Newer(i, from):
				beyond = e.Bundle
			}
		}
	}
	switch {
	case install.Accepts(from) || there.Hop > 0:
		c.Best = cmp.Or(beyond, from)
	case anyMatch:
		c.Miss = tenonv1.ReasonNoUpgradePath
	default:
		c.Miss = tenonv1.ReasonVersionNotFound
	}
}

// paths is the part of a channel that an installed bundle can reach. Its numbers
// are positions in the channel's entries.
type paths struct {
	channel *model.Channel
	first   []int // the installed bundle's own successors
	reached []bool
	before  [][]int // by entry: the reached entries that it succeeds
}

func findPaths(channel *model.Channel, install *request.Install, there *request.Installed) paths {
	n := len(channel.Entries)
	p := paths{channel: channel, reached: make([]bool, n), before: make([][]int, n)}
	// Edges between off-chain entries can form a loop: never go back to a bundle.
	left := make([]bool, n)
	for past := there; past != nil; past = past.Previous {
		if i := channel.Index(past.Bundle.Name); i >= 0 {
			left[i] = true
		}
	}
	usable := func(i int) bool {
		return !left[i] && (i < channel.Chain || install.Accepts(channel.Entries[i].Bundle))
	}
	for _, i := range channel.Successors(there.Bundle) {
		if usable(i) {
			p.first, p.reached[i] = append(p.first, i), true
		}
	}
	for queue := slices.Clone(p.first); len(queue) > 0; queue = queue[1:] {
		for _, i := range channel.Successors(channel.Entries[queue[0]].Bundle) {
			if !usable(i) {
				continue
			}
			p.before[i] = append(p.before[i], queue[0])
			if !p.reached[i] {
				p.reached[i], queue = true, append(queue, i)
			}
		}
	}
	return p
}

func (p *paths) offersTowards(target int) []Offer {
	leads := make([]bool, len(p.reached))
	leads[target] = true
	for queue := []int{target}; len(queue) > 0; queue = queue[1:] {
		for _, i := range p.before[queue[0]] {
			if !leads[i] {
				leads[i], queue = true, append(queue, i)
			}
		}
	}
	var offers []Offer
	for _, i := range p.first {
		if leads[i] {
			offers = append(offers, Offer{p.channel.Entries[i].Bundle, p.channel})
		}
	}
	return offers
}
