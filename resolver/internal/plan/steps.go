package plan

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// addSteps adds the plan's steps, hop by hop, each after those that it waits for.
func (p *Plan) addSteps(ctx context.Context, out *tenonv1.ResolveResponse) error {
	moves, err := p.movesByHop(ctx)
	if err != nil {
		return err
	}
	tie := func(string) int { return 0 }
	if len(moves) > 1 {
		tie = p.ties(moves)
	}
	var latest map[int][]string // by tie: the steps of its latest hop
	for i, h := range p.Hops[:len(moves)] {
		waits, cycles := p.order(h, moves[i])
		starts := make([]int, len(waits))
		for j := range starts {
			starts[j] = j
		}
		steps := make([]*tenonv1.Step, len(waits))
		for _, j := range waits.sorted(starts...) {
			step, err := p.step(ctx, h, moves[i][j])
			if err != nil {
				return err
			}
			step.After = slices.Clone(latest[tie(step.Package)])
			slices.Sort(waits[j])
			for _, earlier := range slices.Compact(waits[j]) {
				step.After = append(step.After, steps[earlier].Id)
			}
			steps[j], out.Steps = step, append(out.Steps, step)
		}
		for _, cycle := range cycles {
			warnOfCycle(out, steps, cycle)
		}
		if i == len(moves)-1 {
			break
		}
		if latest == nil {
			latest = make(map[int][]string)
		}
		for _, step := range steps {
			delete(latest, tie(step.Package))
		}
		for _, step := range steps {
			latest[tie(step.Package)] = append(latest[tie(step.Package)], step.Id)
		}
	}
	return nil
}

// movesByHop returns the moves of each hop. A reconfiguration is a move of the
// first hop from a bundle to itself.
func (p *Plan) movesByHop(ctx context.Context) ([][]Move, error) {
	moves := make([][]Move, len(p.Hops))
	for i, h := range p.Hops {
		moves[i] = slices.Clip(h.Moves)
	}
	for _, there := range p.End().Installed {
		if there.Hop > 0 {
			continue
		}
		result, err := p.config(ctx, there)
		if err != nil {
			return nil, err
		}
		if result.Reconfigure {
			moves[0] = append(moves[0], Move{From: there, To: there})
		}
	}
	return moves, nil
}

func (p *Plan) step(ctx context.Context, h *Hop, m Move) (*tenonv1.Step, error) {
	there := m.subject()
	b := there.Bundle
	step := &tenonv1.Step{
		Package: b.Package, Bundle: b.Name, Version: b.Version.String(), Image: b.Image, Origin: p.origin(there),
		Hop: uint32(h.Number), ResourceList: tenonv1.ResourceList_RESOURCE_LIST_UNKNOWN,
	}
	step.Catalog, step.Channel = p.source(there)
	switch {
	case m.To == nil:
		step.Action = tenonv1.Action_ACTION_REMOVE
	case m.To == m.From:
		step.Action = tenonv1.Action_ACTION_RECONFIGURE
	case m.From == nil:
		step.Action = tenonv1.Action_ACTION_INSTALL
	default:
		step.Action, step.Replaces = tenonv1.Action_ACTION_UPGRADE, m.From.Bundle.Name
	}
	if m.To != nil && m.To != m.From {
		step.Resources = p.resources(h.After, b)
		if b.Manifests != nil {
			step.ResourceList = tenonv1.ResourceList_RESOURCE_LIST_COMPLETE
		}
	}
	if m.To != nil {
		now, err := p.config(ctx, there)
		if err != nil {
			return nil, err
		}
		step.ConfigHash = now.Config.GetHash()
		if end := p.configs[p.End().Find(b.Package).Bundle]; step.ConfigHash != end.Config.GetHash() {
			step.Config = now.Config
		}
	}
	step.Id = stepID(step)
	return step, nil
}

func (p *Plan) resources(state *rules.State, b *model.Bundle) []*tenonv1.Resource {
	if len(b.Resources) == 0 {
		return nil
	}
	slab, list := make([]tenonv1.Resource, len(b.Resources)), make([]*tenonv1.Resource, len(b.Resources))
	for i := range b.Resources {
		list[i] = &slab[i]
		p.describeResource(list[i], &b.Resources[i], state.Supports(&b.Resources[i]))
	}
	return list
}

// skipped returns the resources of b that are left out in the end state.
func (p *Plan) skipped(b *model.Bundle) []*tenonv1.Resource {
	var list []*tenonv1.Resource
	for i := range b.Resources {
		if r := &b.Resources[i]; !p.End().Supports(r) && p.Request.Policy.ResourceIntent(r) != required {
			list = append(list, new(tenonv1.Resource))
			p.describeResource(list[len(list)-1], r, false)
		}
	}
	return list
}

func (p *Plan) describeResource(out *tenonv1.Resource, r *model.Resource, supported bool) {
	out.Api, out.Name, out.Namespace = string(r.API), r.Name, r.Namespace
	out.Intent, out.Status = p.Request.Policy.ResourceIntent(r), tenonv1.ResourceStatus_RESOURCE_STATUS_APPLY
	if !supported {
		out.Status, out.Message = tenonv1.ResourceStatus_RESOURCE_STATUS_SKIPPED, "The cluster does not serve "+string(r.API)+"."
	}
}

func warnOfCycle(out *tenonv1.ResolveResponse, steps []*tenonv1.Step, cycle []int) {
	names := make([]string, len(cycle))
	for i, member := range cycle {
		names[i] = steps[member].Package
	}
	slices.Sort(names)
	warn(out, tenonv1.ReasonDependencyCycle, names[0],
		text.List(names, "and", len(names))+" depend on each other, so their steps do not wait for each other.")
}
