package legs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// mostDetours bounds the detours for one package in one leg. After that it stays where it is.
const mostDetours = 200

// detours are what the solver has found in a leg that the scouts could not see.
type detours struct {
	bans     map[move]string      // why, continuing the bundle's name
	meetings map[string][]meeting // by the package that must be there, lowest version first
	arranged map[meeting]bool     // all that there have been
	taken    map[string]int       // by the package that was stuck
	known    map[alternativesKey][]rules.Offer

	// For a later attempt:
	suspects [][]move                       // additions that stood in the way, each with its like
	sooner   map[packageInLeg]*model.Bundle // where earlier legs should have taken others
}

// meeting is a bundle that its package goes to, and waits at until another has made a move.
type meeting struct {
	move
	at *model.Bundle
}

func newDetours() detours {
	return detours{
		bans: make(map[move]string), meetings: make(map[string][]meeting), arranged: make(map[meeting]bool),
		taken: make(map[string]int), known: make(map[alternativesKey][]rules.Offer), sooner: make(map[packageInLeg]*model.Bundle),
	}
}

func (d *detours) gaveUp(name string) bool { return d.taken[name] > mostDetours }

// cancel drops the meetings for some moves, and reports whether there were any.
func (d *detours) cancel(which func(move) bool) (found bool) {
	for name, meetings := range d.meetings {
		d.meetings[name] = slices.DeleteFunc(meetings, func(m meeting) bool { return which(m.move) })
		found = found || len(d.meetings[name]) < len(meetings)
	}
	return found
}

// findDetours notes a way round whatever kept the plan from its courses. It
// reports whether there was any.
func (f *flight) findDetours(ctx context.Context, p *plan.Plan) (bool, error) {
	bans := len(f.bans)
	var (
		stuck   *place // the first hop for which nothing is found
		awaited *move
	)
	for _, installed := range p.End().Installed {
		name, hop := installed.Package, f.next(installed)
		switch c := f.courses[name]; {
		case c == nil:
		case hop == nil:
			if f.today.Find(name) == nil && c.reach == f.leg {
				f.bans[move{f.leg, name, c.start.Name}] = "would not fit " + f.stages[f.leg+1].name()
			}
		case f.awaited(p.End(), installed) != nil:
			awaited = cmp.Or(awaited, f.awaited(p.End(), installed))
		default:
			before := len(f.bans)
			arranged, err := f.unstick(ctx, p, c, hop)
			if arranged || len(f.bans) > before {
				f.taken[name]++
			}
			if arranged || err != nil {
				return true, err // what moves for one may free the others
			}
			stuck = cmp.Or(stuck, hop)
		}
	}
	if len(f.bans) == bans && (stuck != nil || awaited != nil) {
		if arranged, err := f.breakDeadlock(ctx, p, stuck, awaited); arranged || err != nil {
			return true, err
		}
	}
	if len(f.bans) > bans {
		f.cancel(func(m move) bool { return f.bans[m] != "" })
		return true, nil
	}
	// Nothing moves for the sake of a hop that is no longer taken.
	return f.cancel(func(m move) bool {
		c := f.courses[m.pkg]
		return c == nil || !slices.ContainsFunc(c.hops, func(hop *place) bool { return hop.bundle.Name == m.bundle })
	}), nil
}

// breakDeadlock arranges other meetings for a hop than those that have failed. Or
// else it bans that hop, or the move that others wait for.
func (f *flight) breakDeadlock(ctx context.Context, p *plan.Plan, stuck *place, m *move) (arranged bool, err error) {
	if stuck != nil {
		m = new(f.moveTo(stuck))
		leap, err := f.leap(ctx, p.End(), stuck, func(other *course, now *state.Installed) ([]rules.Offer, error) {
			offers, err := other.alternatives(ctx, now, f.leg+1)
			return slices.DeleteFunc(offers, func(o rules.Offer) bool { return f.arranged[meeting{*m, o.Bundle}] }), err
		})
		if err != nil {
			return false, err
		}
		arranged = leap.End().Has(stuck.bundle) && f.arrange(leap, *m)
	}
	if f.taken[m.pkg]++; !arranged {
		f.bans[*m] = f.deadlock(*m)
	}
	return arranged, nil
}

// deadlock says that the meetings for a move came to nothing, continuing its bundle's name.
func (d *detours) deadlock(m move) string {
	var needed []string
	for _, name := range slices.Sorted(maps.Keys(d.meetings)) {
		for _, meeting := range d.meetings[name] {
			if meeting.move == m {
				needed = append(needed, meeting.at.Label())
			}
		}
	}
	if len(needed) == 0 {
		return "does not fit with the other packages in any order of hops that was tried"
	}
	return "would fit beside " + strings.Join(needed, " and ") + ", but no order of hops was found that has them together and then reaches the stop"
}

func (f *flight) moveTo(hop *place) move { return move{f.leg, hop.bundle.Package, hop.bundle.Name} }

// unstick arranges meetings for a hop, or bans it if no others can make way. It
// moves a package into a later dead end only where that gains something.
func (f *flight) unstick(ctx context.Context, p *plan.Plan, c *course, hop *place) (arranged bool, err error) {
	m := f.moveTo(hop)
	if refusal := p.Last().Refusal(m.pkg); refusal != nil && len(refusal.Problems) > 0 {
		m = f.moveTo(c.hops[len(c.hops)-1]) // only there is a configuration checked
	}
	if fault := ownFault(p, m.pkg); fault != "" {
		f.bans[m] = fault
		return false, nil
	}
	leapUpTo := func(stage int) (*plan.Plan, error) {
		return f.leap(ctx, p.End(), hop, func(other *course, now *state.Installed) ([]rules.Offer, error) {
			return other.alternatives(ctx, now, min(other.reach, stage))
		})
	}
	leap, err := leapUpTo(f.legs())
	if err != nil || leap.End().Has(hop.bundle) {
		return err == nil && f.arrange(leap, m), err
	}
	why, parties, err := whyStuck(ctx, leap, m.pkg)
	if err != nil {
		return false, err
	}
	f.bans[m] = why
	_, reach, err := c.course(ctx)
	if err != nil || reach >= c.reach {
		return false, err
	}
	if delete(f.bans, m); reach+1 < f.horizon {
		if leap, err = leapUpTo(reach + 1); err != nil || leap.End().Has(hop.bundle) {
			return err == nil && f.arrange(leap, m), err
		}
	}
	err = f.regret(ctx, p, hop, parties)
	f.bans[m] = why
	return false, err
}

// ownFault returns why a package's next hop fails wherever the others are, or "".
func ownFault(p *plan.Plan, name string) string {
	last := p.Last()
	if refusal := last.Refusal(name); refusal != nil {
		return report.Refused(p.Request.Policy, name, refusal.Failure)
	}
	excluded := last.Facts[last.Candidates[last.Slot(name).Vars[0]].Excluded]
	if excluded.Constraint != nil {
		return excluded.Constraint.Text
	}
	return excluded.Detail
}

// arrange makes meetings where a leap has put other packages for a move. It
// reports whether any of them is new.
func (f *flight) arrange(leap *plan.Plan, m move) (found bool) {
	for _, c := range leap.Hops[0].Changes {
		name, next := c.To.Package, meeting{m, c.To.Bundle}
		if c.Replaces() && name != m.pkg && !f.arranged[next] {
			others := slices.DeleteFunc(f.meetings[name], func(old meeting) bool { return old.move == m })
			found, f.arranged[next], f.meetings[name] = true, true, withMeeting(others, next)
		}
	}
	return found
}

func withMeeting(meetings []meeting, m meeting) []meeting {
	at, _ := slices.BinarySearchFunc(meetings, m, func(a, b meeting) int { return a.at.Compare(b.at) })
	return slices.Insert(meetings, at, m)
}
