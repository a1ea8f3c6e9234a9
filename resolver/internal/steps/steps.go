// Package steps turns a plan's changes into steps: their order, their ids, and
// the plan's hash.
package steps

import (
	"context"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// move is the change that one step makes. A reconfiguration has the same From and To.
type move struct {
	state.Change
	hop *plan.Hop
}

func (m move) reconfigures() bool { return m.From == m.To }

// brings reports whether the move applies a new bundle.
func (m move) brings() bool { return m.To != nil && !m.reconfigures() }

// drops reports whether the move takes an installed bundle away.
func (m move) drops() bool { return m.From != nil && !m.reconfigures() }

// Build returns a plan's steps, each after those that it waits for, and the
// packages of each dependency cycle among them.
func Build(ctx context.Context, p *plan.Plan) (steps []*tenonv1.Step, cycles [][]string, err error) {
	moves := listMoves(p)
	if len(moves) == 0 {
		return nil, nil, nil
	}
	if len(moves) == 1 {
		return []*tenonv1.Step{newStep(p, moves[0])}, nil, nil
	}
	o, err := order(ctx, p, moves)
	if err != nil {
		return nil, nil, err
	}
	made := make([]*tenonv1.Step, len(moves))
	for _, i := range o.listed {
		made[i] = newStep(p, moves[i])
		made[i].After = slices.Grow(made[i].After, len(o.waits[i]))
		for _, earlier := range o.waits[i] {
			made[i].After = append(made[i].After, made[earlier].Id)
		}
		steps = append(steps, made[i])
	}
	for _, cycle := range o.dependencyCycles {
		names := make([]string, len(cycle))
		for i, member := range cycle {
			names[i] = made[member].Package
		}
		cycles = append(cycles, names)
	}
	return steps, cycles, nil
}

// listMoves returns the moves, hop by hop. Reconfigurations end the first.
func listMoves(p *plan.Plan) []move {
	moves := make([]move, 0, len(p.Hops[0].Changes))
	for _, h := range p.Hops {
		for _, c := range h.Changes {
			moves = append(moves, move{c, h})
		}
		if h.Number > 1 {
			continue
		}
		for _, installed := range p.End().Installed {
			if p.Config(installed.Bundle).Reconfigure && p.Keeps(installed.Bundle) {
				moves = append(moves, move{state.Change{From: installed, To: installed}, h})
			}
		}
	}
	return moves
}

func newStep(p *plan.Plan, m move) *tenonv1.Step {
	b := p.Record(m.Subject())
	step := &tenonv1.Step{
		Package: b.Package, Bundle: b.Name, Version: b.Version.String(), Image: b.Image, ContentDigest: b.ContentDigest,
		Catalog: b.Source.Catalog, Channel: b.Source.Channel, Origin: b.Origin,
		Hop: uint32(m.hop.Number), ResourceList: tenonv1.ResourceList_RESOURCE_LIST_UNKNOWN,
	}
	switch {
	case m.To == nil:
		step.Action = tenonv1.Action_ACTION_REMOVE
	case m.reconfigures():
		step.Action = tenonv1.Action_ACTION_RECONFIGURE
	case m.From == nil:
		step.Action = tenonv1.Action_ACTION_INSTALL
	case p.Lowers(m.Change):
		step.Action, step.Replaces = tenonv1.Action_ACTION_DOWNGRADE, m.From.Name
	default:
		step.Action, step.Replaces = tenonv1.Action_ACTION_UPGRADE, m.From.Name
	}
	if m.brings() {
		step.Resources = report.Resources(p.Request.Policy, m.hop.After, b.Bundle)
		if b.Manifests != nil {
			step.ResourceList = tenonv1.ResourceList_RESOURCE_LIST_COMPLETE
		}
	}
	if m.To != nil {
		own := p.Config(b.Bundle).Config
		if step.ConfigHash = own.GetHash(); step.ConfigHash != p.Config(p.End().Find(b.Package).Bundle).Config.GetHash() {
			step.Config = own
		}
	}
	step.Id = stepID(step)
	return step
}
