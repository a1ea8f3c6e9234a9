package upgrade

import (
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Arrivals says from which bundles upgrades within a channel lead to its head.
type Arrivals struct {
	channel *Channel
	leads   []bool // by entry of the chain
}

// Arrivals follows the channel's edges.
func (c *Channel) Arrivals() Arrivals {
	a := Arrivals{c, make([]bool, c.Chain)}
	// An entry of the chain has its successors before it.
	for i := range a.leads {
		a.leads[i] = a.From(c.Entries[i].Bundle)
	}
	return a
}

// From reports whether b, which need not be in any catalog, is the head or leads to it.
func (a Arrivals) From(b *model.Bundle) bool {
	return b.Name == a.channel.Head().Name || slices.ContainsFunc(a.channel.ChainSuccessors(b), func(i int) bool { return a.leads[i] })
}

// DeadEnd reports whether the default channel's head has a higher version than b,
// and no route leads there.
func (g *Graph) DeadEnd(b *model.Bundle) bool {
	return b.Version.Compare(g.Channels[0].Head().Version) < 0 && !g.ToDefaultHead().Leads(b)
}

// Findings returns the entries that cannot reach their channel's head, and the
// channels that are dead ends.
func (g *Graph) Findings() []model.Finding {
	var found []model.Finding
	for _, c := range g.Channels {
		if g.DeadEnd(c.Head()) {
			main := g.Channels[0]
			found = append(found, model.Finding{
				Reason: tenonv1.ReasonDeadEnd, Package: g.Package.Name, Channel: c.Name, File: c.File,
				Message: fmt.Sprintf("channel %s ends at %s, from which no route leads to %s, the head of the default channel %s", c.Name, c.Head().Name, main.Head().Name, main.Name),
			})
		}
		if c.Loose || len(c.Entries) == 1 {
			continue
		}
		arrivals := c.Arrivals()
		for _, e := range c.Entries {
			if arrivals.From(e.Bundle) {
				continue
			}
			message := fmt.Sprintf("in channel %s, no upgrade leads from %s towards the head, %s", c.Name, e.Bundle.Name, c.Head().Name)
			if len(c.ChainSuccessors(e.Bundle)) > 0 {
				message = fmt.Sprintf("in channel %s, every upgrade from %s ends short of the head, %s", c.Name, e.Bundle.Name, c.Head().Name)
			}
			found = append(found, model.Finding{
				Reason: tenonv1.ReasonStranded, Package: g.Package.Name, Bundle: e.Bundle.Name, Channel: c.Name, File: c.File, Message: message,
			})
		}
	}
	return found
}

// LostIn returns the entries that reach their channel's head in g, and not in a
// later graph of the package. That is nil if the package is gone.
func (g *Graph) LostIn(later *Graph) []model.Finding {
	var found []model.Finding
	for _, c := range g.Channels {
		lost := model.Finding{Reason: tenonv1.ReasonUpgradeLost, Package: g.Package.Name, Channel: c.Name}
		arrives := func(*model.Bundle) bool { return false }
		if later == nil {
			lost.Message = "it was published, and its package is gone"
		} else if now := later.Channel(c.Name); now == nil {
			lost.Message = fmt.Sprintf("it was published in channel %s, which is gone", c.Name)
		} else {
			arrives, lost.File = now.Arrivals().From, now.File
			lost.Message = fmt.Sprintf("it was published in channel %s, and upgrades no longer lead from it to the head, %s", c.Name, now.Head().Name)
			if now.Loose {
				lost.Message = "it was published, and is newer than all that is left"
			}
		}
		arrived := c.Arrivals()
		for _, e := range c.Entries {
			if lost.Bundle = e.Bundle.Name; arrived.From(e.Bundle) && !arrives(e.Bundle) {
				found = append(found, lost)
			}
		}
	}
	return found
}
