// Package rules states one hop as a problem: the bundles that a request can
// reach, in order of preference, and the facts that bind them.
package rules

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// Hop is a problem, and what its variables and facts stand for.
type Hop struct {
	Request *request.Request
	State   *State
	Problem solve.Problem
	Nodes   []Node  // by variable
	Facts   []Fact  // by fact
	Slots   []*Slot // the installs in order, the removals, the installed, then what may be added

	vetoes  []*Veto
	slots   map[string]*Slot
	added   map[*model.Bundle]solve.Var // the nodes of open slots
	options map[optionsKey]solve.List
	merged  map[factKey]solve.Fact
	apis    apiIndex
	repairs []solve.Fact
}

// Node is a bundle that the hop may end with.
type Node struct {
	Offer    // without a channel for an installed bundle
	Slot     *Slot
	Excluded solve.Fact // what rules it out by itself, if anything
}

// Slot is a package, and the nodes that may fill it.
type Slot struct {
	Package   string
	Install   *request.Install   // or nil
	Installed *request.Installed // or nil
	Remove    bool
	Choices   Choices     // for an install
	Vars      []solve.Var // for an install or an installed package, best first
	Stay      solve.Var   // the installed bundle, if any
	Root      solve.Fact  // that it is requested, installed or removed, if it is
	Veto      *Veto       // why it may not change, or nil
}

// Open reports whether any bundle of the package may be added as a dependency.
func (s *Slot) Open() bool { return s.Install == nil && s.Installed == nil && !s.Remove }

// Fact is the meaning of a solve.Fact. tenonv1.FactKind says which fields are set.
type Fact struct {
	Kind       tenonv1.FactKind // unspecified for a wish, which binds nothing
	Slot       *Slot
	Vars       []solve.Var
	Others     []solve.Var
	Constraint *model.Constraint
	Target     *model.Target
	APIs       []model.API
	Reason     string
	Detail     string // of an exclusion: the bundle's fault, or how the cluster misfits
	Demand     bool   // it holds only if it is admitted
}

// factKey identifies a fact that several bundles of a package can share.
type factKey struct {
	slot       *Slot
	constraint *model.Constraint
	reason     string
	detail     string
}

// Veto forbids a change that a solved hop turned out unable to make. Resources
// and configuration are checked after the choice, so that they never steer it
// to an older version.
type Veto struct {
	Package string
	// Target is set where the package may change, but without this recommended
	// or unmet dependency.
	Target *model.Target

	Reason    string
	Bundle    *model.Bundle     // the bundle at fault: the package's, or one that it brings
	Resources []*model.Resource // those that the cluster does not support
	Problems  []string          // with its configuration
}

// Build states the next hop from a state.
func Build(ctx context.Context, r *request.Request, state *State, vetoes []*Veto) (*Hop, error) {
	h := &Hop{Request: r, State: state, vetoes: vetoes}
	h.addSlots(ctx)
	h.addRoots()
	// Expanding a node may add more.
	for v := solve.Var(1); int(v) < len(h.Nodes); v++ {
		if v%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err := h.expand(ctx, v); err != nil {
			return nil, err
		}
	}
	h.admitRepairs()
	for _, s := range h.Slots {
		if len(s.Vars) > 1 {
			h.Problem.AtMost(solve.Always, 1, h.Problem.NewList(s.Vars...))
		}
	}
	h.forbidExcluded()
	if len(h.Slots) > 1 {
		h.separateConflicts()
		h.separateProviders()
	}
	return h, ctx.Err()
}

// Slot returns the slot of a package, or nil if the hop does not reach it.
func (h *Hop) Slot(name string) *Slot {
	if h.slots != nil {
		return h.slots[name]
	}
	for _, s := range h.Slots {
		if s.Package == name {
			return s
		}
	}
	return nil
}

// slot returns the slot of a package, made if need be.
func (h *Hop) slot(name string) *Slot {
	s := h.Slot(name)
	if s != nil {
		return s
	}
	s = &Slot{Package: name}
	h.Slots = append(h.Slots, s)
	if h.slots != nil {
		h.slots[name] = s
	} else if len(h.Slots) > scanUpTo {
		h.slots = make(map[string]*Slot)
		for _, known := range h.Slots {
			h.slots[known.Package] = known
		}
	}
	return s
}

func (h *Hop) addNode(s *Slot, offer Offer) solve.Var {
	v := h.Problem.NewVar()
	h.Nodes = append(h.Nodes, Node{Offer: offer, Slot: s})
	s.Vars = append(s.Vars, v)
	return v
}

// AddFact gives f a number. It binds nothing until a rule has that number.
func (h *Hop) AddFact(f Fact) solve.Fact {
	h.Facts = append(h.Facts, f)
	return h.Problem.NewFact()
}

// share adds v to the fact that other bundles of its package have made for the
// same cause, or else makes that fact from f.
func (h *Hop) share(v solve.Var, f Fact) solve.Fact {
	f.Slot = h.Nodes[v].Slot
	key := factKey{f.Slot, f.Constraint, f.Reason, f.Detail}
	id, ok := h.merged[key]
	if !ok {
		if h.merged == nil {
			h.merged = make(map[factKey]solve.Fact)
		}
		id = h.AddFact(f)
		h.merged[key] = id
	}
	// A bundle may state one constraint twice.
	if vars := h.Facts[id].Vars; len(vars) == 0 || vars[len(vars)-1] != v {
		h.Facts[id].Vars = append(vars, v)
	}
	return id
}

// Vetoed reports whether the hop was built under any veto.
func (h *Hop) Vetoed() bool { return len(h.vetoes) > 0 }

// Veto returns the veto on a package's change, or on its dependency on t.
func (h *Hop) Veto(name string, t *model.Target) *Veto {
	for _, v := range h.vetoes {
		if v.Package == name && v.Target.Equal(t) {
			return v
		}
	}
	return nil
}
