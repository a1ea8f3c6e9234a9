// Package legs plans a cluster upgrade: which packages must move, how far, and
// before which stop.
//
// A scout searches each package's edges alone, through all the stops, and proposes
// its cheapest way. The proposals of a leg are then planned together, hop by hop,
// so every verdict is the solver's. Where a package gets stuck, the solver is asked
// which others would have to move for it. Those get a waypoint; or, if none can,
// the hop is banned. Then the scouts search again.
package legs

import (
	"cmp"
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// mostRounds bounds the detours of one trip. After that a package that is stuck stays so.
const mostRounds = 64

// Leg is the way to one stop.
type Leg struct {
	Stop     *tenonv1.Stop
	Plan     *plan.Plan
	Warnings []*tenonv1.Warning
	Blockers []*tenonv1.Blocker
}

// detours are what the solver has found that the scouts could not see.
type detours struct {
	bans      map[ban]string // why, continuing the bundle's name
	waypoints map[waypoint][]string
	frozen    map[waypoint]bool
	rounds    int
}

// ban is a bundle that a leg must not bring.
type ban struct {
	leg         int
	pkg, bundle string
}

// waypoint is a package in a leg.
type waypoint struct {
	leg int
	pkg string
}

// outlook is the rest of a trip, as seen from the start of a leg.
type outlook struct {
	*Trip
	*detours
	leg      int
	today    *state.State // as the leg starts
	installs map[string]*request.Install
	states   []*state.State // today at each stage, made on first use
}

func (t *Trip) legs() int { return len(t.stages) - 1 }

func (o *outlook) on(stage int) *state.State {
	if o.states[stage] == nil {
		o.states[stage] = o.Trip.on(o.today, stage)
	}
	return o.states[stage]
}

// Plan returns the legs, up to the first that has blockers.
func (t *Trip) Plan(ctx context.Context) ([]Leg, error) {
	found := &detours{bans: make(map[ban]string), waypoints: make(map[waypoint][]string), frozen: make(map[waypoint]bool)}
	installs := make(map[string]*request.Install, len(t.request.Installs))
	for _, install := range t.request.Installs {
		if t.request.Today.Find(install.Package) != nil {
			installs[install.Package] = install
		}
	}
	var legs []Leg
	for len(legs) < t.legs() {
		o := &outlook{Trip: t, detours: found, leg: len(legs), today: t.request.Today, installs: installs, states: make([]*state.State, len(t.stages))}
		if o.leg > 0 {
			o.today = t.arrive(legs[o.leg-1].Plan.End(), o.leg)
		}
		leg, err := o.planLeg(ctx)
		switch {
		case err != nil:
			return nil, err
		case leg == nil:
			// A new detour may call for an earlier move.
			found.rounds, legs = found.rounds+1, nil
		case len(leg.Blockers) > 0:
			return append(legs, *leg), nil
		default:
			legs = append(legs, *leg)
		}
	}
	return legs, nil
}

// planLeg returns nil if it has found a detour.
func (o *outlook) planLeg(ctx context.Context) (*Leg, error) {
	f := flight{outlook: o, courses: make(map[string]*course)}
	p, err := f.fly(ctx)
	if err != nil {
		return nil, err
	}
	if changed, err := f.findDetours(ctx, p); changed || err != nil {
		return nil, err
	}
	leg := &Leg{Stop: o.stages[o.leg+1].stop, Plan: p}
	for _, installed := range p.End().Installed {
		if len(o.on(o.leg+1).Misfits(installed.Bundle)) == 0 {
			continue
		}
		blocker, err := o.scout(cmp.Or(o.today.Find(installed.Package), installed)).blocker(ctx)
		if err != nil {
			return nil, err
		}
		leg.Blockers = append(leg.Blockers, blocker)
	}
	if len(leg.Blockers) > 0 {
		if leg.Plan, err = plan.Follow(ctx, o.bare(o.today), nil, &rules.Pilot{}); err != nil {
			return nil, err
		}
	}
	for _, installed := range leg.Plan.End().Installed {
		if o.scout(installed).find(o.leg+1) == nil {
			leg.Warnings = append(leg.Warnings, &tenonv1.Warning{
				Reason: tenonv1.ReasonPackageNotFound, Package: installed.Package,
				Message: installed.Label() + " stays installed, but its catalog for " + o.stages[o.leg+1].name() + " lacks the package, so it gets no upgrades there.",
			})
		}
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
