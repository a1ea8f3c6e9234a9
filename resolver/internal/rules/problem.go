// Package rules states one hop as a problem for the solver: the candidates that
// a request can reach from a state, in order of preference, and the facts that
// bind them.
//
// Each kind of fact, in package terms and then as a formula over candidates:
//
//	requested   an install takes one of its candidates      a1 ∨ a2 ∨ ...
//	installed   a package stays, or takes a successor       current ∨ a1 ∨ ...
//	removed     the installed bundle goes                   ¬current
//	requires    a bundle needs one of those that match      a → b1 ∨ b2 ∨ ...
//	conflicts   a bundle forbids all those that match       ¬(a ∧ b), for each b
//	shared API  an API has one provider                     ¬(a ∧ b), for each pair
//	excluded    a bundle cannot be added, whatever else is  ¬a
//
// That a package has at most one bundle is taken for granted.
package rules

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Input is all that a hop's problem depends on. Build keeps none of it but
// Request and State.
type Input struct {
	Request *request.Request
	State   *state.State
	History History
	Barred  Barred
	Pilot   *Pilot // or nil
	Guides  Guides
	Offered Offered // needed under OLM v0
}

// History has, by package, the changes that earlier hops made.
type History map[string][]state.Change

// Barred is what a hop must leave undone, whatever would fit.
type Barred interface {
	// Change reports whether a package must stay as it is.
	Change(name string) bool
	// Addition reports whether nothing may be added for a package's recommended or
	// unmet dependency on t.
	Addition(name string, t *model.Target) bool
}

// Problem is one hop's problem, and what its variables and facts stand for.
type Problem struct {
	Request    *request.Request
	State      *state.State
	Clauses    solve.Problem
	Candidates []Candidate // by variable
	Facts      []*Fact     // by fact
	Slots      []*Slot     // the installs in order, the removals, the installed, then what may be added

	slots map[string]*Slot
}

// Candidate is a bundle that the hop may end with.
type Candidate struct {
	Offer    // an installed bundle has no channel
	Slot     *Slot
	Excluded solve.Fact // what rules it out by itself, if anything
}

// Slot is one package's place in a problem. At most one candidate fills it.
type Slot struct {
	Package   string
	Install   *request.Install // or nil
	Installed *state.Installed // or nil
	Neighbor  *model.Neighbor  // set if it is in another scope, and so not among Slots
	Remove    bool
	Barred    bool        // it must stay as it is
	Choices   Choices     // for an install; only the best offer, if it is certain to be taken
	Vars      []solve.Var // its candidates; best first, unless it is open
	Current   solve.Var   // the installed bundle, if any
	Root      solve.Fact  // that it is requested, installed or removed, if it is

	place  int                    // in Slots
	shared map[factKey]solve.Fact // the facts that its candidates can have in common
}

// Open reports whether any bundle of the package may be added as a dependency.
func (s *Slot) Open() bool { return s.Install == nil && s.Installed == nil && !s.Remove }

// The kinds of fact.
const (
	Wish      = tenonv1.FactKind_FACT_KIND_UNSPECIFIED // a recommendation, which binds nothing
	Requested = tenonv1.FactKind_FACT_KIND_REQUESTED
	Installed = tenonv1.FactKind_FACT_KIND_INSTALLED
	Removed   = tenonv1.FactKind_FACT_KIND_REMOVED
	Picked    = tenonv1.FactKind_FACT_KIND_PICKED // only explanations state these
	Requires  = tenonv1.FactKind_FACT_KIND_REQUIRES
	Conflicts = tenonv1.FactKind_FACT_KIND_CONFLICTS
	SharedAPI = tenonv1.FactKind_FACT_KIND_SHARED_API
	Excluded  = tenonv1.FactKind_FACT_KIND_EXCLUDED
)

// Fact is the meaning of a solve.Fact.
type Fact struct {
	Kind       tenonv1.FactKind
	Demand     bool        // it holds only if it can with the demands before it
	Barred     bool        // it is the exclusion of a barred slot
	Slot       *Slot       // the package that it is about; nil for a shared API
	Vars       []solve.Var // the candidates of that package that it holds for
	Others     []solve.Var // those that they need or forbid, or that share the APIs
	Constraint *model.Constraint
	Target     *model.Target
	APIs       []model.API

	// For any other exclusion:
	Reason string // as in a package's status
	Detail string // the bundle's fault, or how the cluster fails Constraint
}

// Slot returns the slot of a package, or nil if the hop does not reach it.
func (p *Problem) Slot(name string) *Slot { return p.slots[name] }

// Installs returns the slots of the request's installs, in order.
func (p *Problem) Installs() []*Slot { return p.Slots[:len(p.Request.Installs)] }

// IsCurrent reports whether v is a bundle that is installed before the hop.
func (p *Problem) IsCurrent(v solve.Var) bool { return v == p.Candidates[v].Slot.Current }

// Clashing returns, by variable, whether a conflict or a shared API is about it.
func (p *Problem) Clashing() []bool {
	clashing := make([]bool, len(p.Candidates))
	for _, f := range p.Facts {
		if f.Kind == Conflicts || f.Kind == SharedAPI {
			for _, v := range slices.Concat(f.Vars, f.Others) {
				clashing[v] = true
			}
		}
	}
	return clashing
}
