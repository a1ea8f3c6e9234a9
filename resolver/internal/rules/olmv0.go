package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// Offered returns the successor that OLM v0 offers a package in a channel, or nil.
type Offered func(ctx context.Context, name string, in *model.Channel) (*model.Bundle, error)

// passedOver returns the exclusion of a successor that OLM v0 would not offer.
// One that is nearer the head than OLM's own fails for a reason that says more.
func (b *builder) passedOver(ctx context.Context, n *Candidate) (*Fact, error) {
	s := n.Slot
	if b.Request.Policy.Installer(s.Package) != request.OLMv0 || b.pilot != nil && b.pilot.Leaps {
		return nil, nil
	}
	channel := b.Request.Graphs.Of(n.Bundle.Catalog.Package(s.Package)).Channel(n.Channel.Name)
	at, successors := channel.Index(n.Bundle.Name), channel.ChainSuccessors(s.Installed.Bundle)
	switch {
	case !slices.Contains(successors, at):
		return excluded(tenonv1.ReasonInstallerUnsupported, "is off its channel's chain, so OLM v0 never offers it", nil), nil
	case at == successors[0]:
		return nil, nil
	}
	offer, err := b.offered(ctx, s.Package, n.Channel)
	if offer == nil || channel.Index(offer.Name) >= at {
		return nil, err
	}
	return excluded(tenonv1.ReasonInstallerUnsupported, "is passed over by OLM v0, which offers only "+cmp.Or(offer.Version.String(), offer.Name), nil), nil
}

// LikelyOffer returns a guess at OLM v0's offers that holds for a whole plan: the
// successor nearest the head for whose dependencies some catalog has a match.
func LikelyOffer(ctx context.Context, s *state.State) func(*upgrade.Channel, *model.Bundle) int {
	type key struct {
		channel *upgrade.Channel
		from    *model.Bundle
	}
	known := make(map[key]int)
	return func(c *upgrade.Channel, from *model.Bundle) int {
		offer, ok := known[key{c, from}]
		if !ok {
			offer = -1
			for _, i := range c.ChainSuccessors(from) {
				if b := c.Entries[i].Bundle; !b.Withdrawn && !slices.ContainsFunc(b.Constraints, func(c *model.Constraint) bool {
					return c.Kind == model.Requires && request.ReadByOLM(b, c) && !HasMatch(ctx, s, c.Target)
				}) {
					offer = i
					break
				}
			}
			known[key{c, from}] = offer
		}
		return offer
	}
}

// HasMatch reports whether a match of t is installed, or in a catalog.
func HasMatch(ctx context.Context, s *state.State, t *model.Target) bool {
	return len(s.Matching(t)) > 0 || slices.ContainsFunc(s.Catalogs, func(c *model.Catalog) bool {
		bundles, _ := c.Matching(ctx, t) // one that costs too much matches nothing
		return len(bundles) > 0
	})
}
