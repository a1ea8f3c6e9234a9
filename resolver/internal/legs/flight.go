package legs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/explain"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// flight is one try at a leg.
type flight struct {
	*outlook
	courses map[string]*course // by package
}

// course is the hops that a package is to take in a leg.
type course struct {
	*scout
	hops  []*place
	reach int // the last stage that it can reach after them
}

// next returns the hop from a bundle on the course, or nil at its end.
func (c *course) next(from *model.Bundle) *place {
	for _, hop := range c.hops {
		if hop.from.bundle.Name == from.Name {
			return hop
		}
	}
	return nil
}

// course returns a package's course. That of a new dependency starts where it was added.
func (f *flight) course(ctx context.Context, installed *state.Installed) (*course, error) {
	if known := f.courses[installed.Package]; known != nil {
		return known, nil
	}
	c := &course{scout: f.scout(installed)}
	f.courses[installed.Package] = c
	end, reach, err := c.scout.course(ctx, c.origin())
	if c.reach = reach; end != nil && !f.frozen[waypoint{f.leg, installed.Package}] {
		c.hops = end.path()
	}
	return c, err
}

// fly plans the leg with every package on its course.
func (f *flight) fly(ctx context.Context) (*plan.Plan, error) {
	r := f.bare(f.today)
	if f.leg == 0 {
		r.Removes = f.request.Removes
	}
	var failed error
	pilot := f.pilot(func(installed *state.Installed) (wanted, _ []rules.Offer) {
		c, err := f.course(ctx, installed)
		failed = cmp.Or(failed, err)
		if hop := c.next(installed.Bundle); hop != nil {
			wanted = append(wanted, hop.offer())
		}
		return wanted, nil
	})
	p, err := plan.Follow(ctx, r, nil, pilot)
	return p, cmp.Or(failed, err)
}

func (f *flight) pilot(moves func(*state.Installed) (wanted, allowed []rules.Offer)) *rules.Pilot {
	return &rules.Pilot{
		Moves:   moves,
		Bars:    func(b *model.Bundle) string { return f.bans[ban{f.leg, b.Package, b.Name}] },
		Install: func(name string) *request.Install { return f.installs[name] },
	}
}

// findDetours notes a way round whatever kept the plan from its courses. It
// reports whether there was any.
func (f *flight) findDetours(ctx context.Context, p *plan.Plan) (found bool, err error) {
	for _, installed := range p.End().Installed {
		c := f.courses[installed.Package]
		if c == nil || slices.Contains(p.Request.Removes, installed.Package) {
			continue
		}
		added := f.today.Find(installed.Package) == nil
		switch hop := c.next(installed.Bundle); {
		case f.rounds >= mostRounds && hop != nil:
			found, f.frozen[waypoint{f.leg, installed.Package}] = true, true
		case f.rounds >= mostRounds:
		case hop != nil:
			moved, err := f.unstick(ctx, p, c, hop)
			if found = true; moved || err != nil {
				return true, err // what moves for one may free the others
			}
		case added && c.reach == f.leg:
			found, f.bans[ban{f.leg, installed.Package, c.start.Name}] = true, "would not fit "+f.stages[f.leg+1].name()
		}
	}
	return found, nil
}

// unstick gives waypoints to the packages that must move for a hop, or else bans
// the hop. It moves a package into a later dead end only where that gains something.
func (f *flight) unstick(ctx context.Context, p *plan.Plan, c *course, hop *place) (moved bool, err error) {
	stuck := ban{f.leg, hop.bundle.Package, hop.bundle.Name}
	if refusal := p.Last().Refusal(stuck.pkg); refusal != nil {
		f.bans[stuck] = report.Refused(p.Request.Policy, stuck.pkg, refusal.Failure)
		return false, nil
	}
	leap, err := f.leap(ctx, p.End(), hop, func(other *course) int { return other.reach })
	if err != nil || f.takeWaypoints(leap, hop) {
		return true, err
	}
	if f.bans[stuck], err = whyStuck(ctx, leap, stuck.pkg); err != nil {
		return false, err
	}
	_, reach, err := c.scout.course(ctx, c.origin())
	if err != nil || reach >= c.reach {
		return false, err
	}
	reason := f.bans[stuck]
	delete(f.bans, stuck)
	if leap, err = f.leap(ctx, p.End(), hop, func(other *course) int { return min(other.reach, reach+1) }); err != nil || f.takeWaypoints(leap, hop) {
		return true, err
	}
	f.bans[stuck] = reason
	return false, nil
}

// leap plans one hop in which any other package may go as far as its edges lead,
// as long as it can still reach the stage that least gives for it.
func (f *flight) leap(ctx context.Context, from *state.State, hop *place, least func(*course) int) (*plan.Plan, error) {
	name := hop.bundle.Package
	r := f.bare(from)
	r.Config, r.Installs, r.Policy.MaxHops = nil, []*request.Install{{Package: name}}, 1
	var failed error
	known := make(map[*state.Installed][]rules.Offer)
	pilot := f.pilot(func(installed *state.Installed) (_, allowed []rules.Offer) {
		allowed, ok := known[installed]
		if c := f.courses[installed.Package]; !ok && c != nil && from.Has(installed.Bundle) && r.Policy.Adds() {
			var err error
			allowed, err = f.scout(installed).within(ctx, least(c))
			known[installed], failed = allowed, cmp.Or(failed, err)
		}
		return nil, allowed
	})
	pilot.Leaps = true
	only := rules.Choices{Graph: f.courses[name].stretch(ctx, f.leg).graph, Channel: hop.in, Goal: hop.bundle, Offers: []rules.Offer{hop.offer()}}
	p, err := plan.Follow(ctx, r, rules.Guides{name: oneHop(only)}, pilot)
	return p, cmp.Or(failed, err)
}

// oneHop is a guide to its goal, and no further.
type oneHop rules.Choices

func (h oneHop) Choose(s *state.State, _ []state.Change) rules.Choices {
	if s.Has(h.Goal) {
		h.Offers = nil
	}
	return rules.Choices(h)
}

// within returns the bundles that the leg's hops lead to, cheapest first, from
// which a stage can still be reached.
func (s *scout) within(ctx context.Context, stage int) ([]rules.Offer, error) {
	var offers []rules.Offer
	seen := map[string]bool{s.start.Name: true}
	// Its waypoints lie behind it.
	onward := *s
	onward.outlook, onward.stretches = new(*s.outlook), make([]*stretch, s.legs())
	onward.detours = &detours{bans: s.bans}
	search := lookAhead{scout: &onward, goal: stage, tried: make(map[tried]bool)}
	err := s.stretch(ctx, s.leg).explore(ctx, s.origin(), nil, func(p *place) (verdict, error) {
		if seen[p.bundle.Name] {
			return goOn, nil
		}
		if stage > s.leg {
			end, err := search.end(ctx, p, s.leg)
			if end == nil {
				return goOn, err
			}
			clear(search.tried)
		}
		seen[p.bundle.Name], offers = true, append(offers, p.offer())
		return goOn, nil
	})
	return offers, err
}

// takeWaypoints notes where a leap that took the hop has put other packages. It
// reports whether any of that is new.
func (f *flight) takeWaypoints(leap *plan.Plan, hop *place) (added bool) {
	for _, c := range leap.Hops[0].Changes {
		at := waypoint{f.leg, c.Subject().Package}
		if leap.End().Has(hop.bundle) && c.Replaces() && at.pkg != hop.bundle.Package && !slices.Contains(f.waypoints[at], c.To.Name) {
			added, f.waypoints[at] = true, append(f.waypoints[at], c.To.Name)
		}
	}
	return added
}

// whyStuck continues the name of the bundle that a leap was for.
func whyStuck(ctx context.Context, leap *plan.Plan, name string) (string, error) {
	short := leap.Shortfall(name)
	if short.Kind != plan.HeldBack {
		return "needs other packages to move, and no order of hops keeps them all valid", nil
	}
	answers, err := explain.Explain(ctx, []explain.Case{{Plan: leap, Shortfall: short}}, explain.WithoutFixes)
	if err != nil {
		return "", err
	}
	said, label := answers[0].Summary, short.Hop.Slot(name).Choices.Goal.Label()
	if rest, ok := strings.CutPrefix(said, label+" "); ok {
		return rest, nil
	}
	return "does not fit: " + said, nil
}
