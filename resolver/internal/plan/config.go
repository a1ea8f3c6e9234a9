package plan

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// bundleName names a bundle in any state.
type bundleName struct{ pkg, name string }

// Config returns the configuration of a bundle that the plan brings or ends
// with. It is zero unless the request sets that package's configuration.
func (p *Plan) Config(b *model.Bundle) config.Result { return p.configs[bundleName{b.Package, b.Name}] }

// configured returns the packages of the end state whose configuration the
// request sets: installs and dependencies that are not blocked. A cluster upgrade
// reconfigures nothing that it does not move.
func (p *Plan) configured() []check.Subject {
	if p.Request.Config == nil {
		return nil
	}
	last := p.Last()
	subjects := make([]check.Subject, 0, len(last.Solution.Picks))
	for _, pick := range last.Solution.Picks {
		s := last.Candidates[pick.Var].Slot
		end, install := last.After.Find(s.Package), p.Asked(s)
		if s.Neighbor != nil || last.blocks(s) || p.pilot != nil && p.Keeps(end.Bundle) {
			continue
		}
		if install != nil || end.Origin == tenonv1.Origin_ORIGIN_DEPENDENCY {
			subjects = append(subjects, check.Subject{Installed: p.Record(end), Install: install})
		}
	}
	return subjects
}

// configure works out the configuration of every bundle on each package's way.
func (p *Plan) configure(ctx context.Context, configs *check.Configs, ends []check.Subject) error {
	for _, end := range ends {
		changes := p.Changes(end.Package)
		var previous *tenonv1.Config
		for i := range max(len(changes), 1) {
			s := end
			if i < len(changes) {
				s.Installed = changes[i].To
			}
			result, err := configs.Merge(ctx, p.End(), s)
			if err == nil && result.Config == nil && previous != nil {
				// A caller will have stored the previous step's hash, which this must replace.
				s.Installed = new(*s.Installed)
				s.Applied = &tenonv1.AppliedConfig{Hash: previous.Hash}
				result, err = configs.Merge(ctx, p.End(), s)
			}
			if err != nil {
				return err
			}
			if previous = result.Config; previous != nil || len(result.Warnings) > 0 {
				if p.configs == nil {
					p.configs = make(map[bundleName]config.Result)
				}
				p.configs[bundleName{s.Package, s.Name}] = result
			}
		}
	}
	return nil
}
