package solve

import (
	"math"

	"github.com/go-air/gini/z"
)

// pairwiseUpTo is the longest list whose "at most one" is a clause for each pair.
const pairwiseUpTo = 6

func (e *encoder) atMost(selector z.Lit, count int, members []z.Lit) {
	switch {
	case count >= len(members):
	case count == 0:
		for _, m := range members {
			e.unless(selector, m)
			e.end()
		}
	case count == 1:
		e.atMostOne(selector, members)
	default:
		e.sort(members)
		e.unless(selector, members[count])
		e.end()
	}
}

// atMostOne lays members out in a square, and allows one row and one column.
// That takes 2√n new variables where a ladder takes n, and variables are what
// gini is slow to make.
func (e *encoder) atMostOne(selector z.Lit, members []z.Lit) {
	if len(members) <= pairwiseUpTo {
		for i, a := range members {
			for _, b := range members[:i] {
				e.unless(selector, a, b)
				e.end()
			}
		}
		return
	}
	width := int(math.Ceil(math.Sqrt(float64(len(members)))))
	lines := make([]z.Lit, width+(len(members)+width-1)/width)
	for i := range lines {
		lines[i] = e.fresh()
	}
	columns, rows := lines[:width], lines[width:]
	for i, m := range members {
		e.implies(m, columns[i%width])
		e.implies(m, rows[i/width])
	}
	e.atMostOne(selector, columns)
	e.atMostOne(selector, rows)
}

// sort replaces wires with literals of which the first k are true where k of
// the wires are: one direction of Batcher's odd-even merge sort.
func (e *encoder) sort(wires []z.Lit) {
	n := len(wires)
	for size := 1; size < n; size *= 2 {
		for gap := size; gap > 0 && !e.tooLarge(); gap /= 2 {
			for start := gap % size; start+gap < n; start += 2 * gap {
				for i := start; i < min(start+gap, n-gap); i++ {
					if i/(2*size) == (i+gap)/(2*size) {
						wires[i], wires[i+gap] = e.compare(wires[i], wires[i+gap])
					}
				}
			}
		}
	}
}

func (e *encoder) compare(a, b z.Lit) (either, both z.Lit) {
	either, both = e.fresh(), e.fresh()
	e.implies(a, either)
	e.implies(b, either)
	e.unless(a, b)
	e.end(both)
	return either, both
}
