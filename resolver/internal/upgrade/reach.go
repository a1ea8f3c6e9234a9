package upgrade

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
)

// Reach is the part of a channel that hops can lead to from one bundle.
type Reach struct {
	first   []int // that bundle's own successors
	reached []bool
	before  [][]int // by entry: the reached entries that it succeeds
}

// Reach follows the edges from a bundle, through usable entries alone.
func (c *Channel) Reach(from *model.Bundle, usable func(entry int) bool) Reach {
	r := Reach{reached: make([]bool, len(c.Entries)), before: make([][]int, len(c.Entries))}
	for _, i := range c.Successors(from) {
		if usable(i) {
			r.first, r.reached[i] = append(r.first, i), true
		}
	}
	for queue := slices.Clone(r.first); len(queue) > 0; queue = queue[1:] {
		for _, i := range c.Successors(c.Entries[queue[0]].Bundle) {
			if !usable(i) {
				continue
			}
			r.before[i] = append(r.before[i], queue[0])
			if !r.reached[i] {
				r.reached[i], queue = true, append(queue, i)
			}
		}
	}
	return r
}

// Has reports whether one or more hops lead to an entry.
func (r *Reach) Has(entry int) bool { return r.reached[entry] }

// Towards returns the first hops from which goal can be reached, nearest the head first.
func (r *Reach) Towards(goal int) []int {
	leads := r.Leading(goal)
	return slices.DeleteFunc(slices.Clone(r.first), func(i int) bool { return !leads[i] })
}

// Leading returns, by entry, whether it is reached and goal can be reached from it.
func (r *Reach) Leading(goal int) []bool {
	leads := make([]bool, len(r.reached))
	leads[goal] = true
	for queue := []int{goal}; len(queue) > 0; queue = queue[1:] {
		for _, i := range r.before[queue[0]] {
			if !leads[i] {
				leads[i], queue = true, append(queue, i)
			}
		}
	}
	return leads
}
