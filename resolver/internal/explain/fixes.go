package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

const (
	mostFixes = 3
	// mostAlone is how many changes of one kind are tried by themselves.
	mostAlone = 4
	// mostRounds is how often a fix that clears one obstacle grows to clear the next.
	mostRounds = 4
)

// fixer tries changes, each by planning again.
type fixer struct {
	*question
	found  []found
	routed *model.Bundle // where the fix that takes a route ends, if there is one
}

type found struct {
	remedy remedy
	fix    *tenonv1.Fix
}

// findFixes adds the changes that work to the answer.
func (q *question) findFixes(ctx context.Context) error {
	if *q.budget <= 0 {
		return nil
	}
	f := &fixer{question: q}
	changes := q.propose(ctx)
	// Doing without what an author requires is offered only where there is room.
	for _, remedy := range []remedy{takeRoute, ignoreEdges, skipResource, alsoAsk, retarget, drop, remove, doWithout} {
		if err := f.tryAll(ctx, ofKind(changes, remedy)); err != nil {
			return err
		}
	}
	// Each kind that works is shown before a second fix of one kind is.
	var firsts, others []found
	for i, one := range f.found {
		if i == 0 || f.found[i-1].remedy != one.remedy && one.remedy != doWithout {
			firsts = append(firsts, one)
		} else {
			others = append(others, one)
		}
	}
	best := append(firsts, others...)
	best = best[:min(len(best), mostFixes)]
	slices.SortStableFunc(best, func(a, b found) int { return cmp.Compare(a.remedy, b.remedy) })
	for _, one := range best {
		q.answer.Explanation.Fixes = append(q.answer.Explanation.Fixes, one.fix)
	}
	return nil
}

func ofKind(changes []change, kind remedy) []change {
	return slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.remedy != kind })
}

// tryAll tries changes of one kind alone, and if none works, together.
func (f *fixer) tryAll(ctx context.Context, changes []change) error {
	kinds := len(slices.CompactFunc(slices.Clone(f.found), func(a, b found) bool { return a.remedy == b.remedy }))
	if len(changes) == 0 || kinds >= mostFixes || changes[0].remedy == doWithout && len(f.found) >= mostFixes {
		return nil
	}
	before := len(f.found)
	var failed *plan.Plan
	for _, c := range changes[:min(len(changes), mostAlone)] {
		if len(f.found) > before && (len(f.found) >= mostFixes || c.remedy == doWithout) {
			break
		}
		if slices.ContainsFunc(f.found[before:], func(one found) bool {
			return c.name != f.Package && slices.ContainsFunc(one.fix.Installs, c.names)
		}) {
			continue
		}
		var err error
		if failed, err = f.try(ctx, []change{c}); err != nil {
			return err
		}
	}
	if len(f.found) > before || slices.Contains([]remedy{takeRoute, retarget, ignoreEdges}, changes[0].remedy) {
		return nil
	}

	var together []change
	for round := 0; round < mostRounds; round++ {
		size := len(together)
		for _, c := range changes {
			if !slices.ContainsFunc(together, func(other change) bool { return other.name == c.name }) {
				together = append(together, c)
			}
		}
		if len(together) == size {
			return nil
		}
		var err error
		if len(together) > 1 {
			failed, err = f.try(ctx, together)
		}
		if failed == nil || err != nil {
			return err
		}
		if changes, err = f.next(ctx, failed, together); err != nil {
			return err
		}
	}
	return nil
}

// next returns more changes of the kind that was tried, for what stands in the way after them.
func (f *fixer) next(ctx context.Context, tried *plan.Plan, changes []change) ([]change, error) {
	name, kind := f.Package, changes[0].remedy
	for _, c := range changes {
		if !c.api && (kind == alsoAsk || kind == remove) && tried.Blocks(c.name) {
			name = c.name
			break
		}
	}
	short := tried.Shortfall(name)
	if short.Kind == plan.None || *f.budget <= 0 {
		return nil, nil
	}
	questions, err := pose(ctx, []Case{{tried, short}})
	if err != nil {
		return nil, err
	}
	questions[0].budget = f.budget
	if minimal, err := questions[0].findCore(ctx); !minimal {
		return nil, err
	}
	return slices.DeleteFunc(ofKind(questions[0].propose(ctx), kind), func(c change) bool { return c.name == f.Package && kind != doWithout }), nil
}

// try plans with changes, and keeps them as a fix if they work. Otherwise it
// returns the plan that they led to, if the budget allowed one.
func (f *fixer) try(ctx context.Context, changes []change) (*plan.Plan, error) {
	if *f.budget <= 0 {
		return nil, nil
	}
	fix := f.assemble(changes)
	r, err := f.plan.Request.With(fix)
	if err != nil {
		return nil, err
	}
	tried, err := plan.Make(ctx, r)
	if err != nil {
		return nil, err
	}
	*f.budget -= tried.Effort.Solves*callsPerHop + tried.Effort.Candidates/candidatesPerHopCall + tried.Effort.Hard*f.allowed/hardShare
	if !f.helps(tried, changes[0].remedy) || f.harms(tried) || f.strands(ctx, tried) {
		return tried, nil
	}
	if changes[0].remedy == takeRoute {
		f.routed = tried.End().Find(f.Package).Bundle
	}
	fix.Description = f.describe(changes, tried)
	f.found = append(f.found, found{changes[0].remedy, fix})
	return nil, nil
}

func (f *fixer) assemble(changes []change) *tenonv1.Fix {
	fix := new(tenonv1.Fix)
	for _, c := range changes {
		switch c.remedy {
		case takeRoute, alsoAsk, retarget, ignoreEdges:
			fix.Installs = append(fix.Installs, c.install)
		case skipResource, doWithout:
			override := &tenonv1.IntentOverride{Package: c.name, Intent: tenonv1.Intent_INTENT_OPTIONAL}
			if c.api {
				override.Package, override.Api = "", c.name
			}
			fix.Intents = append(fix.Intents, override)
		case remove:
			fix.Removes = append(fix.Removes, c.name)
			fallthrough
		case drop:
			if old := f.plan.Install(c.name); old != nil && !old.Implied {
				fix.Drop = append(fix.Drop, c.name)
			}
		}
	}
	return fix
}

// helps reports whether the package is no longer blocked, or gets further. A
// route must also end on a version that was asked for.
func (f *fixer) helps(tried *plan.Plan, by remedy) bool {
	if by == takeRoute && tried.Shortfall(f.Package).Unmet {
		return false
	}
	if blocked := tried.Blocks(f.Package); blocked || f.blocked() {
		return !blocked
	}
	was, now := f.end(), tried.End().Find(f.Package).Bundle
	if f.plan.Keeps(now) || slices.ContainsFunc(f.plan.Changes(f.Package), func(c state.Change) bool { return c.To.Is(now) }) {
		return false
	}
	if by == takeRoute && tried.Guided(f.Package) && tried.Shortfall(f.Package).Kind == plan.None {
		return true
	}
	if install := f.slot.Install; install != nil && install.IgnoresEdges() && !install.Accepts(was) {
		return install.Accepts(now)
	}
	channel := f.slot.Choices.Channel
	if i := channel.Index(now.Name); i >= 0 && channel.Index(was.Name) >= 0 {
		return channel.Newer(i, was)
	}
	return now.Version.Compare(was.Version) > 0
}

// harms reports whether anything is blocked that was not before.
func (f *fixer) harms(tried *plan.Plan) bool {
	newlyBlocked := func(name string) bool { return tried.Blocks(name) && !f.plan.Blocks(name) }
	for _, install := range tried.Request.Installs {
		if newlyBlocked(install.Package) {
			return true
		}
	}
	return slices.ContainsFunc(tried.Request.Removes, newlyBlocked)
}

// strands reports whether the package ends elsewhere than a route would take it, with
// no way left to there, or to the default channel's head.
func (f *fixer) strands(ctx context.Context, tried *plan.Plan) bool {
	if f.routed == nil {
		return false
	}
	end, g := tried.End().Find(f.Package).Bundle, f.slot.Choices.Graph
	if tried.Keeps(end) || end.Name == f.routed.Name {
		return false
	}
	if routes := rules.ToDefaultHead(ctx, f.plan.Request, g); end.Version.Compare(routes.Goal.Bundle().Version) < 0 &&
		!routes.Leads(end) && routes.Leads(tried.Today().Find(f.Package).Bundle) {
		return true
	}
	return end.Version.Compare(f.routed.Version) < 0 && !slices.ContainsFunc(g.Channels, func(c *upgrade.Channel) bool {
		i := c.Index(f.routed.Name)
		return i >= 0 && g.Routes(upgrade.Way{Goal: upgrade.Hop{Channel: c, Entry: i}, Channels: g.Channels, Named: f.slot.Install.Accepts}).Leads(end)
	})
}
