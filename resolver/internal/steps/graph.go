package steps

import "slices"

// edge says that the step later waits for the step earlier.
type edge struct{ later, earlier int }

// graph holds, for each step, the steps that it waits for.
type graph [][]int

// with returns a copy that also has edges.
func (g graph) with(edges []edge) graph {
	more, size := make([]int, len(g)), len(edges)
	for _, e := range edges {
		more[e.later]++
	}
	for _, waits := range g {
		size += len(waits)
	}
	next, room := make(graph, len(g)), make([]int, size)
	for i, waits := range g {
		n := len(waits) + more[i]
		next[i], room = append(room[:0:n], waits...), room[n:]
	}
	for _, e := range edges {
		next[e.later] = append(next[e.later], e.earlier)
	}
	return next
}

// components numbers the steps so that two share a number exactly when each
// leads to the other. It is Tarjan's algorithm.
func (g graph) components() []int {
	const none = 0
	component, index := make([]int, len(g)), make([]int, len(g))
	var stack []int
	visited := 0
	var visit func(v int) int
	visit = func(v int) int {
		visited++
		index[v] = visited
		low, base := visited, len(stack)
		stack = append(stack, v)
		for _, w := range g[v] {
			if index[w] == none {
				low = min(low, visit(w))
			} else if component[w] == none {
				low = min(low, index[w])
			}
		}
		if low == index[v] {
			for _, w := range stack[base:] {
				component[w] = low
			}
			stack = stack[:base]
		}
		return low
	}
	for v := range g {
		if index[v] == none {
			visit(v)
		}
	}
	return component
}

// cycles returns the sets of steps that lead to each other, each in order.
func (g graph) cycles() [][]int {
	members := make([][]int, len(g)+1)
	for v, c := range g.components() {
		members[c] = append(members[c], v)
	}
	return slices.DeleteFunc(members, func(m []int) bool { return len(m) < 2 })
}

// sorted returns all the steps, each after those that it waits for, and otherwise
// in their own order.
func (g graph) sorted() []int {
	all := make([]int, len(g))
	for v := range all {
		all[v] = v
	}
	return g.reached(all...)
}

// reached returns the steps that starts lead to, each after all that it waits for.
func (g graph) reached(starts ...int) []int {
	var order []int
	seen := make([]bool, len(g))
	var visit func(v int)
	visit = func(v int) {
		if seen[v] {
			return
		}
		seen[v] = true
		for _, w := range g[v] {
			visit(w)
		}
		order = append(order, v)
	}
	for _, v := range starts {
		visit(v)
	}
	return order
}

// add adds each edge that closes no cycle, trying the last first.
func (g graph) add(edges []edge) {
	if len(edges) == 0 {
		return
	}
	all := g.with(edges)
	component := all.components()
	var risky []edge
	for _, e := range edges {
		if component[e.later] == component[e.earlier] {
			risky = append(risky, e)
		}
	}
	for later, waits := range all {
		added := slices.DeleteFunc(waits[len(g[later]):], func(earlier int) bool { return component[later] == component[earlier] })
		g[later] = waits[:len(g[later])+len(added)]
	}
	for _, e := range slices.Backward(risky) {
		if !slices.Contains(g.reached(e.earlier), e.later) {
			g[e.later] = append(g[e.later], e.earlier)
		}
	}
}
