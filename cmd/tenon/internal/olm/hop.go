package olm

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// isEmpty reports whether there is nothing to write or to tell.
func (p *plan) isEmpty() bool {
	return !slices.ContainsFunc(p.members, func(m *member) bool { return m.isWanted() || len(m.moves) > 0 || m.removal != nil })
}

// writesIn reports whether the stream has an object that starts with a hop.
func (p *plan) writesIn(hop uint32) bool {
	return slices.ContainsFunc(p.members, func(m *member) bool { return m.written && m.firstHop() == hop })
}

// bundlesIn returns the bundles that a hop installs.
func (p *plan) bundlesIn(hop uint32) (bundles []string) {
	for _, m := range p.members {
		if move, _ := m.moveIn(hop); move != nil {
			bundles = append(bundles, move.Bundle)
		}
	}
	return bundles
}

// removals returns the packages that a hop removes: those that go before its
// moves, and those that must wait for one.
func (p *plan) removals(hop uint32) (early, late []*member) {
	waits := map[string]bool{} // by step id: it is a move, or comes after one
	for _, step := range p.resp.Steps {
		if step.Hop != hop {
			continue
		}
		waits[step.Id] = step.Action != tenonv1.Action_ACTION_REMOVE || slices.ContainsFunc(step.After, func(id string) bool { return waits[id] })
		switch at := slices.IndexFunc(p.members, func(m *member) bool { return m.removal == step }); {
		case at >= 0 && waits[step.Id]:
			late = append(late, p.members[at])
		case at >= 0:
			early = append(early, p.members[at])
		}
	}
	return early, late
}

// tellEdits says how the objects must change for a hop, and reports whether any
// must. change words that for one move, or returns "".
func (p *plan) tellEdits(s *stream, hop uint32, change func(m *member, move, before *tenonv1.Step) string) bool {
	told, edited := len(s.instructions), false
	for _, m := range p.members {
		move, before := m.moveIn(hop)
		if move == nil {
			continue
		}
		switch setting := change(m, move, before); {
		case hop > 1 && m.firstHop() == hop:
			s.tell("In this file, uncomment %s.", p.objectOf(m))
			edited = true
		case setting != "" && m.written:
			s.tell("In %s, in this file, set %s.", p.objectOf(m), setting)
			edited = true
		case setting != "":
			s.tell("In %s, which is not in this file, set %s.", p.objectOf(m), setting)
		}
	}
	if edited {
		s.tell("Apply this file again.")
	}
	return len(s.instructions) > told
}
