package routes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var packageNames = [...]string{"a", "b", "c", "d"}

// A cluster has a bundle, or nil, for each of packageNames.
type cluster [len(packageNames)]*bundle

func indexOf(pkg string) int { return slices.Index(packageNames[:], pkg) }

func (c cluster) meets(n need) bool { return slices.ContainsFunc(c[:], n.metBy) }

// valid reports whether every need is met, and no API has two providers.
func (c cluster) valid() bool {
	for i, b := range c {
		if b != nil && (slices.ContainsFunc(b.needs, func(n need) bool { return !c.meets(n) }) || slices.ContainsFunc(c[:i], need{api: b.api}.metBy)) {
			return false
		}
	}
	return true
}

func (c cluster) fits(stage int) bool {
	return !slices.ContainsFunc(c[:], func(b *bundle) bool { return b != nil && !b.stages.has(stage) })
}

// A trip is a request for a cluster upgrade. Leg k runs on stage k.
type trip struct {
	shelves   []shelf // by stage
	start     []place
	channels  map[string]string // by package: the one that its install names
	ranges    map[string]span
	installer tenonv1.Installer
}

func (w *trip) legs() int { return len(w.shelves) - 1 }

func (w *trip) today() (c cluster) {
	for _, p := range w.start {
		c[indexOf(p.pkg)] = p.bundle
	}
	return c
}

// trip returns a world in which newer bundles tend to fit later stages, and later
// catalogs to lack older bundles.
func (t *trial) trip(packages int, dependencies bool) *trip {
	w := &trip{shelves: make([]shelf, t.between(2, 4)), channels: map[string]string{}, ranges: map[string]span{}}
	const versions = 6
	for _, pkg := range packageNames[:packages] {
		bundles, last := bundlesOf(pkg, versions), t.IntN(3)
		for _, b := range bundles {
			if t.percent(45) {
				last++
			}
			if b.stages.high = last; t.percent(20) {
				b.stages.low = max(0, last-t.between(1, 2))
			}
			if t.percent(5) {
				b.stages.high = t.between(b.stages.low, last)
			}
			if dependencies {
				t.addNeeds(b, packages)
			}
		}
		l := t.listing(bundles, t.between(1, 3))
		if dependencies || t.percent(50) {
			l.channels[0] = t.channel(l.channels[0].name, slices.Clone(bundles), versions)
		}
		for stage := range w.shelves {
			if stage > 0 && t.percent(35) {
				l = t.listing(bundles[t.between(1, 3):], t.between(1, 3))
			}
			if stage == 0 || t.percent(97) {
				w.shelves[stage] = append(w.shelves[stage], l)
			}
		}
	}
	for stage := range w.shelves {
		w.shelves[stage] = append(w.shelves[stage], t.listing(bundlesOf("other", 1), 1))
	}
	return w
}

func (t *trial) addNeeds(b *bundle, packages int) {
	if t.percent(20) {
		b.api = oneOf(t, []string{"P", "Q", "R"})
	}
	for _, other := range packageNames[:packages] {
		if other != b.pkg && t.percent(15) {
			b.needs = append(b.needs, need{pkg: other, versions: span{max(1, b.version-t.IntN(4)), b.version + t.IntN(4)}})
		}
	}
	if t.percent(5) {
		b.needs = append(b.needs, need{api: oneOf(t, []string{"P", "Q", "R"})})
	}
}

// settle gives a trip a cluster to start from, and reports whether that is valid.
func (t *trial) settle(w *trip, packages int) bool {
	w.start, w.channels, w.ranges = nil, map[string]string{}, map[string]span{}
	for i, l := range w.shelves[0][:packages] {
		in := oneOf(t, l.channels)
		b := slices.MinFunc([]*entry{oneOf(t, in.all()), oneOf(t, in.all())}, func(x, y *entry) int { return x.version - y.version }).bundle
		if i > 0 && t.percent(25) {
			continue
		}
		if w.start = append(w.start, place{b, in.name}); t.percent(8) {
			w.channels[l.pkg] = oneOf(t, l.channels).name
		}
		if t.percent(8) {
			w.ranges[l.pkg] = t.span(1, 7)
		}
	}
	return w.today().valid() && w.today().fits(0)
}

func (w *trip) request() *tenonv1.PlanClusterUpgradeRequest {
	req := &tenonv1.PlanClusterUpgradeRequest{Request: &tenonv1.ResolveRequest{
		Cluster: &tenonv1.Cluster{OpenshiftVersion: openShift(0), KubernetesVersion: kubernetes(0), Installed: mapped(w.start, place.record)},
	}}
	for _, p := range w.start {
		install := &tenonv1.Install{Package: p.pkg, Channel: w.channels[p.pkg]}
		if confined, ok := w.ranges[p.pkg]; ok {
			install.VersionRange = confined.String()
		}
		if install.Channel+install.VersionRange != "" {
			req.Request.Installs = append(req.Request.Installs, install)
		}
	}
	for stage := 1; stage <= w.legs(); stage++ {
		req.Stops = append(req.Stops, &tenonv1.Stop{OpenshiftVersion: openShift(stage), Catalogs: map[string]string{catalogName(0): catalogName(stage)}})
	}
	req.Request.Policy = &tenonv1.Policy{Installer: w.installer}
	return req
}

func (w *trip) describe(resp *tenonv1.PlanClusterUpgradeResponse) string {
	var out strings.Builder
	for stage, s := range w.shelves[:w.legs()] {
		changed := filter(s, func(l *listing) bool {
			return l.pkg != "other" && (stage == 0 || w.shelves[stage-1].listing(l.pkg) != l)
		})
		fmt.Fprintf(&out, "stage %d has %d packages, and anew:\n%s", stage, len(s)-1, shelf(changed))
	}
	fmt.Fprintln(&out, "from", w.start, w.channels, w.ranges, w.installer)
	for i, leg := range resp.GetLegs() {
		fmt.Fprintln(&out, "leg", i, mapped(leg.Plan.Steps, func(s *tenonv1.Step) string { return fmt.Sprint(s.Hop, ":", s.Bundle, "/", s.Channel) }),
			mapped(leg.Blockers, func(b *tenonv1.Blocker) string { return b.Explanation.Text }))
	}
	return out.String()
}

// hops returns where one hop of a leg can take a bundle.
func (w *trip) hops(leg int, from *bundle) (hops []place) {
	l := w.shelves[leg].listing(from.pkg)
	if l == nil {
		return nil
	}
	for _, c := range l.channels {
		successors := c.successors(from, w.ranges[from.pkg])
		switch w.installer {
		case tenonv1.Installer_INSTALLER_OLM_V0:
			successors = c.successors(from, span{})
			successors = successors[:min(1, len(successors))]
		case tenonv1.Installer_INSTALLER_OLM_V1:
			successors = mapped(filter(c.all(), func(e *entry) bool {
				return (e.names(from.version) || e.skipRange.has(from.version)) && e.version > from.version && w.inRange(from, e.bundle)
			}), func(e *entry) *bundle { return e.bundle })
		}
		for _, b := range successors {
			if named := w.channels[from.pkg]; b.stages.has(leg) && (named == "" || named == c.name) {
				hops = append(hops, place{b, c.name})
			}
		}
	}
	return hops
}

// additions returns the bundles that a leg can add a package as.
func (w *trip) additions(leg int, pkg string) (found []place) {
	if l := w.shelves[leg].listing(pkg); l != nil {
		for _, c := range l.channels {
			found = append(found, mapped(c.chain, func(e *entry) place { return place{e.bundle, c.name} })...)
		}
	}
	return filter(found, func(p place) bool { return p.stages.has(leg) })
}

// inRange reports whether a leg that starts with one bundle may end with another.
func (w *trip) inRange(start, end *bundle) bool {
	confined, ok := w.ranges[end.pkg]
	return !ok || start == end || confined.has(end.version)
}

// successors returns every valid cluster that one hop of a leg leads to.
func (w *trip) successors(leg int, from cluster) []cluster {
	all := []cluster{from}
	for i, b := range from {
		places := w.additions(leg, packageNames[i])
		if b != nil {
			places = w.hops(leg, b)
		}
		before, seen := all, map[*bundle]bool{}
		for _, p := range places {
			if !seen[p.bundle] {
				seen[p.bundle] = true
				all = append(all, mapped(before, func(c cluster) cluster { c[i] = p.bundle; return c })...)
			}
		}
	}
	return filter(all, func(c cluster) bool { return c.valid() && addsOnlyNeeded(from, c) })
}

// addsOnlyNeeded reports whether every package that a hop adds meets a need that
// leads back to what was installed.
func addsOnlyNeeded(before, after cluster) bool {
	var needed cluster
	for range after {
		for i, b := range after {
			if before[i] != nil || slices.ContainsFunc(needed[:], func(by *bundle) bool {
				return by != nil && slices.ContainsFunc(by.needs, func(n need) bool { return n.metBy(b) })
			}) {
				needed[i] = b
			}
		}
	}
	return needed == after
}

// ends returns every cluster that a leg can end with.
func (w *trip) ends(leg int, from cluster, next map[cluster][]cluster) []cluster {
	found, seen := []cluster{from}, map[cluster]bool{from: true}
	for i := 0; i < len(found); i++ {
		if next[found[i]] == nil {
			next[found[i]] = w.successors(leg, found[i])
		}
		for _, c := range next[found[i]] {
			if !seen[c] {
				seen[c], found = true, append(found, c)
			}
		}
	}
	return filter(found, func(c cluster) bool {
		return c.fits(leg+1) && !slices.ContainsFunc(from[:], func(b *bundle) bool { return b != nil && !w.inRange(b, c[indexOf(b.pkg)]) })
	})
}

// reach returns the last stage that any hops at all can take the cluster to.
func (w *trip) reach() int {
	at := map[cluster]bool{w.today(): true}
	for leg := range w.legs() {
		ends, next := map[cluster]bool{}, map[cluster][]cluster{}
		for from := range maps.Keys(at) {
			for _, c := range w.ends(leg, from, next) {
				ends[c] = true
			}
		}
		if at = ends; len(at) == 0 {
			return leg
		}
	}
	return w.legs()
}

// A score orders what one package can do in a leg. The least is the best.
type score [3]int // minus the last stage that it can then reach; changes; hops

// best returns the least score of all paths through a leg that start with one, for a package alone.
func (w *trip) best(leg int, path []place) score {
	best, last := w.score(leg, path), path[len(path)-1]
	for _, hop := range w.hops(leg, last.bundle) {
		if !slices.ContainsFunc(path, func(p place) bool { return p.bundle == hop.bundle }) {
			if other := w.best(leg, append(slices.Clip(path), hop)); slices.Compare(other[:], best[:]) < 0 {
				best = other
			}
		}
	}
	return best
}

func (w *trip) score(leg int, path []place) score {
	reach, end := leg, path[len(path)-1]
	if end.stages.has(leg+1) && w.inRange(path[0].bundle, end.bundle) {
		if reach++; reach < w.legs() {
			reach = -w.best(reach, []place{end})[0]
		}
	}
	return score{-reach, changesOf(path), len(path) - 1}
}
