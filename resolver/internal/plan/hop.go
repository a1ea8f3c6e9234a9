package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Hop is one hop, solved. Its problem's State is the state before it.
type Hop struct {
	*rules.Problem
	Number   int // from 1
	Solution solve.Solution
	Changes  []state.Change // the removals, and then in the order of the walk
	After    *state.State

	refused refusals
}

func solveHop(ctx context.Context, in rules.Input, number int, refused refusals) (*Hop, error) {
	in.Barred = refused
	problem, err := rules.Build(ctx, in)
	if err != nil {
		return nil, err
	}
	h := &Hop{Problem: problem, Number: number, refused: refused}
	if h.Solution, err = h.Clauses.Solve(ctx); err != nil {
		return nil, fmt.Errorf("hop %d: %w", number, err)
	}
	for _, s := range h.Slots {
		if s.Remove && s.Installed != nil && !h.Solution.Picked(s.Current) {
			h.Changes = append(h.Changes, state.Change{From: s.Installed})
		}
	}
	for _, pick := range h.Solution.Picks {
		if !h.IsCurrent(pick.Var) {
			h.Changes = append(h.Changes, changeTo(&h.Candidates[pick.Var]))
		}
	}
	h.After = h.State.After(h.Changes)
	return h, nil
}

func changeTo(c *rules.Candidate) state.Change {
	from, to := c.Slot.Installed, &state.Installed{
		Bundle: c.Bundle, Listed: c.Bundle, Origin: tenonv1.Origin_ORIGIN_DEPENDENCY,
		Source: state.Source{Catalog: c.Bundle.Catalog.Name(), Channel: c.Channel.Name},
	}
	if from != nil {
		to.Health, to.Applied, to.Origin = from.Health, from.Applied, from.Origin
	}
	if c.Slot.Install != nil {
		to.Origin = tenonv1.Origin_ORIGIN_REQUESTED
	}
	return state.Change{From: from, To: to}
}

// advance turns the hop's input into that of the next.
func (h *Hop) advance(in *rules.Input) {
	if in.State = h.After; in.History == nil {
		in.History = make(rules.History, len(h.Changes))
	}
	for _, c := range h.Changes {
		name := c.Subject().Package
		in.History[name] = append(in.History[name], c)
	}
}

// arrivals returns the bundles that the hop brings.
func (h *Hop) arrivals() []check.Subject {
	subjects := make([]check.Subject, 0, len(h.Changes))
	for _, c := range h.Changes {
		if c.To != nil {
			subjects = append(subjects, check.Subject{Installed: c.To, Install: h.Slot(c.To.Package).Install})
		}
	}
	return subjects
}

// Picked returns the candidate that fills a slot, or zero.
func (h *Hop) Picked(s *rules.Slot) solve.Var {
	for _, v := range s.Vars {
		if h.Solution.Picked(v) {
			return v
		}
	}
	return 0
}

// Refusal returns why a package must stay as it is in this hop, or nil.
func (h *Hop) Refusal(name string) *Refusal { return h.refused.find(name, nil) }

// blocks reports whether what was asked of a slot cannot be done.
func (h *Hop) blocks(s *rules.Slot) bool {
	switch {
	case s.Remove:
		return h.Picked(s) != 0
	case s.Installed == nil:
		return s.Install != nil && h.Picked(s) == 0
	default:
		// An upgrade that is refused one hop only waits. A bad configuration blocks.
		return s.Choices.Miss != "" || s.Barred && len(h.Refusal(s.Package).Problems) > 0
	}
}

// reachesGoal reports whether an install has its goal after the hop, or a later
// prerelease that a dependency called for.
func (h *Hop) reachesGoal(s *rules.Slot) bool {
	goal := s.Choices.Goal
	if v := h.Picked(s); v != 0 && goal != nil && h.Candidates[v].Bundle.Preview && !s.Install.Pinned() {
		return h.Candidates[v].Bundle.Version.Compare(goal.Version) >= 0
	}
	return h.After.Has(goal)
}

// fallsShort reports whether an install took less than its best offer. A skipped
// bundle is offered last, though it may be the goal.
func (h *Hop) fallsShort(s *rules.Slot) bool {
	return len(s.Choices.Offers) > 0 && !h.blocks(s) && !h.Solution.Picked(s.Vars[0]) && !h.reachesGoal(s)
}

// isFinal reports whether another hop would certainly change nothing.
func (h *Hop) isFinal() bool {
	if len(h.refused) > 0 || h.changesWhatBinds() {
		return false
	}
	for f := range h.Facts {
		if !h.Solution.Holds(solve.Fact(f)) {
			return false
		}
	}
	return !slices.ContainsFunc(h.Installs(), func(s *rules.Slot) bool { return len(s.Choices.Offers) > 0 && !h.reachesGoal(s) })
}

// changesWhatBinds reports whether a constraint may read differently after the
// hop: a bundle takes an API over from the platform, or a rule reads the APIs.
func (h *Hop) changesWhatBinds() bool {
	if !h.State.HasPlatform() {
		return false
	}
	takesOver := func(c state.Change) bool { return c.To != nil && slices.ContainsFunc(c.To.Provides, h.State.Platform) }
	readsAPIs := func(i *state.Installed) bool {
		return slices.ContainsFunc(i.Constraints, (*model.Constraint).ReadsAPIs)
	}
	return slices.ContainsFunc(h.Changes, takesOver) ||
		h.After.Cluster != h.State.Cluster && slices.ContainsFunc(h.After.Installed, readsAPIs)
}
