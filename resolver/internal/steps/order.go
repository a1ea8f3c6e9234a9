package steps

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/resolver/internal/plan"
)

// ordering works out which moves wait for which. Its numbers are places in moves.
type ordering struct {
	*plan.Plan
	moves  []move
	waits  graph
	listed []int // each move after those that it waits for

	// cycles are the sets of moves that depend on each other or swap APIs. The
	// members of one are peers, and never wait for each other.
	cycles           [][]int
	cyclesOf         [][]int // by move
	dependencyCycles [][]int
}

// span is the moves of one hop: those from start up to end.
type span struct{ start, end int }

func order(ctx context.Context, p *plan.Plan, moves []move) (*ordering, error) {
	o := &ordering{Plan: p, moves: moves, waits: make(graph, len(moves)), cyclesOf: make([][]int, len(moves))}
	forLayers, err := o.layerEdges(ctx)
	if err != nil {
		return nil, err
	}
	var hops []span
	for i, m := range moves {
		if i == 0 || m.hop != moves[i-1].hop {
			hops = append(hops, span{start: i})
		}
		hops[len(hops)-1].end = i + 1
	}
	for _, hop := range hops {
		if hop.end-hop.start > 1 {
			o.orderHop(hop, forLayers)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	o.listed = o.waits.sorted()
	if len(hops) > 1 {
		o.chainHops(hops)
		o.waits.add(slices.DeleteFunc(forLayers, func(e edge) bool { return moves[e.later].hop == moves[e.earlier].hop }))
		o.listed = o.waits.reached(o.listed...)
	}
	for i, waits := range o.waits {
		slices.Sort(waits)
		o.waits[i] = slices.Compact(waits)
	}
	o.shortenLongWaits()
	return o, nil
}

func (o *ordering) arePeers(a, b int) bool {
	return slices.ContainsFunc(o.cyclesOf[a], func(cycle int) bool { return slices.Contains(o.cyclesOf[b], cycle) })
}

// hopOrdering is an ordering at work on one hop. Its edges and its graph count
// from the hop's first move.
type hopOrdering struct {
	*ordering
	span
	hop    *plan.Hop
	own    []move
	index  map[string]int // by package
	within graph
}

// orderHop orders the moves of one hop. Where reasons to wait contradict each
// other, the earlier kind wins: taking over an API, a hard dependency, a soft one,
// sparing a dependent, a layer's API, and a fuller CRD.
func (o *ordering) orderHop(s span, forLayers []edge) {
	own := o.moves[s.start:s.end]
	h := hopOrdering{o, s, own[0].hop, own, make(map[string]int, len(own)), make(graph, len(own))}
	for i, m := range own {
		h.index[m.Subject().Package] = i
	}
	h.add(h.takeovers())
	hard, soft := h.dependencies()
	o.dependencyCycles = append(append(o.dependencyCycles, h.add(hard)...), h.add(soft)...)
	h.add(h.handovers())
	var layers []edge
	for _, e := range forLayers {
		if o.moves[e.later].hop == h.hop && o.moves[e.earlier].hop == h.hop && !o.arePeers(e.later, e.earlier) {
			layers = append(layers, edge{e.later - s.start, e.earlier - s.start})
		}
	}
	h.within.add(layers)
	h.within.add(h.fullerCRDs())
	for later, waits := range h.within {
		for i := range waits {
			waits[i] += s.start
		}
		o.waits[s.start+later] = waits
	}
}

// add adds edges of one kind, and returns the cycles that they make by themselves.
func (h *hopOrdering) add(edges []edge) [][]int {
	amongPeers := func(e edge) bool { return e.later == e.earlier || h.arePeers(h.start+e.later, h.start+e.earlier) }
	if edges = slices.DeleteFunc(edges, amongPeers); len(edges) == 0 {
		return nil
	}
	cycles := make(graph, len(h.own)).with(edges).cycles()
	for _, cycle := range cycles {
		for i := range cycle {
			cycle[i] += h.start
			h.cyclesOf[cycle[i]] = append(h.cyclesOf[cycle[i]], len(h.cycles))
		}
		h.cycles = append(h.cycles, cycle)
	}
	edges = slices.DeleteFunc(edges, amongPeers)
	// One member of a cycle is of no use without the others.
	for _, e := range edges {
		for _, cycle := range h.cyclesOf[h.start+e.earlier] {
			for _, peer := range h.cycles[cycle] {
				if also := (edge{e.later, peer - h.start}); also != e && !amongPeers(also) {
					edges = append(edges, also)
				}
			}
		}
	}
	h.within.add(edges)
	return cycles
}

// longestWaits is how many steps one may wait for directly, where another step
// already waits for just the same.
const longestWaits = 32

// shortenLongWaits keeps many steps that need the same many others from listing
// them all: the first does, and the rest wait for it.
func (o *ordering) shortenLongWaits() {
	firsts := make(map[string]int)
	for _, i := range o.listed {
		waits := o.waits[i]
		if len(waits) <= longestWaits {
			continue
		}
		key := fmt.Sprint(waits)
		if first, ok := firsts[key]; !ok {
			firsts[key] = i
		} else if !o.arePeers(i, first) {
			o.waits[i] = []int{first}
		}
	}
}
