package oracle

import "slices"

// A shrinker takes things out of a trial for as long as it keeps its fault.
type shrinker struct {
	*trial
	holds  property
	fault  *fault
	shrunk bool
}

// shrink changes c and its world, and returns the fault of the result.
func shrink(c *trial, holds property, f *fault) *fault {
	s := &shrinker{trial: c, holds: holds, fault: f, shrunk: true}
	for s.shrunk {
		s.shrunk = false
		s.shrinkQuery()
		s.shrinkWorld()
	}
	if err := c.load(); err != nil {
		return faultf(f.kind, "%s, and then %v", f.detail, err)
	}
	return s.fault
}

func (s *shrinker) stillFails() bool {
	if s.load() != nil || slices.ContainsFunc(slices.Concat(s.cluster.installed, s.cluster.neighbors), func(r *record) bool { return !slices.Contains(s.bundles, r.bundle) }) {
		return false
	}
	s.matchDemands()
	f := s.holds(s.trial)
	if f == nil || f.kind != s.fault.kind {
		return false
	}
	s.fault, s.shrunk = f, true
	return true
}

func tryValue[T comparable](s *shrinker, field *T, plainer T) {
	if old := *field; old != plainer {
		if *field = plainer; !s.stillFails() {
			*field = old
		}
	}
}

// tryDropping leaves at least keep items.
func tryDropping[T any](s *shrinker, list *[]T, keep int) {
	for i := len(*list) - 1; i >= 0 && len(*list) > keep; i-- {
		old := *list
		if *list = without(old, i); !s.stillFails() {
			*list = old
		}
	}
}

func (s *shrinker) shrinkQuery() {
	tryDropping(s, &s.installs, 0)
	tryDropping(s, &s.cluster.installed, 0)
	tryDropping(s, &s.overrides, 0)
	tryDropping(s, &s.shared, 0)
	tryDropping(s, &s.cluster.neighbors, 0)
	tryDropping(s, &s.cluster.requested, 0)
	tryValue(s, &s.installer, 0)
	for _, list := range []*[]string{&s.removes, &s.prefer, &s.forbid, &s.cluster.unbacked, &s.cluster.modes, &s.cluster.stored} {
		tryDropping(s, list, 0)
	}
	for _, number := range []*int{&s.maxHops, &s.cluster.kube, &s.cluster.openShift} {
		tryValue(s, number, 0)
	}
	tryValue(s, &s.mode, installMode)
	tryValue(s, &s.cluster.tier, "")
	for _, in := range s.installs {
		tryValue(s, &in.catalog, "")
		tryValue(s, &in.channel, "")
		if tryValue(s, &in.byName, false); !in.byName {
			tryValue(s, &in.pin, span{})
		}
		tryDropping(s, &in.config, 0)
		tryDropping(s, &in.needs, 0)
	}
	for _, r := range s.cluster.installed {
		tryValue(s, &r.origin, requested)
		tryValue(s, &r.health, 0)
		tryValue(s, &r.installer, 0)
	}
}

func (s *shrinker) shrinkWorld() {
	tryDropping(s, &s.listings, 1)
	for _, l := range s.listings {
		tryDropping(s, &l.channels, 1)
		for _, c := range l.channels {
			tryDropping(s, &c.entries, 1)
			for _, e := range c.entries {
				tryDropping(s, &e.skips, 0)
				tryValue(s, &e.skipRange, span{})
			}
		}
		for _, b := range l.bundles() {
			tryDropping(s, &b.needs, 0)
			tryDropping(s, &b.provides, 0)
			tryDropping(s, &b.labels, 0)
			tryDropping(s, &b.ships, 0)
			tryDropping(s, &b.crds, 0)
			tryDropping(s, &b.modes, 0)
			tryValue(s, &b.published, span{})
			tryValue(s, &b.discouraged, false)
			tryValue(s, &b.deprecated, false)
			tryValue(s, &b.invalid, false)
			tryValue(s, &b.minKube, 0)
			tryValue(s, &b.maxOpenShift, 0)
			tryValue(s, &b.config, "")
			for _, n := range b.needs {
				tryValue(s, &n.edgeOnly, false)
			}
		}
	}
}
