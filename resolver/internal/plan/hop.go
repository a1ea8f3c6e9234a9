package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// Hop is one hop, solved.
type Hop struct {
	*rules.Hop
	Number   int
	Solution solve.Solution
	Moves    []Move // the removals, and then in the order of the walk
	After    *rules.State
}

// Move is a change to one package. From is nil for an install, and To for a removal.
type Move struct {
	From, To *request.Installed
	node     solve.Var
}

func (m Move) upgrades() bool { return m.From != nil && m.To != nil && m.From != m.To }

// subject returns the bundle that the move's step names.
func (m Move) subject() *request.Installed {
	if m.To != nil {
		return m.To
	}
	return m.From
}

// takeHop solves a hop, again after each veto that its resources call for.
func (p *Plan) takeHop(ctx context.Context, state *rules.State, number int, vetoes []*rules.Veto) (*Hop, error) {
	vetoes = slices.Clip(vetoes)
	for {
		built, err := rules.Build(ctx, p.Request, state, vetoes)
		if err != nil {
			return nil, err
		}
		p.Solves++
		h := &Hop{Hop: built, Number: number}
		if h.Solution, err = h.Problem.Solve(ctx); err != nil {
			return nil, fmt.Errorf("hop %d: %w", number, err)
		}
		h.readMoves()
		veto := h.checkResources()
		if veto == nil {
			return h, nil
		}
		vetoes = append(vetoes, veto)
	}
}

func (h *Hop) readMoves() {
	for _, s := range h.Slots {
		if s.Remove && s.Installed != nil && !h.Solution.Picked(s.Stay) {
			h.Moves = append(h.Moves, Move{From: s.Installed})
		}
	}
	installed := make([]*request.Installed, 0, len(h.Solution.Picks))
	for _, pick := range h.Solution.Picks {
		n := &h.Nodes[pick.Var]
		from := n.Slot.Installed
		if h.Stays(pick.Var) {
			installed = append(installed, from)
			continue
		}
		to := &request.Installed{
			Bundle: n.Bundle, Entry: n.Bundle, Catalog: n.Bundle.Catalog.Name(), Channel: n.Channel.Name,
			Origin: tenonv1.Origin_ORIGIN_DEPENDENCY, Hop: h.Number, Previous: from,
		}
		if n.Slot.Install != nil {
			to.Origin = tenonv1.Origin_ORIGIN_REQUESTED
		}
		if from != nil {
			to.Health, to.Config = from.Health, from.Config
		}
		installed = append(installed, to)
		h.Moves = append(h.Moves, Move{from, to, pick.Var})
	}
	if h.After = h.State; len(h.Moves) > 0 {
		request.Sort(installed)
		h.After = h.State.Next(installed)
	}
}

// checkResources vetoes the first change that brings a required resource whose
// API the cluster will not serve.
func (h *Hop) checkResources() *rules.Veto {
	if !h.State.Cluster.KnowsAPIs() {
		return nil
	}
	for _, m := range h.Moves {
		if m.To == nil {
			continue
		}
		if missing := h.Unsupported(m.To.Bundle); len(missing) > 0 {
			veto := h.blame(m.node)
			veto.Reason, veto.Bundle, veto.Resources = tenonv1.ReasonRequiredResourceNotSupported, m.To.Bundle, missing
			return veto
		}
	}
	return nil
}

// Unsupported returns the required resources of b that could not be applied
// after the hop.
func (h *Hop) Unsupported(b *model.Bundle) []*model.Resource {
	var missing []*model.Resource
	for i := range b.Resources {
		r := &b.Resources[i]
		if !h.After.Supports(r) && !b.HasAPI(r.API) && h.Request.Policy.ResourceIntent(r) == tenonv1.Intent_INTENT_REQUIRED {
			missing = append(missing, r)
		}
	}
	return missing
}

// Picked returns the node that fills a slot, or zero.
func (h *Hop) Picked(s *rules.Slot) solve.Var {
	for _, v := range s.Vars {
		if h.Solution.Picked(v) {
			return v
		}
	}
	return 0
}

func (h *Hop) installs() []*rules.Slot { return h.Slots[:len(h.Request.Installs)] }

// blocks reports whether what was asked of a slot cannot be done.
func (h *Hop) blocks(s *rules.Slot) bool {
	switch {
	case s.Remove:
		return h.Picked(s) != 0
	case s.Installed == nil:
		return s.Install != nil && h.Picked(s) == 0
	default:
		return s.Choices.Miss != "" || s.Veto != nil && s.Veto.Reason == tenonv1.ReasonInvalidConfig
	}
}

// short reports whether an install took less than its best offer. A skipped
// bundle is offered last, though it may be where the install wants to end.
func (h *Hop) short(s *rules.Slot) bool {
	return len(s.Choices.Offers) > 0 && !h.blocks(s) && !h.Solution.Picked(s.Vars[0]) && h.Nodes[h.Picked(s)].Bundle != s.Choices.Best
}

// settled reports whether another hop would certainly move nothing.
func (h *Hop) settled() bool {
	if h.Vetoed() || h.After.Unsettles(h.State) {
		return false
	}
	for f := range h.Facts {
		if !h.Solution.Holds(solve.Fact(f)) {
			return false
		}
	}
	for _, s := range h.installs() {
		if len(s.Choices.Offers) > 0 && h.Nodes[h.Picked(s)].Bundle != s.Choices.Best {
			return false
		}
	}
	return true
}
