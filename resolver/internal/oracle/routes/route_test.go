package routes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// A place is a bundle in a channel.
type place struct {
	*bundle
	in string
}

func (p place) String() string { return fmt.Sprintf("%s in %s", p.bundle, p.in) }

func (p place) record() *tenonv1.InstalledPackage {
	return &tenonv1.InstalledPackage{Package: p.pkg, Bundle: p.bundle.String(), Version: fmt.Sprint(p.version, ".0.0"), Channel: p.in}
}

// An ask is a request to upgrade the one package of a world.
type ask struct {
	*listing
	resolver *resolver.Resolver
	start    place
	to       string // the install's channel
	pin      span   // zero for none
	via      []string
	edges    tenonv1.Edges
	olmV0    bool
}

// forAllAsks runs a test on several asks in each of many worlds.
func forAllAsks(t *testing.T, quick int, test func(*trial, ask), wanted ...string) {
	forAll(t, quick, func(t *trial) {
		bundles := bundlesOf("app", t.between(4, 8))
		for _, b := range bundles {
			if t.percent(10) {
				b.stages.low = 1
			}
		}
		l := t.listing(bundles, t.between(2, 4))
		r := serve(t.T, shelf{l})
		for range 12 {
			in := oneOf(t, l.channels)
			a := ask{listing: l, resolver: r, start: place{oneOf(t, in.all()).bundle, in.name}, olmV0: t.percent(25)}
			if t.percent(10) {
				a.start.bundle = oneOf(t, l.bundles())
			}
			if t.percent(35) {
				a.to = oneOf(t, l.channels).name
			}
			if t.percent(35) {
				a.pin = t.span(1, len(bundles))
			}
			test(t, a)
		}
	}, wanted...)
}

func (a ask) request() *tenonv1.ResolveRequest {
	install := &tenonv1.Install{Package: a.pkg, Channel: a.to, Via: a.via, Edges: a.edges}
	if a.pinned() {
		install.VersionRange = a.pin.String()
	}
	req := &tenonv1.ResolveRequest{
		Installs: []*tenonv1.Install{install},
		Cluster:  &tenonv1.Cluster{KubernetesVersion: kubernetes(0), Installed: []*tenonv1.InstalledPackage{a.start.record()}},
	}
	if a.olmV0 {
		req.Policy = &tenonv1.Policy{Installer: tenonv1.Installer_INSTALLER_OLM_V0}
	}
	return req
}

func (a ask) pinned() bool           { return a.pin.high > 0 }
func (a ask) accepts(b *bundle) bool { return !a.pinned() || a.pin.has(b.version) }

// resolve returns the response, and the places that its steps lead through.
func (a ask) resolve(t *trial, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, []place) {
	resp := must(a.resolver.Resolve(t.Context(), req))
	t.about = func() string {
		return fmt.Sprint(shelf{a.listing}, req, "\n", resp.Packages[0].Explanation.GetText(), resp.Warnings)
	}
	return resp, mapped(resp.Steps, func(s *tenonv1.Step) place {
		return place{find(a.bundles(), func(b *bundle) bool { return b.String() == s.Bundle }), s.Channel}
	})
}

// goal returns where a route is to end. Its bundle is nil if nothing matches.
func (a ask) goal() place {
	channels, in := a.channels, a.channel(a.start.in)
	if a.to != "" {
		channels = []*channel{a.channel(a.to)}
	} else if !a.pinned() && channels[0].head().version <= in.head().version {
		channels = []*channel{in}
	}
	for _, c := range channels {
		if e := find(c.candidates(a.pin), func(e *entry) bool { return a.accepts(e.bundle) }); e != nil {
			return place{e.bundle, c.name}
		}
	}
	return place{}
}

// hops returns every hop from a bundle, by channel and then nearest the head.
func (a ask) hops(from *bundle, goal place) (hops []place) {
	for _, c := range a.channels {
		if c.name != a.start.in && c.name != goal.in && !slices.Contains(a.via, c.name) && !slices.Contains(a.via, "*") {
			continue
		}
		successors := c.successors(from, a.pin)
		if a.olmV0 {
			successors = c.successors(from, span{})
			successors = successors[:min(1, len(successors))]
		}
		hops = append(hops, mapped(successors, func(b *bundle) place { return place{b, c.name} })...)
	}
	return hops
}

const never = 100

// changes returns the fewest changes of channel of all routes that start with a path, or never.
func (a ask) changes(path []place, goal place) int {
	last, before := path[len(path)-1], path[:len(path)-1]
	switch {
	case slices.ContainsFunc(before, func(p place) bool { return p.bundle == last.bundle }):
		return never
	case last == goal || last.bundle == goal.bundle && len(before) == 0:
		return changesOf(path)
	}
	fewest := never
	for _, hop := range a.hops(last.bundle, goal) {
		fewest = min(fewest, a.changes(append(slices.Clip(path), hop), goal))
	}
	return fewest
}

func changesOf(path []place) (changes int) {
	for i := 1; i < len(path); i++ {
		if path[i].in != path[i-1].in {
			changes++
		}
	}
	return changes
}

// route returns the hops that the preference leads to, and whether any route exists.
func (a ask) route() ([]place, bool) {
	goal, path := a.goal(), []place{a.start}
	if goal.bundle == nil || a.changes(path, goal) == never {
		return nil, false
	}
	for {
		last := path[len(path)-1]
		changes := func(hop place) int { return a.changes(append(slices.Clip(path), hop), goal) }
		rank := func(hop place) int { return slices.Index([]string{goal.in, last.in, hop.in}, hop.in) }
		hops := filter(a.hops(last.bundle, goal), func(hop place) bool { return hop.stages.has(0) && changes(hop) < never })
		if len(hops) == 0 {
			return path[1:], true
		}
		path = append(path, slices.MinFunc(hops, func(x, y place) int {
			return cmp.Or(changes(x)-changes(y), rank(x)-rank(y), strings.Compare(x.in, y.in))
		}))
	}
}

// reachesDefault reports whether any route leads from a bundle to the default channel's head.
func (a ask) reachesDefault(from *bundle) bool {
	open := ask{listing: a.listing, start: place{from, a.channels[0].name}, via: []string{"*"}, olmV0: a.olmV0}
	return open.changes([]place{open.start}, open.goal()) < never
}

func endOf(start place, hops []place) place { return append([]place{start}, hops...)[len(hops)] }

func warning(resp *tenonv1.ResolveResponse, reason string) *tenonv1.Warning {
	return find(resp.Warnings, func(w *tenonv1.Warning) bool { return w.Reason == reason })
}

func TestRoutesAgree(t *testing.T) {
	forAllAsks(t, 400, func(t *trial, a ask) {
		plain, plainHops := a.resolve(t, a.request())
		if a.via = []string{"*"}; t.percent(40) {
			a.via = []string{oneOf(t, a.channels).name}
		}
		req := a.request()
		if t.percent(30) {
			req.Policy = cmp.Or(req.Policy, new(tenonv1.Policy))
			req.Policy.Via, req.Installs[0].Via = append([]string{"absent"}, a.via...), nil
		}
		resp, got := a.resolve(t, req)
		want, exists := a.route()
		status, goal := resp.Packages[0], a.goal()
		if t.note("no route", !exists); !exists {
			t.expect(slices.Equal(got, plainHops) && resp.Outcome == plain.Outcome && status.Reason == plain.Packages[0].Reason,
				"with no route, got %v (%s), but without via %v (%s)", got, status.Reason, plainHops, plain.Packages[0].Reason)
			return
		}
		if !t.expect(slices.Equal(got, want), "got %v, want %v", got, want) {
			return
		}
		end := endOf(a.start, got)
		arrives := end.bundle == goal.bundle
		t.note("held back", !arrives)
		t.note("two changes", changesOf(append([]place{a.start}, got...)) > 1)
		t.note("back in version", end.version < a.start.version)
		t.expect(status.Reason == map[bool]string{false: tenonv1.ReasonHeldBack}[arrives], "ends at %v of %v with reason %q", end, goal, status.Reason)
		t.expect((resp.Outcome == tenonv1.Outcome_OUTCOME_COMPLETE) == a.accepts(end.bundle), "ends at %v with outcome %s", end, resp.Outcome)
		t.expect(arrives && status.Channel == goal.in || !arrives && status.Channel == end.in, "ends at %v of %v, but is recorded in %s", end, goal, status.Channel)

		// A caller that asks again halfway names the goal's channel. What it has left is forgotten.
		if len(got) > 1 && arrives && slices.IsSortedFunc(append([]place{a.start}, got...), func(x, y place) int { return x.version - y.version }) && !a.hasBackEdge() {
			at := t.IntN(len(got) - 1)
			a.via, a.start, a.to = append(a.via, a.start.in), got[at], goal.in
			_, rest := a.resolve(t, a.request())
			t.note("asked again", true)
			t.expect(slices.Equal(rest, got[at+1:]), "asked again, got %v, want %v", rest, got[at+1:])
		}
	}, "no route", "held back", "two changes", "back in version", "asked again")
}

// hasBackEdge reports whether any edge leads to a lower version.
func (l *listing) hasBackEdge() bool {
	return slices.ContainsFunc(l.bundles(), func(from *bundle) bool {
		return slices.ContainsFunc(l.channels, func(c *channel) bool {
			return slices.ContainsFunc(c.all(), func(e *entry) bool { return e.version < from.version && c.leads(from, e) })
		})
	})
}

func TestWarningsAgree(t *testing.T) {
	forAllAsks(t, 400, func(t *trial, a ask) {
		resp, hops := a.resolve(t, a.request())
		if resp.Packages[0].State == tenonv1.State_STATE_BLOCKED {
			return
		}
		end, head := endOf(a.start, hops), a.channels[0].head()
		newer := warning(resp, tenonv1.ReasonNewerChannel)
		behind := end.bundle == a.channel(cmp.Or(a.to, a.start.in)).head() && head.version > end.version
		if t.expect((newer != nil) == behind, "ends at %v: NewerChannel is %v", end, newer) && behind {
			t.note("newer", true)
			t.expect(strings.Contains(newer.Message, "A route leads") == a.reachesDefault(end.bundle), "wrong about the route: %s", newer.Message)
			advised := ask{listing: a.listing, resolver: a.resolver, start: end, to: a.to, pin: a.pin, via: []string{"*"}, olmV0: a.olmV0}
			if strings.Contains(newer.Message, "channel "+a.channels[0].name+" with via") {
				advised.to = a.channels[0].name
			}
			if strings.Contains(newer.Message, "any version") {
				advised.pin = span{}
			}
			advised.start.in = cmp.Or(a.to, a.start.in)
			t.expect(!strings.Contains(newer.Message, "ask") || advised.goal().bundle == head, "the advice leads to %v: %s", advised.goal(), newer.Message)
		}
		dead := warning(resp, tenonv1.ReasonDeadEnd)
		lost := a.reachesDefault(a.start.bundle) && !a.reachesDefault(end.bundle) && head.version > end.version
		if t.expect((dead != nil) == lost, "ends at %v: DeadEnd is %v", end, dead) && lost {
			t.note("dead end", true)
			exits := filter(append([]place{a.start}, hops...), func(p place) bool { return a.reachesDefault(p.bundle) })
			last := exits[len(exits)-1]
			said := fmt.Sprint("does is ", last.version, ".0.0")
			if last.bundle == head {
				said = "No upgrade undoes"
			}
			t.expect(strings.Contains(dead.Message, said), "the last exit is %v: %s", last, dead.Message)
		}
	}, "newer", "dead end")
}

func TestFixesTakeRoutes(t *testing.T) {
	curable := []string{tenonv1.ReasonStranded, tenonv1.ReasonNoUpgradePath, tenonv1.ReasonVersionNotFound}
	forAllAsks(t, 400, func(t *trial, a ask) {
		resp, hops := a.resolve(t, a.request())
		status := resp.Packages[0]
		if !slices.Contains(curable, status.Reason) {
			return
		}
		routed := a
		routed.via = []string{"*"}
		route, exists := routed.route()
		goal, fixes := routed.goal(), status.Explanation.GetFixes()
		cures := exists && endOf(a.start, route).bundle == goal.bundle && goal.bundle != endOf(a.start, hops).bundle
		if t.note("cured", cures); cures {
			t.expect(len(fixes) > 0 && len(fixes[0].Installs[0].Via) > 0, "%s, and the first fix is not the route %v", status.Reason, route)
		}
		older := a.pinned() && a.pin.high < a.start.version && goal.bundle != nil && goal.stages.has(0) && !a.olmV0 && !cures
		if t.note("older", older); older {
			t.expect(len(fixes) > 0 && fixes[len(fixes)-1].Installs[0].Edges == tenonv1.Edges_EDGES_IGNORE, "the last fix does not ignore edges")
		}
		for _, fix := range fixes {
			req := a.request()
			req.Installs = fix.Installs
			fixed, hops := a.resolve(t, req)
			end := endOf(a.start, hops)
			t.expect(fixed.Packages[0].State != tenonv1.State_STATE_BLOCKED, "still blocked after %q", fix.Description)
			t.expect(!cures || end.bundle == goal.bundle || warning(fixed, tenonv1.ReasonDeadEnd) == nil, "%q leads into a dead end", fix.Description)
		}
	}, "cured", "older")
}

func TestIgnoringEdgesIsInstallingAfresh(t *testing.T) {
	forAllAsks(t, 300, func(t *trial, a ask) {
		a.to, a.edges = cmp.Or(a.to, a.start.in), tenonv1.Edges_EDGES_IGNORE
		fresh := proto.CloneOf(a.request())
		fresh.Cluster.Installed, fresh.Policy = nil, nil
		_, want := a.resolve(t, fresh)
		resp, got := a.resolve(t, a.request())
		status := resp.Packages[0]
		switch {
		case len(want) == 0 || want[0].bundle == a.start.bundle:
			t.expect(len(got) == 0, "moves to %v", got)
		case a.olmV0:
			t.note("refused", true)
			t.expect(len(got) == 0 && status.Reason == tenonv1.ReasonInstallerUnsupported, "under OLM v0, got %v (%s)", got, status.Reason)
		case t.expect(slices.Equal(got, want[:1]), "got %v, want %v", got, want[:1]):
			lower := want[0].version < a.start.version
			t.note("lower", lower)
			t.expect((resp.Steps[0].Action == tenonv1.Action_ACTION_DOWNGRADE) == lower && (status.State == tenonv1.State_STATE_DOWNGRADED) == lower,
				"%s and %s, to %v", resp.Steps[0].Action, status.State, got)
			hasEdge := slices.Contains(a.channel(a.to).successors(a.start.bundle, a.pin), want[0].bundle)
			t.note("along an edge", hasEdge)
			t.expect((warning(resp, tenonv1.ReasonEdgesIgnored) == nil) == hasEdge, "an edge to %v: %t", got, hasEdge)
		}
	}, "refused", "lower", "along an edge")
}
