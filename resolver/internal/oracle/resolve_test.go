package oracle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	actionInstall     = tenonv1.Action_ACTION_INSTALL
	actionUpgrade     = tenonv1.Action_ACTION_UPGRADE
	actionReconfigure = tenonv1.Action_ACTION_RECONFIGURE
	actionRemove      = tenonv1.Action_ACTION_REMOVE

	stateBlocked = tenonv1.State_STATE_BLOCKED
)

func TestResolveAgreesWithBruteForce(t *testing.T) {
	forAll(t, 2000, features{}, agreesWithModel,
		"complete", "partial", "blocked", "three hops", "dependency moved", "recommendation added", "unsupported resource", "several dependencies lacking",
		"state added", "state upgraded", "state kept", "state removed",
		tenonv1.ReasonPackageNotFound, tenonv1.ReasonChannelNotFound, tenonv1.ReasonVersionNotFound, tenonv1.ReasonNoUpgradePath,
		tenonv1.ReasonInvalidBundle, tenonv1.ReasonUnknownConstraint, tenonv1.ReasonClusterIncompatible, tenonv1.ReasonForbidden,
		tenonv1.ReasonConflict, tenonv1.ReasonRequiredDependencyNotSatisfied, tenonv1.ReasonRequiredResourceNotSupported,
		tenonv1.ReasonStillRequired, tenonv1.ReasonHeldBack, tenonv1.ReasonStranded,
		"degraded "+tenonv1.ReasonUnhealthy, "degraded "+tenonv1.ReasonDependencyNotSatisfied, "degraded "+tenonv1.ReasonDependencyDegraded)
}

func TestRulesThatReadTheAPIsAgreeWithBruteForce(t *testing.T) {
	forAll(t, 3000, features{apiRules: true}, agreesWithModel, "complete", "three hops", "added for a rule that began to hold")
}

// A forecast is the model's plan.
type forecast struct {
	*trial
	hops     []*hop
	end      cluster
	eventual cluster // the end without maxHops
}

// predict returns nil where the rules leave the plan open.
func (c *trial) predict() *forecast {
	f := &forecast{trial: c, eventual: c.cluster}
	for {
		h := c.planHop(f.eventual)
		if h == nil {
			return nil
		}
		if f.eventual = h.after(); c.maxHops == 0 || len(f.hops) < c.maxHops {
			f.hops, f.end = append(f.hops, h), f.eventual
		}
		if h.picked == h.today {
			return f
		}
	}
}

func agreesWithModel(c *trial) *fault {
	resp, failure := c.ask(c.request())
	if failure != nil {
		return failure
	}
	f := c.predict()
	if f == nil {
		c.seen["left open by the rules"]++
		return nil
	}
	got := mapped(resp.Steps, func(s *tenonv1.Step) string {
		c.seen.note("three hops", s.Hop == 3)
		c.seen.note("no channel", brings(s) && s.Channel == "")
		c.seen.note("dependency moved", s.Action == actionUpgrade && s.Origin == dependency)
		c.seen.note("added for a rule that began to hold", s.Hop > 1 && int(s.Hop) <= len(f.hops) && s.Action == actionInstall && slices.ContainsFunc(f.hops[s.Hop-1].repairs, func(n *need) bool {
			return !c.cluster.applies(n)
		}))
		if s.Action == actionRemove {
			return change(int(s.Hop), s.Action, s.Bundle)
		}
		return change(int(s.Hop), s.Action, s.Bundle, s.Catalog, s.Channel, word(s.Origin))
	})
	if slices.Sort(got); !slices.Equal(got, f.changes()) {
		return faultf("steps", "want %q", f.changes())
	}
	if failure := f.checkSharedPlan(resp); failure != nil {
		return failure
	}
	standings := c.on(f.end).standings(f.end)
	for _, p := range resp.Packages {
		c.seen["state "+word(p.State)]++
		c.seen.note(p.Reason, p.Reason != "")
		for _, u := range p.Unsatisfied {
			c.seen["unsatisfied "+u.Constraint.Type]++
		}
		if failure := f.checkPackage(p, standings); failure != nil {
			return failure
		}
	}
	c.seen[word(resp.Outcome)]++
	if want := f.outcome(resp); resp.Outcome != want {
		return faultf("outcome", "want %s", word(want))
	}
	return nil
}

func change(hop int, action tenonv1.Action, details ...string) string {
	return fmt.Sprint(hop, " ", word(action), " ", details)
}

func (f *forecast) changes() (changes []string) {
	for i, h := range f.hops {
		after := h.after()
		for _, pkg := range f.packages {
			switch old, r := h.before.record(pkg), after.record(pkg); {
			case old == r:
			case r == nil:
				changes = append(changes, change(i+1, actionRemove, old.name()))
			case old == nil:
				changes = append(changes, change(i+1, actionInstall, r.name(), r.from, r.channel, word(r.origin)))
			default:
				changes = append(changes, change(i+1, actionUpgrade, r.name(), r.from, r.channel, word(r.origin)))
			}
		}
	}
	slices.Sort(changes)
	return changes
}

// blockedFor returns the reasons that a package may be blocked with: the last
// hop's, and those of the hops before it that only additions and removals follow.
func (f *forecast) blockedFor(pkg string) (reasons []string) {
	for _, h := range slices.Backward(f.hops) {
		if h.blocked[pkg] == "" {
			break
		}
		reasons = append(reasons, h.blocked[pkg])
		if h.blocked[pkg] == tenonv1.ReasonInstallerUnsupported && h.stopped[pkg] != h.offers[pkg][0].bundle && len(h.offers[pkg][0].ships) > 0 {
			reasons = append(reasons, tenonv1.ReasonRequiredResourceNotSupported) // The best candidate may have a fault of its own.
		}
		if slices.ContainsFunc(h.picks, func(p *pick) bool { return !h.today.meets(p.bit) && h.before.record(p.pkg) != nil }) && h != f.hops[len(f.hops)-1] {
			break
		}
	}
	return reasons
}

// shortFor returns the reasons that an install which is not blocked may have.
func (f *forecast) shortFor(in *install) []string {
	r := f.end.record(in.pkg)
	if next, _ := f.offersFor(in, r); len(next) > 0 {
		if f.eventual.record(in.pkg) != r {
			return []string{""}
		}
		if last := f.hops[len(f.hops)-1]; !last.today.meets(r.bit) {
			return []string{tenonv1.ReasonHeldBack, ""} // maxHops stops it as well.
		}
		return []string{tenonv1.ReasonHeldBack}
	}
	first := f.cluster.record(in.pkg)
	if best, _ := f.offersFor(in, nil); first == nil && best[0].bundle != r.bundle {
		return []string{tenonv1.ReasonHeldBack, tenonv1.ReasonStranded}
	}
	if f.under(olmV1, in.pkg) {
		channels, _ := f.channelsFor(in, r)
		all, _ := f.offersOfOLMv1(channels, in, nil)
		if slices.ContainsFunc(all, func(o offer) bool {
			return o.version > r.version && compareAsOLMv1(o.bundle, f.asListedIn(o.catalog, r.bundle)) < 0
		}) {
			return []string{tenonv1.ReasonStranded}
		}
		return []string{""}
	}
	reasons := []string{""}
	channels, _ := f.channelsFor(in, r)
	for _, ch := range channels {
		for _, e := range ch.matches(in) {
			switch here, there := ch.depth(r.version), ch.depth(e.version); {
			case e.version == r.version:
				return reasons
			case ch.entry(r.version) != nil && (here < 0 || there < 0) && (there != 0 || e.version < r.version):
				reasons = append(reasons, tenonv1.ReasonStranded) // Off the chain, the rules do not say which is newer.
			case here >= 0 && there < here, here < 0 && e.version > r.version:
				return []string{tenonv1.ReasonStranded}
			}
		}
	}
	return reasons
}

func (f *forecast) checkPackage(p *tenonv1.PackageStatus, standings map[string]standing) *fault {
	reasons := f.blockedFor(p.Package)
	blocked, r := len(reasons) > 0, f.end.record(p.Package)
	if blocked != (p.State == stateBlocked) {
		return faultf("blocked set", "want %s blocked for %q", p.Package, reasons)
	}
	if in := f.install(p.Package); !blocked && in != nil {
		reasons = f.shortFor(in)
	} else if !blocked {
		reasons = []string{""}
	}
	if !slices.Contains(reasons, p.Reason) {
		return faultf("reason "+p.Reason+" for "+reasons[0], "want %s to have one of %q", p.Package, reasons)
	}
	if blocked && p.Reason == tenonv1.ReasonRequiredDependencyNotSatisfied && !f.listsLacks(p) {
		return faultf("unsatisfied", "%s lists %v", p.Package, p.Unsatisfied)
	}
	want := standings[p.Package]
	if r == nil {
		want = standing{p.Reason, p.Reason}
	}
	f.seen.note("degraded "+want.degraded, r != nil && want.degraded != "")
	if got := standingOf(p); got != want {
		return faultf("conditions", "%s is %+v, want %+v", p.Package, got, want)
	}
	return nil
}

// listsLacks reports whether a blocked package lists just the dependencies that fail in a hop that blocks it.
func (f *forecast) listsLacks(p *tenonv1.PackageStatus) bool {
	demand := func(c *tenonv1.Constraint) string { return c.Type + asJSON(c.Value) }
	var got []string
	for _, u := range p.Unsatisfied {
		if strings.HasPrefix(u.Constraint.Type, "olm.") {
			got = append(got, demand(u.Constraint))
		}
	}
	f.seen.note("several dependencies lacking", len(got) > 1)
	return slices.ContainsFunc(f.hops, func(h *hop) bool {
		want := mapped(h.lacks[p.Package], func(n *need) string { return demand(n.message()) })
		return h.blocked[p.Package] == p.Reason && slices.Equal(union(got, nil), union(want, nil))
	})
}

// outcome relies on the states and reasons of resp, which have been checked.
func (f *forecast) outcome(resp *tenonv1.ResolveResponse) tenonv1.Outcome {
	blocked := len(filter(resp.Packages, func(p *tenonv1.PackageStatus) bool { return p.State == stateBlocked }))
	outsidePin := slices.ContainsFunc(resp.Packages, func(p *tenonv1.PackageStatus) bool {
		in := f.install(p.Package)
		return p.Reason == tenonv1.ReasonHeldBack && in.pinned() && !in.pin.has(f.end.record(in.pkg).version)
	})
	switch {
	case blocked > 0 && blocked == len(f.installs)+len(f.removes):
		return tenonv1.Outcome_OUTCOME_BLOCKED
	case blocked > 0 || outsidePin:
		return tenonv1.Outcome_OUTCOME_PARTIAL
	}
	return tenonv1.Outcome_OUTCOME_COMPLETE
}
