// Package legs plans a cluster upgrade: which packages must move, how far, and
// before which stop.
//
// A scout searches each package's edges alone, through all the stops, and proposes
// its cheapest way. The proposals of a leg are then planned together, hop by hop,
// so every verdict is the solver's. Where a package gets stuck, the solver is asked
// where the others would have to be for it. Those get a meeting; or, if they cannot
// get there, the hop is banned. Then the scouts search again.
//
// If dependencies end the trip early, it is planned again with hindsight. The
// attempt that gets furthest is the answer.
package legs

import (
	"cmp"
	"context"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Leg is the way to one stop.
type Leg struct {
	Stop     *tenonv1.Stop
	Plan     *plan.Plan
	Warnings []*tenonv1.Warning
	Blockers []*tenonv1.Blocker

	outlook *outlook
}

// move is a bundle that a leg brings.
type move struct {
	leg         int
	pkg, bundle string
}

// outlook is the rest of a trip, as seen from the start of a leg.
type outlook struct {
	*Trip
	*hindsight
	detours
	leg    int
	before []Leg
	today  *state.State   // as the leg starts
	states []*state.State // today at each stage, made on first use
}

func (t *Trip) legs() int { return len(t.stages) - 1 }

func (t *Trip) outlook(h *hindsight, before []Leg) *outlook {
	o := &outlook{t, h, newDetours(), len(before), before, t.request.Today, make([]*state.State, len(t.stages))}
	if o.leg > 0 {
		o.today = t.arrive(before[o.leg-1].Plan.End(), o.leg)
	}
	return o
}

func (o *outlook) on(stage int) *state.State {
	if o.states[stage] == nil {
		o.states[stage] = o.Trip.on(o.today, stage)
	}
	return o.states[stage]
}

// ban returns why a move must not be made, continuing the bundle's name, or "".
func (o *outlook) ban(m move) string {
	switch {
	case o.removing(m.pkg):
		return "cannot be added, since the request removes it"
	case m.leg > o.leg:
		return o.foreseen[m]
	}
	return cmp.Or(o.bans[m], o.avoided[m])
}

// removing reports whether a package is being removed, or has been. One that the
// first leg had to keep may move in the others.
func (o *outlook) removing(name string) bool {
	return slices.Contains(o.request.Removes, name) && (o.leg == 0 || o.today.Find(name) == nil)
}

// attempt returns the legs, up to the first that has blockers.
func (t *Trip) attempt(ctx context.Context, h *hindsight) (legs []Leg, err error) {
	for {
		leg, err := t.outlook(h, legs).planLeg(ctx)
		if legs = append(legs, leg); err != nil || len(leg.Blockers) > 0 || len(legs) == t.legs() {
			return legs, err
		}
	}
}

func (o *outlook) planLeg(ctx context.Context) (Leg, error) {
	p, err := o.flyRoundObstacles(ctx)
	if err != nil {
		return Leg{}, err
	}
	leg := Leg{Stop: o.stages[o.leg+1].stop, Plan: p, outlook: o}
	for _, installed := range p.End().Installed {
		if len(o.on(o.leg+1).Misfits(installed.Bundle)) == 0 {
			continue
		}
		blocker, err := o.scout(cmp.Or(o.today.Find(installed.Package), installed)).blocker(ctx)
		if err != nil {
			return Leg{}, err
		}
		leg.Blockers = append(leg.Blockers, blocker)
		o.suspect(p, installed.Package, nil)
	}
	if len(leg.Blockers) > 0 {
		if leg.Plan, err = plan.Follow(ctx, o.bare(o.today), nil, &rules.Pilot{}); err != nil {
			return Leg{}, err
		}
	}
	for _, installed := range leg.Plan.End().Installed {
		leg.Warnings = append(leg.Warnings, o.scout(installed).warnings()...)
	}
	return leg, nil
}

// bare returns a request that asks for nothing in a state.
func (o *outlook) bare(s *state.State) *request.Request {
	r, policy := o.request.Empty(), *o.request.Policy
	policy.MaxHops = 0
	r.Today, r.Policy = s, &policy
	return r
}
