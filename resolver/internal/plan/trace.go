package plan

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// cause is what brought a bundle into a plan: a change to a package or, with a
// target, that package's recommended or unmet dependency.
type cause struct {
	pkg    string
	target *model.Target
}

// tracer follows picks back to their causes.
type tracer struct {
	hops []*Hop
	// needs has, for each hop and pick, the needs and wishes that it meets: first
	// the one that the walk picked it for, then those that nothing else meets.
	needs map[*Hop]map[solve.Var][]solve.Pick
	seen  map[hopVar]bool
}

type hopVar struct {
	hop *Hop
	v   solve.Var
}

func newTracer(hops []*Hop) *tracer {
	return &tracer{hops, make(map[*Hop]map[solve.Var][]solve.Pick), make(map[hopVar]bool)}
}

// causes returns all that brought b, the walk's own cause first. It leaves out
// trails that earlier calls followed, so only the first call is sure to find one.
func (t *tracer) causes(b *model.Bundle, first bool) []cause {
	h := arrival(t.hops, b)
	if h == nil {
		return []cause{{pkg: b.Package}}
	}
	var all []cause
	for i, c := range t.follow(h, h.Picked(h.Slot(b.Package)), b.Package, first) {
		s := h.Slot(c.pkg)
		if c.target == nil && s.Install == nil && !s.Remove && s.Installed != nil && t.hops[0].State.Find(c.pkg) == nil {
			all = append(all, t.causes(s.Installed.Bundle, first && i == 0)...) // an earlier hop added this dependency
		} else {
			all = append(all, c)
		}
	}
	return all
}

// follow returns the causes of a pick. A refusal must undo some change, or the
// hop would be solved for ever. So where the first trail ends or runs in a circle,
// the cause is its last package that is requested or installed.
func (t *tracer) follow(h *Hop, v solve.Var, last string, first bool) []cause {
	s := h.Candidates[v].Slot
	if !s.Open() && s.Neighbor == nil {
		last = s.Package
	}
	needs := t.needsOf(h)[v]
	if seen := t.seen[hopVar{h, v}]; len(needs) == 0 || seen && first {
		return []cause{{pkg: last}}
	} else if seen {
		return nil
	}
	t.seen[hopVar{h, v}] = true
	var causes []cause
	for i, need := range needs {
		f, dependent := h.Facts[need.Fact], need.For
		if f.Kind == rules.Wish || f.Demand {
			causes = append(causes, cause{f.Slot.Package, f.Target})
			continue
		}
		if h.IsCurrent(dependent) {
			// The need is met today, so its provider must be leaving.
			provider := h.Slot(h.State.Matching(f.Target)[0].Package)
			if dependent = h.Picked(provider); dependent == 0 {
				causes = append(causes, cause{pkg: provider.Package})
				continue
			}
		}
		causes = append(causes, t.follow(h, dependent, last, first && i == 0)...)
	}
	return causes
}

func (t *tracer) needsOf(h *Hop) map[solve.Var][]solve.Pick {
	if needs, ok := t.needs[h]; ok {
		return needs
	}
	needs := make(map[solve.Var][]solve.Pick)
	for _, pick := range h.Solution.Picks {
		if pick.For != 0 {
			needs[pick.Var] = []solve.Pick{pick}
		}
	}
	for id := range solve.Fact(len(h.Facts)) {
		f := h.Facts[id]
		dependent, provider := slices.IndexFunc(f.Vars, h.Solution.Picked), slices.IndexFunc(f.Others, h.Solution.Picked)
		if f.Kind != rules.Requires && f.Kind != rules.Wish || !h.Solution.Holds(id) || dependent < 0 || provider < 0 ||
			slices.ContainsFunc(f.Others[provider+1:], h.Solution.Picked) {
			continue
		}
		need := solve.Pick{Var: f.Others[provider], For: f.Vars[dependent], Fact: id}
		s := h.Candidates[need.Var].Slot
		// An installed dependency moves for a requirement that its bundle does not meet.
		movesFor := s.Install == nil && s.Installed != nil && f.Kind == rules.Requires && !slices.Contains(f.Others, s.Current)
		if movesFor || s.Open() && need != needs[need.Var][0] {
			needs[need.Var] = append(needs[need.Var], need)
		}
	}
	t.needs[h] = needs
	return needs
}
