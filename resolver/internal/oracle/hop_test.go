package oracle

import (
	"cmp"
	"maps"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// A hop is the model's plan for one hop. It lists every valid end state, and
// strikes states off as it admits demands and picks bundles.
type hop struct {
	*trial
	*setbacks
	before   cluster
	today    set
	offers   map[string][]offer // the new bundles that each package may get
	admitted []func(set) bool
	states   []set
	picks    []*pick
	picked   set
	blocked  map[string]string  // package to reason
	lacks    map[string][]*need // by blocked install: the dependencies of its best candidate that fail by themselves
	repairs  []*need            // unmet requirements of installed bundles that were admitted
}

// setbacks are what unsupported resources and refused bundles have ruled out of a hop.
type setbacks struct {
	stopped map[string]*bundle // installs that are blocked, and upgrades that wait: the bundle at fault
	leftOut []wish
}

// A wish is a bundle's recommendation of some others.
type wish struct {
	of     *bundle
	wanted set
}

type pick struct {
	offer
	by   *pick // what it was added for
	wish *wish // the recommendation that it came with
}

// planHop returns nil where the rules do not say who gives way to an unsupported resource.
func (c *trial) planHop(before cluster) *hop {
	h := c.planHopRefusing(before, func(failed []*pick) *pick { return failed[0] })
	if h == nil || len(h.stopped) < 2 || !slices.ContainsFunc(slices.Collect(maps.Values(h.stopped)), h.refuses) {
		return h
	}
	// Nor do they say which of several bundles OLM v1 refuses first.
	if other := c.planHopRefusing(before, func(failed []*pick) *pick { return failed[len(failed)-1] }); other == nil || other.picked != h.picked {
		return nil
	}
	return h
}

func (c *trial) planHopRefusing(before cluster, next func(failed []*pick) *pick) *hop {
	s := &setbacks{stopped: map[string]*bundle{}}
	for {
		h := &hop{trial: c.on(before), setbacks: s, before: before, today: before.state(), offers: map[string][]offer{}, blocked: map[string]string{}, lacks: map[string][]*need{}}
		h.gatherOffers()
		h.states = h.validStates(nil)
		h.admitAll()
		h.walk()
		h.recommend()
		failed := filter(h.picks, h.unsupported)
		if len(failed) == 0 {
			return h
		}
		p := next(failed)
		c.seen["unsupported resource"]++
		culprit := p.bundle
		if p.wish != nil {
			s.leftOut = append(s.leftOut, *p.wish)
			continue
		}
		for p.by != nil {
			p = p.by
		}
		if h.today.meets(p.bit) || c.install(p.pkg) == nil {
			return nil
		}
		s.stopped[p.pkg] = culprit
	}
}

func (h *hop) gatherOffers() {
	all := h.dependencyOffers("")
	for _, pkg := range h.packages {
		in, r := h.install(pkg), h.before.record(pkg)
		switch {
		case in != nil:
			offers, reason := h.offersFor(in, r)
			if h.offers[pkg] = offers; reason != "" {
				h.blocked[pkg] = reason
			}
		case h.mode != installMode || slices.Contains(h.removes, pkg):
		case r == nil:
			h.offers[pkg] = filter(all, func(o offer) bool { return o.pkg == pkg })
		case r.origin == dependency:
			h.offers[pkg], _ = h.offersFor(&install{pkg: pkg}, r)
		}
	}
}

// binding returns the dependencies of b that must be met while it is there.
func (h *hop) binding(b *bundle) []*need {
	return filter(h.needsOf(b, required), func(n *need) bool {
		return h.mode != reportMode && !h.ignoresNeeds(b) && !h.platformMeets(b, n) && (!h.today.meets(b.bit) || h.today.meets(n.matches))
	})
}

// platformMeets reports whether a dependency of b takes no bundle.
func (h *hop) platformMeets(b *bundle, n *need) bool {
	return h.before.serves(n.test) && (h.today.meets(b.bit) || !h.under(olmV0, b.pkg))
}

// ignoresNeeds reports whether b is chosen whatever it needs, only to be refused.
func (h *hop) ignoresNeeds(b *bundle) bool { return !h.today.meets(b.bit) && h.refuses(b) }

// validStates tries every combination of bundles. The dependencies of excused do not count.
func (h *hop) validStates(excused *bundle) []set {
	type option struct {
		bit, excludes set
		needs         []set
	}
	var options []option
	states := []set{0}
	for _, pkg := range h.packages {
		r := h.before.record(pkg)
		var bundles []*bundle
		var grown []set
		if r != nil {
			bundles = append(bundles, r.bundle)
		}
		if r == nil || slices.Contains(h.removes, pkg) {
			grown = slices.Clone(states)
		}
		for _, o := range h.offers[pkg] {
			if h.flaw(o.bundle, r != nil) == "" && !slices.Contains(bundles, o.bundle) && (o.bundle == excused || h.stopped[pkg] == nil) && !h.passesOver(o) {
				bundles = append(bundles, o.bundle)
			}
		}
		for _, b := range bundles {
			o := option{bit: b.bit, excludes: h.excludes(b)}
			if h.today.meets(b.bit) {
				o.excludes &^= h.today
			}
			if h.ignoresNeeds(b) {
				o.excludes = b.rivals
			}
			if b != excused {
				o.needs = mapped(h.binding(b), func(n *need) set { return n.matches })
			}
			options = append(options, o)
			for _, s := range states {
				if !s.meets(o.excludes) {
					grown = append(grown, s|b.bit)
				}
			}
		}
		states = grown
	}
	for _, n := range h.owed(h.before) {
		states = filter(states, n.matches.meets)
	}
	for _, o := range options {
		states = slices.DeleteFunc(states, func(s set) bool {
			return s.meets(o.bit) && (s.meets(o.excludes) || slices.ContainsFunc(o.needs, func(n set) bool { return !s.meets(n) }))
		})
	}
	return states
}

// admit keeps the states that meet a demand, unless there is none.
func (h *hop) admit(demand func(set) bool) bool {
	rest := filter(h.states, demand)
	if len(rest) > 0 {
		h.states, h.admitted = rest, append(h.admitted, demand)
	}
	return len(rest) > 0
}

func (h *hop) admitAll() {
	for _, pkg := range h.removes {
		if bundles := h.ofPackage(pkg); !h.admit(func(s set) bool { return !s.meets(bundles) }) {
			h.blocked[pkg] = tenonv1.ReasonStillRequired
		}
	}
	for _, in := range h.installs {
		if h.blocked[in.pkg] == "" && !h.admit(h.ofPackage(in.pkg).meets) {
			h.blocked[in.pkg] = h.reason(h.offers[in.pkg][0].bundle)
		}
	}
	for _, pkg := range h.packages {
		r := h.before.record(pkg)
		if r == nil || h.mode == reportMode {
			continue
		}
		for _, n := range h.needsOf(r.bundle, required) {
			if n.op != unknownType && !h.before.meets(n) && h.admit(func(s set) bool { return !s.meets(r.bit) || s.meets(n.matches) }) {
				h.repairs = append(h.repairs, n)
			}
		}
	}
}

// reason says why an install cannot have its best candidate.
func (h *hop) reason(best *bundle) string {
	if flaw := h.flaw(best, false); flaw != "" {
		return flaw
	}
	culprit := h.stopped[best.pkg]
	if culprit == best && h.refuses(best) {
		return tenonv1.ReasonInstallerUnsupported
	}
	states := filter(h.validStates(best), best.bit.meets)
	for _, demand := range h.admitted {
		states = filter(states, demand)
	}
	if len(states) == 0 {
		return tenonv1.ReasonConflict
	}
	h.lacks[best.pkg] = filter(h.binding(best), func(n *need) bool { return !slices.ContainsFunc(states, n.matches.meets) })
	for _, n := range h.binding(best) {
		states = filter(states, n.matches.meets)
	}
	if len(states) == 0 {
		return tenonv1.ReasonRequiredDependencyNotSatisfied
	}
	if h.refuses(culprit) {
		return tenonv1.ReasonInstallerUnsupported
	}
	return tenonv1.ReasonRequiredResourceNotSupported
}

// choose picks the first offer that some state is left for.
func (h *hop) choose(offers []offer, by *pick, w *wish) {
	for _, o := range offers {
		if h.admit(o.bit.meets) {
			h.picks, h.picked = append(h.picks, &pick{o, by, w}), h.picked|o.bit
			return
		}
	}
}

// provide picks one of wanted for p, unless one is picked.
func (h *hop) provide(p *pick, wanted set, w *wish) {
	if !h.picked.meets(wanted) {
		own := p.catalog
		if h.today.meets(p.bit) {
			own = cmp.Or(h.before.record(p.pkg).from, own)
		}
		h.choose(filter(h.dependencyOffers(own), func(o offer) bool { return wanted.meets(o.bit) }), p, w)
	}
}

func (h *hop) walk() {
	for _, in := range h.installs {
		offers := h.offers[in.pkg]
		if r := h.before.record(in.pkg); r != nil {
			offers = append(slices.Clone(offers), offer{r.bundle, r.channel})
		}
		if h.blocked[in.pkg] == "" {
			h.choose(offers, nil, nil)
		}
	}
	for _, pkg := range h.packages {
		if r := h.before.record(pkg); r != nil && !h.picked.meets(h.ofPackage(pkg)) {
			h.choose(append([]offer{{r.bundle, r.channel}}, h.offers[pkg]...), nil, nil)
		}
	}
	roots := h.picks
	for _, p := range roots {
		h.addFor(p)
	}
	for _, n := range h.owed(h.before) {
		if !h.picked.meets(n.matches) {
			h.choose(filter(h.dependencyOffers(""), func(o offer) bool { return n.matches.meets(o.bit) }), nil, nil)
		}
	}
	h.addRequired(len(roots))
}

// addRequired meets the dependencies of the picks from first on, breadth first.
func (h *hop) addRequired(first int) {
	for i := first; i < len(h.picks); i++ {
		h.addFor(h.picks[i])
	}
}

func (h *hop) addFor(p *pick) {
	binding := h.binding(p.bundle)
	for _, n := range h.declared(p.bundle) {
		if slices.Contains(binding, n) || slices.Contains(h.repairs, n) {
			h.provide(p, n.matches, p.wish)
		}
	}
}

func (h *hop) recommend() {
	for i := 0; i < len(h.picks) && h.mode == installMode; i++ {
		p := h.picks[i]
		if h.today.meets(p.bit) || h.ignoresNeeds(p.bundle) {
			continue
		}
		var wishes []wish
		for _, n := range h.needsOf(p.bundle, recommended) {
			if !h.platformMeets(p.bundle, n) {
				wishes = append(wishes, wish{p.bundle, n.matches})
			}
		}
		for _, m := range p.ships {
			if h.resourceIntent(p.bundle, m) == recommended && !h.before.hasAPI(m.api) {
				wishes = append(wishes, wish{p.bundle, h.providers(m.api)})
			}
		}
		for _, w := range wishes {
			if first := len(h.picks); !slices.Contains(h.leftOut, w) {
				h.provide(p, w.wanted, &w)
				h.addRequired(first)
				h.seen.note("recommendation added", len(h.picks) > first)
			}
		}
	}
}

func (h *hop) unsupported(p *pick) bool {
	return !h.today.meets(p.bit) && !h.seenByOLM && (h.refuses(p.bundle) || h.refusesKinds(p.bundle) || slices.ContainsFunc(p.ships, func(m manifest) bool {
		return h.resourceIntent(p.bundle, m) == required && !h.before.hasAPI(m.api) && !h.picked.meets(h.providers(m.api))
	}))
}

// after returns the cluster once the hop is applied.
func (h *hop) after() cluster {
	c := h.before
	for _, r := range h.before.installed {
		if !h.picked.meets(h.ofPackage(r.pkg)) {
			c = c.with(r.pkg, nil)
		}
	}
	for _, p := range h.picks {
		if h.today.meets(p.bit) {
			continue
		}
		r := &record{bundle: p.bundle, from: p.catalog, channel: p.channel, origin: dependency}
		if h.install(p.pkg) != nil {
			r.origin = requested
		}
		if old := h.before.record(p.pkg); old != nil {
			r.health, r.installer = old.health, old.installer
		}
		c = c.with(p.pkg, r)
	}
	return c
}
