package legs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// mostAttempts bounds how often a trip is planned.
const mostAttempts = 32

// hindsight is what earlier attempts at a trip have taught.
type hindsight struct {
	horizon  int                            // the stage that scouts look ahead to
	foreseen map[move]string                // bans that were met; each binds only the scouts of earlier legs
	early    map[packageInLeg]*model.Bundle // where a package goes for another's hop in a later leg
	avoided  map[move]string                // dependencies that stood in the way once added
}

type packageInLeg struct {
	leg int
	pkg string
}

func lookTo(horizon int) *hindsight {
	return &hindsight{horizon, make(map[move]string), make(map[packageInLeg]*model.Bundle), make(map[move]string)}
}

// Plan returns the legs, up to the first that has blockers.
func (t *Trip) Plan(ctx context.Context) ([]Leg, error) {
	var best []Leg
	h := lookTo(t.legs())
	for range mostAttempts {
		legs, err := t.attempt(ctx, h)
		if err != nil {
			return nil, err
		}
		if best == nil || cmp.Or(len(legs)-len(best), len(blockers(best))-len(blockers(legs))) > 0 {
			best = legs
		}
		if final, err := t.cannotBeBettered(ctx, best); final || err != nil {
			return best, err
		}
		if h.learn(legs) {
			continue
		}
		if h.horizon <= len(best) {
			break
		}
		// What was done for the sake of later stops may be in the way of this one.
		h = lookTo(len(best))
	}
	return best, nil
}

func blockers(legs []Leg) []*tenonv1.Blocker { return legs[len(legs)-1].Blockers }

// cannotBeBettered reports whether every blocker would be one even if it were alone.
func (t *Trip) cannotBeBettered(ctx context.Context, legs []Leg) (bool, error) {
	alone := t.outlook(lookTo(len(legs)), nil)
	for _, b := range blockers(legs) {
		installed := alone.today.Find(b.Package)
		if installed == nil {
			return false, nil
		}
		if _, reach, err := alone.scout(installed).course(ctx); err != nil || reach == len(legs) {
			return false, err
		}
	}
	return true, nil
}

// learn takes from a blocked attempt the mildest kind of lesson that is new, and
// reports whether there was any.
func (h *hindsight) learn(legs []Leg) bool {
	known := len(h.foreseen)
	for _, leg := range legs[1:] {
		maps.Copy(h.foreseen, leg.outlook.bans)
	}
	if len(h.foreseen) > known {
		return true
	}
	clear(h.foreseen) // What follows changes the later legs.
	last := legs[len(legs)-1].outlook
	known = len(h.early)
	if maps.Copy(h.early, last.sooner); len(h.early) > known {
		return true
	}
	known = len(h.avoided)
	for _, suspect := range last.suspects {
		for _, m := range suspect {
			h.avoided[m] = "would keep the cluster from " + last.stages[len(legs)].name()
		}
		if len(h.avoided) > known {
			return true
		}
	}
	return false
}

// regret notes, for a hop that must be banned, what a later attempt could do otherwise:
// add the parties as other versions, or move packages in earlier legs.
func (f *flight) regret(ctx context.Context, p *plan.Plan, hop *place, parties []string) error {
	from := p.End()
	for _, c := range hop.bundle.Constraints {
		if c.Kind == model.Requires && c.Target.Package != "" && len(from.Matching(c.Target)) == 0 {
			f.suspect(p, c.Target.Package, c.Target)
		}
	}
	for _, name := range parties {
		f.suspect(p, name, nil)
	}
	if f.leg == 0 {
		return nil
	}
	legOf := make(map[*model.Bundle]int)
	leap, err := f.leap(ctx, from, hop, func(c *course, now *state.Installed) ([]rules.Offer, error) {
		offers, err := c.alternatives(ctx, now, f.leg+1)
		for _, leg := range slices.Backward(f.before) {
			if o, start := leg.outlook, leg.outlook.today.Find(now.Package); start != nil && err == nil {
				var earlier []rules.Offer
				earlier, err = (&course{scout: o.scout(start)}).alternatives(ctx, now, f.leg+1)
				for _, offer := range earlier {
					if !slices.ContainsFunc(offers, func(known rules.Offer) bool { return known.Bundle.Name == offer.Bundle.Name }) {
						offers, legOf[offer.Bundle] = append(offers, offer), o.leg
					}
				}
			}
		}
		return offers, err
	})
	if err != nil || !leap.End().Has(hop.bundle) {
		return err
	}
	for _, c := range leap.Hops[0].Changes {
		if leg, ok := legOf[c.To.Bundle]; ok {
			f.sooner[packageInLeg{leg, c.To.Package}] = c.To.Bundle
		}
	}
	return nil
}

// suspect notes what a package was added as, if the trip added it; and if a hop
// needs another version, all that are above the highest that would do.
func (o *outlook) suspect(p *plan.Plan, name string, needed *model.Target) {
	for i, leg := range append(slices.Clip(o.before), Leg{Plan: p}) {
		changes := leg.Plan.Changes(name)
		if len(changes) == 0 || changes[0].From != nil {
			continue
		}
		added := changes[0].To.Bundle
		moves := []move{{i, name, added.Name}}
		for _, b := range slices.Backward(slices.SortedStableFunc(slices.Values(added.Catalog.Package(name).Bundles), (*model.Bundle).Compare)) {
			if needed == nil || needed.Matches(b) {
				break
			}
			moves = append(moves, move{i, name, b.Name})
		}
		o.suspects = append(o.suspects, moves)
	}
}
