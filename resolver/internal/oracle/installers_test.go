package oracle

import (
	"cmp"
	"slices"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	olmV0       = tenonv1.Installer_INSTALLER_OLM_V0
	olmV1       = tenonv1.Installer_INSTALLER_OLM_V1
	noInstaller = tenonv1.Installer_INSTALLER_NONE
)

// everything is all that a cluster, its installers and a caller can demand.
var everything = features{scope: true, installers: true, demands: true}

func TestInstallersAgreeWithBruteForce(t *testing.T) {
	forAll(t, 2000, features{installers: true}, allOfThese(agreesWithModel, isValid),
		"passed over", "no channel", tenonv1.ReasonInstallerUnsupported, tenonv1.ReasonSharedInstallPlan)
}

func TestEverythingTogetherAgreesWithBruteForce(t *testing.T) {
	forAll(t, 1000, everything, allOfThese(agreesWithModel, isValid), "complete", "three hops")
}

func TestExplanationsHoldWithEverything(t *testing.T) {
	forAll(t, 1000, everything, explains, "fact about a neighbour", tenonv1.ReasonInstallerUnsupported)
}

func TestControllerConvergesWithEverything(t *testing.T) {
	forAll(t, 400, everything, converges, "stopped within a hop", "stopped between hops")
}

func TestCheckCatalogAgreesWithResolveOnEverything(t *testing.T) {
	forAll(t, 100, everything, checkAgrees, "installable", tenonv1.ReasonClusterIncompatible)
}

func addInstallers(d dice, q *query) {
	q.installer = oneOf(d, 0, noInstaller, olmV0, olmV0, olmV0, olmV0, olmV1, olmV1)
	mixed := oneOf(d, 0, 50)
	for _, r := range q.cluster.installed {
		if d.percent(mixed) {
			r.installer = oneOf(d, noInstaller, olmV0, olmV0, olmV1, olmV1)
		}
	}
}

// under reports whether a package keeps to an installer's rules.
func (q *query) under(installer tenonv1.Installer, pkg string) bool {
	if r := q.cluster.record(pkg); r != nil && q.installer != noInstaller && !q.seenByOLM {
		return cmp.Or(r.installer, q.installer) == installer
	}
	return q.installer == installer
}

// hasAsProperty reports whether OLM can read n from b, though it may be an install that repeats it.
func (b *bundle) hasAsProperty(n *need) bool {
	return b.needsAreProperties() && slices.ContainsFunc(b.needs, func(own *need) bool {
		return own == n || own.op == n.op && own.wrapped == n.wrapped && own.value() == n.value()
	})
}

// refuses reports whether b is under OLM v1, and has a dependency that it refuses.
func (q *query) refuses(b *bundle) bool {
	return q.under(olmV1, b.pkg) && slices.ContainsFunc(b.needs, func(n *need) bool { return n.op != hasLabel && b.hasAsProperty(n) })
}

// refusesKinds reports whether b is under OLM v0, and ships a kind that it does not apply.
func (q *query) refusesKinds(b *bundle) bool {
	return q.under(olmV0, b.pkg) && slices.ContainsFunc(b.ships, func(m manifest) bool { return m.api == "Z" })
}

// declares reports whether e has an edge from a version, whichever way that leads.
func (e *entry) declares(from int) bool {
	return e.version != from && (e.names(from) || e.skipRange.has(from))
}

// compareAsOLMv1 is negative if OLM v1 prefers a.
func compareAsOLMv1(a, b *bundle) int {
	switch {
	case a.discouraged == b.discouraged:
		return b.version - a.version
	case a.discouraged:
		return 1
	}
	return -1
}

// offersOfOLMv1 is offersFor under OLM v1.
func (w *world) offersOfOLMv1(channels []*channel, in *install, r *record) (offers []offer, reason string) {
	accepts := func(b *bundle) bool { return !in.pinned() || in.pin.has(b.version) }
	name, current := in.channel, (*bundle)(nil)
	if r != nil {
		name, current = cmp.Or(name, r.channel), w.asListedIn(channels[0].entries[0].catalog, r.bundle)
	}
	reason = tenonv1.ReasonVersionNotFound
	for _, ch := range channels {
		for _, e := range filter(ch.entries, func(e *entry) bool { return accepts(e.bundle) }) {
			reason = tenonv1.ReasonNoUpgradePath
			if r == nil || e.declares(r.version) && (!accepts(current) || compareAsOLMv1(e.bundle, current) < 0) {
				offers = append(offers, offer{e.bundle, name})
			}
		}
	}
	if len(offers) > 0 || r != nil && accepts(current) {
		reason = ""
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return compareAsOLMv1(a.bundle, b.bundle) })
	return offers, reason
}

// asListedIn returns a package's bundle as a catalog knows it: only there is it discouraged.
func (w *world) asListedIn(catalog string, b *bundle) *bundle {
	listed := w.bundleOf(&tenonv1.Step{Catalog: catalog, Package: b.pkg, Bundle: b.name()})
	return cmp.Or(listed, &bundle{pkg: b.pkg, version: b.version})
}

// movesOfOLMv0 returns the hop that OLM v0 takes by itself, with one package
// subscribed to a channel. It upgrades all that it manages, and knows neither
// the cluster nor ranges.
func (h *hop) movesOfOLMv0(pkg, channel string) *hop {
	view := *h.trial
	view.seen = tally{}
	view.query = query{search: h.search, removes: h.removes, cluster: cluster{installed: h.before.installed}, mode: installMode, installer: olmV0, seenByOLM: true}
	subscribe := func(in install) {
		if r := h.before.record(in.pkg); r != nil {
			in.pin = span{}
		}
		if in.pkg == pkg {
			in.channel = channel
		}
		if h.under(olmV0, in.pkg) && view.install(in.pkg) == nil && !slices.Contains(h.removes, in.pkg) {
			view.installs = append(view.installs, &in)
		}
	}
	for _, in := range h.installs {
		subscribe(*in)
	}
	for _, name := range h.packages {
		if h.before.record(name) != nil {
			subscribe(install{pkg: name})
		}
	}
	return view.planHop(view.cluster)
}

// moveOf returns what a hop upgrades a package to, or nil.
func (h *hop) moveOf(pkg string) *pick {
	return find(h.picks, func(p *pick) bool { return p.pkg == pkg && !h.today.meets(p.bit) })
}

// passesOver reports whether o is a successor that OLM v0 would not offer, since it
// is off the chain or OLM has a better one.
func (h *hop) passesOver(o offer) bool {
	r := h.before.record(o.pkg)
	if r == nil || h.seenByOLM || !h.under(olmV0, o.pkg) {
		return false
	}
	ch := find(h.listing(o.catalog, o.pkg).channels, func(ch *channel) bool { return ch.name == o.channel })
	at := slices.Index(ch.successors(r.version, span{}), ch.entry(o.version))
	if at <= 0 {
		return at < 0
	}
	own := h.movesOfOLMv0(o.pkg, o.channel).moveOf(o.pkg)
	passed := own != nil && ch.depth(own.version) < ch.depth(o.version)
	h.seen.note("passed over", passed)
	return passed
}

// checkSharedPlan checks that a plan with steps warns of just the kept packages that OLM v0 would move.
func (f *forecast) checkSharedPlan(resp *tenonv1.ResolveResponse) *fault {
	for _, r := range f.cluster.installed {
		due := len(resp.Steps) > 0 && f.end.record(r.pkg) == r && f.under(olmV0, r.pkg) && f.hops[0].movesOfOLMv0("", "").moveOf(r.pkg) != nil
		given := slices.ContainsFunc(resp.Warnings, func(w *tenonv1.Warning) bool {
			return w.Package == r.pkg && w.Reason == tenonv1.ReasonSharedInstallPlan
		})
		if f.seen.note(tenonv1.ReasonSharedInstallPlan, given); given != due {
			return faultf("warning "+tenonv1.ReasonSharedInstallPlan, "given for %s: %t", r.pkg, given)
		}
	}
	return nil
}
