package plan

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

// configs holds the configuration of each bundle that has one, merged once.
type configs map[*model.Bundle]config.Result

// configured reports whether the request sets a package's configuration: it is
// an install or a dependency, and is not blocked.
func (p *Plan) configured(there *request.Installed) bool {
	last := p.last()
	s := last.Slot(there.Bundle.Package)
	return !p.Request.Unconfigured && !last.blocks(s) && (s.Install != nil || there.Origin == tenonv1.Origin_ORIGIN_DEPENDENCY)
}

func (p *Plan) config(ctx context.Context, there *request.Installed) (config.Result, error) {
	if !p.configured(there) {
		return config.Result{}, nil
	}
	if known, ok := p.configs[there.Bundle]; ok {
		return known, nil
	}
	in := config.Input{Bundle: there.Bundle, Cluster: p.Request.Cluster, Applied: there.Config}
	if from := there.Previous; from != nil && from.Hop > 0 && p.configs[from.Bundle].Config != nil {
		// A caller will have stored the hash of the step before, which is made first.
		in.Applied = &tenonv1.AppliedConfig{Hash: p.configs[from.Bundle].Config.Hash, Layers: there.Config.GetLayers()}
	}
	in.Catalog, _ = p.source(there)
	if install := p.last().Slot(there.Bundle.Package).Install; install != nil {
		in.Own = install.Config
	}
	result, err := p.Request.Config.Merge(ctx, in)
	if err == nil && result.Config != nil {
		if p.configs == nil {
			p.configs = make(configs)
		}
		p.configs[there.Bundle] = result
	}
	return result, err
}

// checkConfigs vetoes what brings the first bundle of the end state whose
// configuration is invalid.
func (p *Plan) checkConfigs(ctx context.Context) (*rules.Veto, error) {
	last := p.last()
	for _, pick := range last.Solution.Picks {
		there := last.After.Find(last.Nodes[pick.Var].Slot.Package)
		result, err := p.config(ctx, there)
		if err != nil {
			return nil, err
		}
		if len(result.Problems) > 0 {
			veto := p.blame(there)
			veto.Reason, veto.Bundle, veto.Problems = tenonv1.ReasonInvalidConfig, there.Bundle, result.Problems
			return veto, nil
		}
	}
	return nil, nil
}

// blame returns a veto on what brought a bundle into the plan.
func (p *Plan) blame(there *request.Installed) *rules.Veto {
	name := there.Bundle.Package
	if there.Hop == 0 {
		return &rules.Veto{Package: name}
	}
	h := p.Hops[there.Hop-1]
	veto := h.blame(h.Moves[slices.IndexFunc(h.Moves, func(m Move) bool { return m.To == there })].node)
	if s := h.Slot(veto.Package); veto.Target == nil && s.Install == nil && !s.Remove && p.Today().Find(s.Package) == nil && s.Installed != nil {
		return p.blame(s.Installed) // a dependency that an earlier hop added
	}
	return veto
}
