package oracle

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// features switches on what not every test can follow.
type features struct {
	config     bool
	apiRules   bool // constraints, and with config also layers, have rules that read cluster.apis
	scope      bool // install modes, stored APIs, where bundles are published, and neighbours
	installers bool
	demands    bool // installs have constraints
	requested  bool // the cluster asks for packages, and all are upgraded
}

// apis returns the APIs of a world.
func (with features) apis() []string {
	if with.scope || with.installers {
		return []string{"Role", "Role2", "Secret", "Z"} // OLM v0 applies all kinds but the last
	}
	return []string{"W", "X", "Y", "Z"}
}

const newest = 6

var (
	packageNames = []string{"ant", "bee", "cod", "doe", "eel", "fox"}
	labelNames   = []string{"red", "blue"}
	anyVersion   = span{1, 99}
)

// A worldMaker has its own odds, so that some worlds are tangled and some plain.
type worldMaker struct {
	dice
	*world
	features
	needy, soft, crowded, flawed, shipping, skipping int

	inStep bool // all packages have the same versions, and need each other's of about their own
}

func randomWorld(d dice, with features) *world {
	w := &world{catalogs: []string{"main"}, packages: packageNames[:d.between(3, len(packageNames))]}
	m := worldMaker{
		dice: d, world: w, features: with,
		needy: oneOf(d, 30, 45, 60), soft: oneOf(d, 0, 20, 60), crowded: oneOf(d, 10, 25, 40),
		flawed: oneOf(d, 0, 2, 6), shipping: oneOf(d, 0, 0, 15, 30), skipping: oneOf(d, 0, 15, 35),
		inStep: d.percent(40),
	}
	for _, pkg := range w.packages {
		m.list("main", pkg, d.between(1, 4))
		w.gone = append(w.gone, &bundle{pkg: pkg, version: oneOf(d, 1, 1, 3, newest+1)})
	}
	if d.percent(30) {
		w.catalogs = append(w.catalogs, "extra")
		for _, pkg := range someOf(d, d.between(1, 3), w.packages) {
			m.list("extra", pkg, d.between(1, 3))
		}
		if moved := w.listings[len(w.listings)-1].pkg; d.percent(50) {
			w.listings = filter(w.listings, func(l *listing) bool { return l.catalog != "main" || l.pkg != moved })
		}
	}
	w.gone = filter(w.gone, func(g *bundle) bool {
		return !slices.ContainsFunc(w.listings, func(l *listing) bool {
			return slices.ContainsFunc(l.bundles(), func(b *bundle) bool { return b.name() == g.name() })
		})
	})
	return w
}

// list adds a package to a catalog. Its versions mostly rise towards the head.
func (m worldMaker) list(catalog, pkg string, count int) {
	versions := someOf(m.dice, count, []int{1, 2, 3, 4, 5, newest})
	if m.inStep {
		versions = []int{1, 2, 3, 4}[:max(count, m.between(2, 4))]
	} else if !m.percent(12) {
		slices.Sort(versions)
	}
	var bundles []*bundle
	for i, v := range versions {
		b := m.bundle(catalog, pkg, v)
		if i > 0 && m.percent(60) {
			b.provides = bundles[i-1].provides
		}
		if m.scope {
			m.confine(b)
		}
		b.discouraged = m.installers && m.percent(15)
		bundles = append(bundles, b)
	}
	names := []string{"stable"}
	if m.percent(30) {
		names = append(names, [][]string{{"beta"}, {"tip"}, {"beta", "tip"}}[m.IntN(3)]...)
	}
	l := &listing{catalog: catalog, pkg: pkg}
	for _, name := range names {
		members := filter(bundles, func(*bundle) bool { return len(names) == 1 || m.percent(65) })
		if len(members) == 0 {
			members = bundles[:1]
		}
		l.channels = append(l.channels, m.channel(name, members))
	}
	m.listings = append(m.listings, l)
}

func (m worldMaker) channel(name string, bundles []*bundle) *channel {
	c := &channel{name: name}
	manyHeads := m.percent(m.skipping / 5)
	for i, b := range bundles {
		e := &entry{bundle: b}
		if m.percent(m.skipping) {
			e.skipRange = span{m.between(1, b.version), oneOf(m.dice, b.version-1, b.version-1, b.version, 99)}
			if e.skipRange.low > e.skipRange.high {
				e.skipRange = span{}
			}
		}
		switch {
		case i == 0:
			e.replaces = oneOf(m.dice, 0, 0, 1)
			if slices.ContainsFunc(bundles, func(b *bundle) bool { return b.version == e.replaces }) {
				e.replaces = 0
			}
		case manyHeads:
			e.replaces = oneOf(m.dice, 0, bundles[m.IntN(i)].version)
		case m.percent(m.skipping): // The entry before it leaves the chain.
			e.replaces, e.skips = oneOf(m.dice, 0, c.entries[i-1].replaces, c.entries[i-1].replaces), []int{bundles[i-1].version}
		case m.percent(m.skipping):
			e.replaces, e.skips = bundles[i-1].version, []int{bundles[m.IntN(i)].version}
		default:
			e.replaces = bundles[i-1].version
		}
		c.entries = append(c.entries, e)
	}
	return c
}

func (m worldMaker) bundle(catalog, pkg string, version int) *bundle {
	b := &bundle{catalog: catalog, pkg: pkg, version: version, deprecated: m.percent(m.flawed), invalid: m.percent(m.flawed / 2)}
	b.provides = filter(m.apis(), func(string) bool { return m.percent(m.crowded / 2) })
	b.labels = filter(labelNames, func(string) bool { return m.percent(15) })
	for len(b.needs) < 3 && m.percent(m.needy) {
		b.needs = append(b.needs, m.need(b))
	}
	for _, api := range m.apis() {
		if m.percent(m.shipping / 2) {
			b.ships = append(b.ships, manifest{api, m.percent(40)})
		}
	}
	if m.percent(2 * m.flawed) {
		b.minKube = m.between(29, 31)
	}
	if m.percent(2 * m.flawed) {
		b.maxOpenShift = m.between(9, 11)
	}
	if m.config && m.percent(60) {
		b.config = oneOf(m.dice, bundleConfigs...)
	}
	return b
}

func (m worldMaker) need(b *bundle) *need {
	n := &need{intent: required, edgeOnly: m.percent(4), wrapped: true}
	if m.apiRules && m.percent(50) {
		n.edgeOnly, n.whenServed, n.spelling = false, oneOf(m.dice, slices.Concat(b.provides, b.provides, b.provides, m.apis())...), m.IntN(len(servedRules))
	}
	if m.percent(m.soft) {
		n.intent = oneOf(m.dice, recommended, recommended, optional, suggested)
	}
	switch roll := m.IntN(100); {
	case roll < 70:
		n.test, n.wrapped = m.leaf(b), m.percent(10)
	case roll < 77:
		n.test, n.wrapped = test{op: hasLabel, name: oneOf(m.dice, labelNames...)}, false
	case roll < 85:
		n.test = test{op: anyOf, parts: []test{m.leaf(b), m.leaf(b)}}
	case roll < 88:
		n.test = test{op: allOf, parts: []test{m.packageTest(b), m.leaf(b)}}
	case roll < 91:
		n.test = test{op: allOf, parts: []test{m.packageTest(b), {op: noneOf, parts: []test{m.leaf(b)}}}}
	case roll < 98:
		n.test, n.intent = test{op: noneOf, parts: []test{m.leaf(b), m.leaf(b)}[:m.between(1, 2)]}, required
	default:
		n.test, n.wrapped = test{op: unknownType}, false
	}
	return n
}

func (m worldMaker) leaf(b *bundle) test {
	if m.percent(35) {
		return test{op: hasAPI, name: oneOf(m.dice, m.apis()...)}
	}
	return m.packageTest(b)
}

func (m worldMaker) packageTest(b *bundle) test {
	others := filter(m.packages, func(other string) bool { return other != b.pkg || m.percent(3) })
	v := m.between(2, newest-1)
	versions := oneOf(m.dice, anyVersion, anyVersion, span{v, 99}, span{1, v}, span{v - 1, v + 1})
	if v = b.version; m.inStep {
		versions = oneOf(m.dice, anyVersion, span{v, v}, span{v, 99}, span{1, v}, span{1, max(1, 4-v)})
	}
	return test{op: isPackage, name: oneOf(m.dice, others...), versions: versions}
}

func randomQuery(d dice, w *world, with features) query {
	q := query{mode: oneOf(d, installMode, installMode, installMode, installMode, checkMode, reportMode), maxHops: oneOf(d, 0, 0, 0, 0, 1, 2)}
	if len(w.catalogs) > 1 && d.percent(40) {
		q.search = someOf(d, oneOf(d, 1, 2, 2), w.catalogs)
	}
	q.cluster = randomCluster(d, w, q.search, with)
	for _, pkg := range someOf(d, oneOf(d, 0, 1, 1, 2, 2, 3, 3, 5), w.packages) {
		q.installs = append(q.installs, randomInstall(d, w, q.search, pkg))
	}
	if d.percent(25) {
		q.removes = someOf(d, d.between(1, 3), filter(w.packages, func(pkg string) bool { return q.install(pkg) == nil }))
	}
	if d.percent(15) {
		q.prefer = someOf(d, d.between(1, 2), w.packages)
	}
	if d.percent(10) {
		q.forbid = someOf(d, d.between(1, 2), w.packages)
	}
	for d.percent(25) {
		o := &tenonv1.IntentOverride{Intent: oneOf(d, required, recommended, recommended, optional, suggested)}
		if d.percent(40) {
			o.Package = oneOf(d, w.packages...)
		} else {
			o.Api = oneOf(d, apiGroup, apiName(oneOf(d, with.apis()...)))
		}
		q.overrides = append(q.overrides, o)
	}
	if with.apiRules && d.percent(60) { // Rules begin to hold where there is much to add.
		q.mode, q.cluster.listsAPIs, q.cluster.installed = installMode, true, q.cluster.installed[:min(1, len(q.cluster.installed))]
	}
	if with.config {
		addLayers(d, w, &q, with)
	}
	if with.scope {
		addScope(d, w, &q.cluster, with)
	}
	if with.installers {
		addInstallers(d, &q)
	}
	if with.demands {
		addDemands(d, w, &q, with)
	}
	if with.requested {
		addRequested(d, w, &q, with)
	}
	return q
}

func randomInstall(d dice, w *world, search []string, pkg string) *install {
	in := &install{pkg: pkg}
	l := oneOf(d, filter(w.listings, func(l *listing) bool { return l.pkg == pkg })...)
	if d.percent(10) && (len(search) == 0 || slices.Contains(search, l.catalog)) {
		in.catalog = l.catalog
	}
	if d.percent(10) {
		in.channel = oneOf(d, oneOf(d, l.channels...).name, oneOf(d, l.channels...).name, "beta")
	}
	if v := oneOf(d, l.bundles()...).version; d.percent(18) {
		in.pin = oneOf(d, span{v, v}, span{v, v}, span{1, v}, span{v, 99}, span{v + 1, v + 2})
		in.byName = in.pin.low == in.pin.high && d.percent(50)
	}
	return in
}

// randomCluster makes no effort to be valid: what is installed may be broken or clash.
func randomCluster(d dice, w *world, search []string, with features) cluster {
	c := cluster{kube: oneOf(d, 0, 29, 30), openShift: oneOf(d, 0, 10, 11), tier: oneOf(d, "", "edge", "core"), listsAPIs: d.percent(50)}
	if c.listsAPIs {
		c.apis = filter(with.apis(), func(string) bool { return d.percent(20) })
		c.unbacked = filter(c.apis, func(string) bool { return d.percent(35) })
	}
	share, outdated := oneOf(d, 0, 25, 50, 85), d.percent(40)
	for _, pkg := range shuffled(d, w.packages) {
		if !d.percent(share) {
			continue
		}
		listings := filter(w.listings, func(l *listing) bool { return l.pkg == pkg })
		l := oneOf(d, listings...)
		ch := oneOf(d, l.channels...)
		r := &record{
			bundle: oneOf(d, ch.entries...).bundle, from: l.catalog, channel: ch.name,
			origin: oneOf(d, requested, dependency), health: tenonv1.Health(oneOf(d, 0, 0, 0, 0, 0, 0, d.IntN(5))),
		}
		if outdated {
			r.bundle = ch.entries[0].bundle
		}
		// Stored facts have no manifests, and those of a namesake may stand in for them.
		storable := !slices.ContainsFunc(w.bundles, func(b *bundle) bool { return b.name() == r.name() && (len(b.ships)+len(b.crds) > 0 || b.config != "") })
		r.stored = storable && d.percent(8)
		if len(search) == 1 && search[0] != l.catalog {
			if r.stored = true; !storable {
				continue
			}
		} else if len(listings) == 1 && d.percent(20) {
			r.from = ""
		}
		if d.percent(20) && ch == l.channels[0] {
			r.channel = ""
		}
		if gone := find(w.gone, func(b *bundle) bool { return b.pkg == pkg }); gone != nil && d.percent(8) {
			r.bundle, r.stored = gone, false
		}
		if !r.invalid {
			c = c.with(pkg, r)
		}
	}
	return c
}
