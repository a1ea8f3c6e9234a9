package oracle

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	installMode = tenonv1.DependencyMode_DEPENDENCY_MODE_INSTALL
	checkMode   = tenonv1.DependencyMode_DEPENDENCY_MODE_CHECK
	reportMode  = tenonv1.DependencyMode_DEPENDENCY_MODE_REPORT

	requested  = tenonv1.Origin_ORIGIN_REQUESTED
	dependency = tenonv1.Origin_ORIGIN_DEPENDENCY
)

// A query is a request in the model's terms.
type query struct {
	search         []string // empty for all catalogs
	installs       []*install
	removes        []string
	cluster        cluster
	mode           tenonv1.DependencyMode
	overrides      []*tenonv1.IntentOverride
	prefer, forbid []string
	maxHops        int
	shared         []*tenonv1.ConfigLayer
	installer      tenonv1.Installer
	upgrades       tenonv1.Upgrades

	seenByOLM bool // it stands for what OLM v0 resolves by itself
}

type install struct {
	pkg, catalog, channel string
	pin                   span // zero for none
	byName                bool // the pin is spelt as a bundle
	config                []*tenonv1.ConfigLayer
	needs                 []*need
}

func (in *install) pinned() bool { return in.pin != span{} }

type cluster struct {
	kube, openShift int // minor versions; 0 if not given
	tier            string
	listsAPIs       bool
	apis, unbacked  []string
	installed       []*record
	servesCRDs      bool
	modes, stored   []string
	neighbors       []*record
	requested       []*install
}

// A record is what a cluster reports of an installed package.
type record struct {
	*bundle
	from, channel string
	origin        tenonv1.Origin
	health        tenonv1.Health
	stored        bool // it carries its bundle's facts
	configHash    string
	installer     tenonv1.Installer
}

func (q *query) install(pkg string) *install {
	return find(q.installs, func(in *install) bool { return in.pkg == pkg })
}

func (c *trial) searched() []string {
	if len(c.search) > 0 {
		return c.search
	}
	return c.catalogs
}

// intent applies the caller's overrides to a demand for a package or an API.
func (q *query) intent(t test, declared tenonv1.Intent) tenonv1.Intent {
	for _, o := range q.overrides {
		if t.op == isPackage && o.Package == t.name || t.op == hasAPI && (o.Api == apiGroup || o.Api == apiName(t.name)) {
			declared = o.Intent
		}
	}
	return declared
}

func (q *query) resourceIntent(b *bundle, m manifest) tenonv1.Intent {
	if q.under(olmV0, b.pkg) {
		return required
	}
	if m.optional {
		return q.intent(test{op: hasAPI, name: m.api}, optional)
	}
	return q.intent(test{op: hasAPI, name: m.api}, required)
}

// declared returns the needs of b, and then those that its install adds.
func (q *query) declared(b *bundle) []*need {
	switch in := q.install(b.pkg); {
	case q.seenByOLM:
		return filter(b.needs, b.hasAsProperty)
	case in != nil && len(in.needs) > 0:
		return slices.Concat(b.needs, in.needs)
	}
	return b.needs
}

// needIntent applies the overrides, which OLM v0 does not know of.
func (q *query) needIntent(b *bundle, n *need) tenonv1.Intent {
	if q.under(olmV0, b.pkg) && b.hasAsProperty(n) {
		return required
	}
	return q.intent(n.test, n.intent)
}

// needsOf returns the dependencies of b that apply and have one of the intents.
func (q *query) needsOf(b *bundle, intents ...tenonv1.Intent) []*need {
	return filter(q.declared(b), func(n *need) bool {
		return n.op != noneOf && q.cluster.applies(n) && slices.Contains(intents, q.needIntent(b, n))
	})
}

// excludes returns the bundles that b cannot be installed with.
func (q *query) excludes(b *bundle) set {
	s := b.rivals
	for _, n := range q.declared(b) {
		if n.op == noneOf && q.cluster.applies(n) {
			s |= n.matches
		}
	}
	return s
}

// flaw returns why b cannot be installed whatever else is, or "".
func (q *query) flaw(b *bundle, upgrade bool) string {
	switch {
	case q.seenByOLM && !b.deprecated:
		return ""
	case b.invalid:
		return tenonv1.ReasonInvalidBundle
	case slices.ContainsFunc(q.needsOf(b, required), func(n *need) bool { return n.op == unknownType }):
		return tenonv1.ReasonUnknownConstraint
	case !q.cluster.fits(b), !q.cluster.admits(b):
		return tenonv1.ReasonClusterIncompatible
	case b.deprecated, !upgrade && slices.Contains(q.forbid, b.pkg):
		return tenonv1.ReasonForbidden
	}
	return ""
}

func (c cluster) applies(n *need) bool {
	return (!n.edgeOnly || c.tier == "" || c.tier == "edge") && (n.whenServed == "" || !c.listsAPIs || slices.Contains(c.apis, n.whenServed))
}

// on returns the trial with its rules read on another cluster.
func (c *trial) on(cl cluster) *trial {
	moved := *c
	moved.cluster = cl
	return &moved
}

func (c cluster) fits(b *bundle) bool {
	return (c.kube == 0 || c.kube >= b.minKube) && (b.maxOpenShift == 0 || c.openShift <= b.maxOpenShift) &&
		(len(b.modes) == 0 || len(union(b.modes, c.modes)) == len(b.modes))
}

func (c cluster) record(pkg string) *record {
	return find(c.installed, func(r *record) bool { return r.pkg == pkg })
}

func (c cluster) state() (s set) {
	for _, r := range c.installed {
		s |= r.bit
	}
	return s
}

func (c cluster) provides(api string) bool {
	return slices.ContainsFunc(c.installed, func(r *record) bool { return slices.Contains(r.provides, api) })
}

// serves reports whether the platform itself meets a dependency.
func (c cluster) serves(t test) bool {
	if t.op == anyOf {
		return slices.ContainsFunc(t.parts, c.serves)
	}
	backed := slices.Contains(c.apis, t.name) && !slices.Contains(c.unbacked, t.name) || c.neighborProvides(t.name)
	return t.op == hasAPI && backed && !c.provides(t.name)
}

// meets reports whether a dependency holds on the cluster.
func (c cluster) meets(n *need) bool { return c.state().meets(n.matches) || c.serves(n.test) }

// accepts reports whether a manifest of an API can be applied.
func (c cluster) accepts(api string) bool {
	return c.hasAPI(api) || c.provides(api)
}

// hasAPI reports whether an API is served, as far as is known.
func (c cluster) hasAPI(api string) bool {
	return !c.listsAPIs || slices.Contains(c.apis, api) || c.neighborProvides(api)
}

// with returns the cluster that a controller reports once pkg is r, or is
// removed if r is nil.
func (c cluster) with(pkg string, r *record) cluster {
	old := c.record(pkg)
	c.installed = filter(c.installed, func(r *record) bool { return r != old })
	if r != nil {
		c.installed = append(c.installed, r)
	}
	if r != nil && len(c.stored) > 0 && (old == nil || old.bundle != r.bundle) {
		c.stored = union(c.stored, r.storage())
	}
	if !c.listsAPIs {
		return c
	}
	if r != nil {
		c.apis = union(c.apis, r.provides)
	}
	if old != nil {
		c.unbacked = union(c.unbacked, old.provides)
	}
	c.unbacked = filter(c.unbacked, func(api string) bool { return !c.provides(api) })
	return c
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
