package plan

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// doubts holds the packages whose picks a refusal could change: those that
// compete with others for their bundle, and whatever relies on one of them.
type doubts struct {
	doubtful   map[string]bool
	dependents map[string][]string // by package: those whose needs its picks meet
	provided   map[model.API]bool  // by any candidate, also with any version
	readsAPIs  bool                // layers depend on which APIs the picks provide
}

func newDoubts(hops []*Hop) *doubts {
	r := hops[0].Request
	d := &doubts{
		doubtful: make(map[string]bool), dependents: make(map[string][]string), provided: make(map[model.API]bool),
		readsAPIs: r.Config != nil && r.Config.ReadsAPIs(),
	}
	var contested []string
	for _, h := range hops {
		contested = append(contested, d.read(h)...)
	}
	for _, name := range contested {
		d.add(name)
	}
	return d
}

// read notes who relies on whom in a hop. It returns the packages whose pick is
// not their first choice, or could be displaced by another's.
func (d *doubts) read(h *Hop) (contested []string) {
	takesFirst := func(vars []solve.Var) bool {
		i := slices.IndexFunc(vars, func(v solve.Var) bool { return h.Candidates[v].Excluded == 0 })
		return i < 0 || h.Solution.Picked(vars[i])
	}
	picks, clashing := make(map[*rules.Slot]solve.Var), h.Clashing()
	for _, pick := range h.Solution.Picks {
		s := h.Candidates[pick.Var].Slot
		if picks[s] = pick.Var; clashing[pick.Var] || s.Remove || !s.Open() && !takesFirst(s.Vars) {
			contested = append(contested, s.Package)
		}
	}
	for _, f := range h.Facts {
		if f.Kind != rules.Requires && f.Kind != rules.Wish {
			continue
		}
		inForce := slices.ContainsFunc(f.Vars, h.Solution.Picked)
		if inForce && !takesFirst(f.Others) {
			contested = append(contested, f.Slot.Package)
		}
		suits := make(map[*rules.Slot]bool)
		for _, v := range f.Others {
			if s := h.Candidates[v].Slot; picks[s] == v {
				if suits[s] = true; inForce {
					d.dependents[s.Package] = append(d.dependents[s.Package], f.Slot.Package)
				}
			}
		}
		for _, v := range f.Others {
			if s := h.Candidates[v].Slot; picks[s] != 0 && !suits[s] {
				suits[s], contested = true, append(contested, s.Package)
			}
		}
	}
	for _, c := range h.Candidates[1:] {
		for _, api := range c.Bundle.Provides {
			d.provided[api], d.provided[api.WithAnyVersion()] = true, true
		}
	}
	return contested
}

// add puts a package in doubt, and all that relies on it.
func (d *doubts) add(name string) {
	if !d.doubtful[name] {
		d.doubtful[name] = true
		for _, dependent := range d.dependents[name] {
			d.add(dependent)
		}
	}
}

// certain reports whether a refusal would be due whatever else is refused.
func (d *doubts) certain(r *Refusal) bool {
	curable := len(r.Problems) > 0 && d.readsAPIs ||
		slices.ContainsFunc(r.Resources, func(resource *model.Resource) bool { return d.provided[resource.API] })
	return !curable && !d.doubtful[r.Package] && !d.doubtful[r.Bundle.Package]
}
