package solve

import "slices"

// pruning finds the parts of a problem that no answer depends on, whichever of
// its facts hold, so that gini need not make variables for them.
//
//   - A limit of one or more is idle where one list alone offers all that it
//     counts: the walk takes at most one option from a list.
//   - A list ends at an option that nothing could refuse, if no other list offers
//     those after it.
//   - A variable that no list offers is never selected, so its own lists offer nothing.
type pruning struct {
	problem *Problem
	offerer []int32 // by variable: the one list that offers it, plus one; or several
	bound   []bool  // by variable: selecting it could break a rule
	lengths []int32 // by list: how many of its options count; 0 for other lists
	asked   []bool  // by list: something that may be selected asks for it
	changes []cover // by place in the pool: how its cover differs from the last place's
}

// cover is the lists of options that have a place in the pool.
type cover struct{ count, sum int32 }

func (c *cover) add(other cover) { c.count, c.sum = c.count+other.count, c.sum+other.sum }

const several = -1

// mostPrunings bounds the rounds of pruning. Each drops the needs of what the last one dropped.
const mostPrunings = 4

func (n *pruning) prune(p *Problem) {
	n.problem, n.lengths = p, zeroed(n.lengths, len(p.spans))
	for i := range p.rules {
		if r := &p.rules[i]; r.offers() {
			n.lengths[r.list] = int32(len(p.Members(r.list)))
		}
	}
	n.findOfferers()
	for range mostPrunings {
		if n.cutLists(); !n.dropLists() {
			return
		}
		n.findOfferers()
	}
}

func (n *pruning) findOfferers() {
	p := n.problem
	n.offerer, n.changes = zeroed(n.offerer, int(p.vars)+1), zeroed(n.changes, len(p.pool)+1)
	for l, length := range n.lengths {
		start := p.spans[l].start
		n.changes[start].add(cover{1, int32(l)})
		n.changes[start+length].add(cover{-1, -int32(l)})
	}
	var here cover
	for at, v := range p.pool {
		switch here.add(n.changes[at]); {
		case here.count == 1 && n.offerer[v] == 0:
			n.offerer[v] = here.sum + 1
		case here.count > 0:
			n.offerer[v] = several
		}
	}
}

// dropLists empties the lists that only unoffered variables ask for, and reports whether there was one.
func (n *pruning) dropLists() (dropped bool) {
	n.asked = zeroed(n.asked, len(n.lengths))
	for i := range n.problem.rules {
		if r := &n.problem.rules[i]; r.offers() && (r.of == 0 || n.offerer[r.of] != 0) {
			n.asked[r.list] = true
		}
	}
	for l, asked := range n.asked {
		if !asked && n.lengths[l] > 0 {
			n.lengths[l], dropped = 0, true
		}
	}
	return dropped
}

func (n *pruning) cutLists() {
	p := n.problem
	n.bound = zeroed(n.bound, int(p.vars)+1)
	for i := range p.rules {
		if r := &p.rules[i]; r.offers() {
			n.bound[r.of] = n.bound[r.of] || r.kind == need
		} else if !n.idle(r) {
			for _, l := range p.lists(r) {
				for _, v := range p.Members(l) {
					n.bound[v] = true
				}
			}
		}
	}
	for l, length := range n.lengths {
		if length > 1 {
			n.cut(List(l))
		}
	}
}

// binds reports whether r needs any clause.
func (n *pruning) binds(r *rule) bool {
	if r.offers() {
		return r.kind == need && (r.of == 0 || n.offerer[r.of] != 0)
	}
	return r.kind != admit && !n.idle(r)
}

func (n *pruning) idle(r *rule) bool {
	if r.kind != atMost || r.count == 0 {
		return false
	}
	only := int32(0)
	for _, v := range n.problem.Members(r.list) {
		switch list := n.offerer[v]; {
		case list == several, list != 0 && only != 0 && list != only:
			return false
		case list != 0:
			only = list
		}
	}
	return true
}

func (n *pruning) cut(l List) {
	options := n.problem.Members(l)[:n.lengths[l]]
	length := len(options)
	for i, v := range slices.Backward(options) {
		if !n.bound[v] {
			length = i + 1
		}
		if n.offerer[v] == several {
			break
		}
	}
	n.lengths[l] = int32(length)
	for _, v := range options[length:] {
		n.offerer[v] = 0
	}
}

// zeroed returns s, or a larger slice, with length zero values.
func zeroed[T any](s []T, length int) []T {
	s = slices.Grow(s[:0], length)[:length]
	clear(s)
	return s
}
