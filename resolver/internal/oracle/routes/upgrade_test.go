package routes

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

var showMisses = flag.Bool("misses", false, "print the cluster upgrades that fall short of brute force")

// A journey is what a response does.
type journey struct {
	*tenonv1.PlanClusterUpgradeResponse
	reach    int
	clusters []cluster            // after each hop
	paths    []map[string][]place // by leg and package: where it starts, and then each hop
}

// travel plans a trip, and checks every hop and stop. It returns nil after a fault.
func (t *trial) travel(r *resolver.Resolver, w *trip) *journey {
	resp, err := r.PlanClusterUpgrade(t.Context(), w.request())
	t.about = func() string { return w.describe(resp) }
	if !t.expect(err == nil, "%v", err) {
		return nil
	}
	j, now, at := &journey{PlanClusterUpgradeResponse: resp}, w.today(), map[string]place{}
	for _, p := range w.start {
		at[p.pkg] = p
	}
	for leg, planned := range resp.Legs {
		paths, before := map[string][]place{}, now
		for pkg, p := range at {
			paths[pkg] = []place{p}
		}
		j.paths = append(j.paths, paths)
		steps := planned.Plan.Steps
		if len(planned.Blockers) > 0 {
			t.expect(len(steps) == 0 && leg == len(resp.Legs)-1, "leg %d has blockers, and goes on", leg)
			for _, b := range planned.Blockers {
				t.expect(now[indexOf(b.Package)] != nil && b.Bundle == now[indexOf(b.Package)].String() && !at[b.Package].stages.has(leg+1), "%s is no blocker", b.Bundle)
			}
			break
		}
		for i, s := range steps {
			from := before[indexOf(s.Package)]
			to, ok := t.take(w, leg, from, s)
			if !ok {
				return nil
			}
			now[indexOf(s.Package)], at[s.Package], paths[s.Package] = to.bundle, to, append(paths[s.Package], to)
			if i+1 == len(steps) || steps[i+1].Hop != s.Hop {
				t.expect(now.valid(), "after hop %d of leg %d, %v is not valid", s.Hop, leg, now)
				t.expect(addsOnlyNeeded(before, now), "hop %d of leg %d adds what nothing needs", s.Hop, leg)
				before, j.clusters = now, append(j.clusters, now)
			}
		}
		t.expect(now.fits(leg+1), "after leg %d, %v does not fit", leg, now)
		for pkg, path := range paths {
			t.expect(w.inRange(path[0].bundle, at[pkg].bundle), "leg %d ends with %v, out of its range", leg, at[pkg])
			lacks := slices.ContainsFunc(planned.Plan.Warnings, func(w *tenonv1.Warning) bool { return w.Package == pkg && w.Reason == tenonv1.ReasonPackageNotFound })
			t.expect(lacks || w.shelves[leg+1].listing(pkg) != nil, "leg %d does not warn that the catalog lacks %s", leg, pkg)
		}
		j.reach++
	}
	outcome := tenonv1.Outcome_OUTCOME_PARTIAL
	switch j.reach {
	case 0:
		outcome = tenonv1.Outcome_OUTCOME_BLOCKED
	case w.legs():
		outcome = tenonv1.Outcome_OUTCOME_COMPLETE
	}
	t.note(outcome.String(), true)
	t.expect(resp.Outcome == outcome && len(resp.Legs) == min(j.reach+1, w.legs()), "%s with %d legs", resp.Outcome, len(resp.Legs))
	return j
}

// take returns where a step leads from a bundle, or from nil, and whether it may.
func (t *trial) take(w *trip, leg int, from *bundle, s *tenonv1.Step) (place, bool) {
	offers := w.additions(leg, s.Package)
	if t.note("added", from == nil); from != nil {
		offers = w.hops(leg, from)
	}
	at := slices.IndexFunc(offers, func(p place) bool { return p.bundle.String() == s.Bundle && p.in == s.Channel })
	if !t.expect(at >= 0 && s.Catalog == catalogName(leg), "leg %d cannot take %s from %s/%s", leg, s.Bundle, s.Catalog, s.Channel) {
		return place{}, false
	}
	return offers[at], true
}

// couldStay reports whether a package moves, although all would be as valid if it did not.
func (j *journey) couldStay(p place) bool {
	moves := false
	for _, c := range j.clusters {
		moves = moves || c[indexOf(p.pkg)] != p.bundle
		if c[indexOf(p.pkg)] = p.bundle; !c.valid() {
			return false
		}
	}
	return moves && p.stages.has(j.reach)
}

func TestIndependentPackagesMoveTheLeast(t *testing.T) {
	forAll(t, 300, func(t *trial) {
		w := t.trip(2, false)
		r := serve(t.T, w.shelves...)
		for range 8 {
			w.installer = oneOf(t, []tenonv1.Installer{0, 0, tenonv1.Installer_INSTALLER_OLM_V0, tenonv1.Installer_INSTALLER_OLM_V1})
			if !t.settle(w, 2) {
				continue
			}
			j := t.travel(r, w)
			if j == nil || !t.expect(j.reach == w.reach(), "reaches stage %d of %d", j.reach, w.reach()) {
				continue
			}
			for leg, paths := range j.paths {
				for pkg, path := range paths {
					best := w.best(leg, path[:1])
					if leg == j.reach {
						named := slices.ContainsFunc(j.Legs[leg].Blockers, func(b *tenonv1.Blocker) bool { return b.Package == pkg })
						t.expect(named == (-best[0] == leg), "%s is a blocker: %t", pkg, named)
						continue
					}
					t.note("early", len(path) > 1 && path[0].stages.has(leg+1))
					t.note("changes channel", changesOf(path) > 0)
					t.expect(w.score(leg, path) == best, "leg %d takes %v, which scores %v and not %v", leg, path, w.score(leg, path), best)
				}
			}
		}
	}, "early", "changes channel", "OUTCOME_COMPLETE", "OUTCOME_PARTIAL", "OUTCOME_BLOCKED")
}

// With dependencies every plan must be valid, but one may stop short of where
// brute force gets. That has to be rare among the trips that dependencies bear on.
func TestDependentPackagesStayValid(t *testing.T) {
	seen := forAll(t, 300, func(t *trial) {
		packages := t.between(3, 4)
		w := t.trip(packages, true)
		r := serve(t.T, w.shelves...)
		for range 16 {
			if !t.settle(w, packages) {
				continue
			}
			j := t.travel(r, w)
			if j == nil {
				continue
			}
			moves := slices.ContainsFunc(j.Legs, func(l *tenonv1.Leg) bool { return len(l.Plan.Steps) > 0 })
			reach := j.reach
			if reach < w.legs() {
				reach = w.reach()
			}
			idle := j.reach == w.legs() && slices.ContainsFunc(w.start, j.couldStay)
			t.note("must move", moves || reach > j.reach)
			t.note("stops short", reach > j.reach)
			if t.note("moves too much", idle); *showMisses && (idle || reach > j.reach) {
				t.Logf("world %d reaches stage %d of %d\n%s", t.number, j.reach, reach, t.about())
			}
		}
	}, "added", "OUTCOME_COMPLETE", "OUTCOME_PARTIAL", "OUTCOME_BLOCKED")
	if missed := seen["stops short"] + seen["moves too much"]; missed*100 > seen["must move"] {
		t.Errorf("%d of %d trips are worse than brute force's; want under 1%%", missed, seen["must move"])
	}
}

func TestRoutesWithDependenciesStayValid(t *testing.T) {
	forAll(t, 150, func(t *trial) {
		w := t.trip(4, true)
		r := serve(t.T, w.shelves[0])
		for range 16 {
			if !t.settle(w, 4) {
				continue
			}
			req := w.request().Request
			req.Policy, w.channels = &tenonv1.Policy{Via: []string{"*"}, Upgrades: tenonv1.Upgrades_UPGRADES_ALL}, nil
			t.about = func() string { return fmt.Sprint(w.shelves[0], req) }
			steps, now := must(r.Resolve(t.Context(), req)).Steps, w.today()
			visited := slices.Clone(now[:])
			for i, s := range steps {
				to, ok := t.take(w, 0, now[indexOf(s.Package)], s)
				if !ok || !t.expect(!slices.Contains(visited, to.bundle), "comes back to %v", to) {
					break
				}
				t.note("changes channel", slices.ContainsFunc(w.start, func(p place) bool { return p.pkg == to.pkg && p.in != to.in }))
				now[indexOf(s.Package)], visited = to.bundle, append(visited, to.bundle)
				t.expect(i+1 < len(steps) && steps[i+1].Hop == s.Hop || now.valid(), "after hop %d, %v is not valid", s.Hop, now)
			}
		}
	}, "added", "changes channel")
}
