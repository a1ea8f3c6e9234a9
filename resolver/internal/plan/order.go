package plan

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/disjoint"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// ordering works out which moves of one hop wait for which.
type ordering struct {
	*Plan
	hop   *Hop
	moves []Move
	index map[string]int // by package
	waits graph
	peers [][]int // by move: the cycle or swap that it is in, whose members never wait for each other
}

// order returns what each of a hop's moves waits for, and the dependency cycles
// among them. Where reasons to wait contradict each other, the earlier kind wins:
// taking over an API, a hard dependency, a soft one, and sparing a dependent.
func (p *Plan) order(h *Hop, moves []Move) (waits graph, cycles [][]int) {
	if len(moves) < 2 {
		return make(graph, len(moves)), nil
	}
	o := ordering{p, h, moves, make(map[string]int, len(moves)), make(graph, len(moves)), make([][]int, len(moves))}
	for i, m := range moves {
		o.index[m.subject().Bundle.Package] = i
	}
	o.add(o.takeovers())
	hard, soft := o.dependencies()
	cycles = append(o.add(hard), o.add(soft)...)
	o.add(o.courtesies())
	return o.waits, cycles
}

// add adds edges of one kind, and returns the cycles that they make by themselves.
func (o *ordering) add(edges []edge) [][]int {
	amongPeers := func(e edge) bool { return e.later == e.earlier || slices.Contains(o.peers[e.later], e.earlier) }
	if edges = slices.DeleteFunc(edges, amongPeers); len(edges) == 0 {
		return nil
	}
	cycles := make(graph, len(o.moves)).with(edges).cycles()
	for _, cycle := range cycles {
		for _, member := range cycle {
			o.peers[member] = append(o.peers[member], cycle...)
		}
	}
	edges = slices.DeleteFunc(edges, amongPeers)
	// One member of a cycle is of no use without the others.
	for _, e := range edges {
		for _, peer := range o.peers[e.earlier] {
			if also := (edge{e.later, peer}); peer != e.earlier && !amongPeers(also) {
				edges = append(edges, also)
			}
		}
	}
	o.waits.add(edges)
	return cycles
}

func (o *ordering) changes(name string) bool {
	_, ok := o.index[name]
	return ok
}

// takeovers makes a new bundle wait until those that it clashes with are gone.
func (o *ordering) takeovers() []edge {
	var edges []edge
	var leaving, hostile []int
	for i, m := range o.moves {
		if m.From != nil && m.From != m.To {
			if leaving = append(leaving, i); hasConflicts(m.From.Bundle) {
				hostile = append(hostile, i)
			}
		}
	}
	for i, m := range o.moves {
		if m.To == nil || m.To == m.From || len(leaving) == 0 {
			continue
		}
		for _, api := range m.To.Bundle.Provides {
			for _, owner := range o.hop.State.Providing(api) {
				if j, ok := o.index[owner.Bundle.Package]; ok {
					edges = append(edges, edge{i, j})
				}
			}
		}
		rivals := hostile
		if hasConflicts(m.To.Bundle) {
			rivals = leaving
		}
		for _, j := range rivals {
			if o.clash(m.To.Bundle, o.moves[j].From.Bundle) {
				edges = append(edges, edge{i, j})
			}
		}
	}
	return edges
}

func (p *Plan) clash(a, b *model.Bundle) bool {
	return conflicts(p.End(), a, b) || conflicts(p.End(), b, a)
}

// dependencies makes a bundle wait for what it uses, and a removal for the
// moves of its users.
func (o *ordering) dependencies() (hard, soft []edge) {
	add := func(e edge, first bool) {
		if first {
			hard = append(hard, e)
		} else {
			soft = append(soft, e)
		}
	}
	for i, m := range o.moves {
		if m.To != nil {
			o.reach(o.hop.After, m.To.Bundle, o.changes, func(name string, first bool) { add(edge{i, o.index[name]}, first) })
		} else {
			o.reach(o.hop.State, m.From.Bundle, o.changes, func(name string, first bool) {
				if j := o.index[name]; o.moves[j].To == nil {
					add(edge{j, i}, first)
				}
			})
		}
	}
	return hard, soft
}

// courtesies makes a provider that stops meeting a need wait for the dependent's
// own move, or else for the provider that takes its place.
func (o *ordering) courtesies() []edge {
	var edges []edge
	for _, dependent := range o.hop.State.Installed {
		for l := range o.links(o.hop.State, dependent.Bundle) {
			for _, provider := range l.providers {
				i, ok := o.index[provider.Bundle.Package]
				if !ok || !l.orders() {
					continue
				}
				if to := o.moves[i].To; to != nil && (l.target == nil || l.target.Matches(to.Bundle)) {
					continue
				}
				first := []*request.Installed{dependent}
				if l.target != nil && o.hop.After.Find(dependent.Bundle.Package) == dependent {
					first = o.hop.After.Matching(l.target)
				}
				for _, other := range first {
					if j, ok := o.index[other.Bundle.Package]; ok {
						edges = append(edges, edge{i, j})
					}
				}
			}
		}
	}
	return edges
}

// ties numbers the changing packages so that two share a number when a step of
// one must wait for the earlier hops of the other. Two that only use the same
// unchanging package are not tied.
func (p *Plan) ties(moves [][]Move) func(name string) int {
	items := make(map[string]int)
	var sets disjoint.Sets
	for _, m := range slices.Concat(moves...) {
		if _, ok := items[m.subject().Bundle.Package]; !ok {
			items[m.subject().Bundle.Package] = sets.Add()
		}
	}
	tie := func(name string) int { return sets.Find(items[name]) }
	if len(items) < 2 {
		return tie
	}
	changes := func(name string) bool { _, ok := items[name]; return ok }
	join := func(a, b string) { sets.Join(items[a], items[b]) }

	owners := make(map[model.API]string)
	var gone []*model.Bundle
	for i, h := range p.Hops {
		for _, m := range moves[i] {
			if m.From != nil {
				gone = append(gone, m.From.Bundle)
				for _, api := range m.From.Bundle.Provides {
					if owner, ok := owners[api]; ok {
						join(owner, m.From.Bundle.Package)
					}
					owners[api] = m.From.Bundle.Package
				}
			}
		}
		for _, m := range moves[i] {
			if m.To == nil {
				continue
			}
			for _, api := range m.To.Bundle.Provides {
				if owner, ok := owners[api]; ok {
					join(owner, m.To.Bundle.Package)
				}
			}
			for _, b := range gone {
				if p.clash(b, m.To.Bundle) {
					join(b.Package, m.To.Bundle.Package)
				}
			}
		}
		for _, state := range []*rules.State{h.State, h.After} {
			for _, there := range state.Installed {
				if name := there.Bundle.Package; changes(name) {
					p.reach(state, there.Bundle, changes, func(used string, _ bool) { join(name, used) })
				}
			}
		}
	}
	return tie
}
