package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// olmView asks what OLM v0 would do in a state. It moves every Subscription of the
// namespace at once, and knows nothing of the cluster's facts or of ranges.
type olmView struct {
	in    rules.Input
	moves map[channelChange]map[string]*model.Bundle // by package: what it ends with
}

// channelChange sets one package's Subscription to another channel. The zero value sets none.
type channelChange struct{ name, channel string }

// offered implements rules.Offered.
func (v *olmView) offered(ctx context.Context, name string, in *model.Channel) (*model.Bundle, error) {
	var change channelChange
	subscribed := v.in.State.Find(name).Source.Channel
	if install := v.in.Request.Install(name); install != nil {
		subscribed = cmp.Or(install.Channel, subscribed)
	}
	if in != nil && in.Name != subscribed {
		change = channelChange{name, in.Name}
	}
	if v.moves[change] == nil {
		moves, err := v.solve(ctx, change)
		if err != nil {
			return nil, err
		}
		if v.moves == nil {
			v.moves = make(map[channelChange]map[string]*model.Bundle)
		}
		v.moves[change] = moves
	}
	return v.moves[change][name], nil
}

func (v *olmView) solve(ctx context.Context, change channelChange) (map[string]*model.Bundle, error) {
	asked, before := v.in.Request, v.in.State
	r := &request.Request{Removes: asked.Removes, Today: before.On(new(model.Cluster), before.Catalogs), Policy: asked.Policy.AsOLM(), Graphs: asked.Graphs}
	named := make(map[string]bool)
	subscribe := func(name, catalog, channel string) {
		if name == change.name {
			channel = change.channel
		}
		if !named[name] && !slices.Contains(r.Removes, name) {
			named[name], r.Installs = true, append(r.Installs, &request.Install{Package: name, Catalog: catalog, Channel: channel})
		}
	}
	for _, install := range asked.Installs {
		switch {
		case asked.Policy.Installer(install.Package) != request.OLMv0:
		case before.Find(install.Package) == nil:
			r.Installs = append(r.Installs, install)
		default:
			subscribe(install.Package, install.Catalog, install.Channel)
		}
	}
	for _, installed := range before.Installed {
		if asked.Policy.Installer(installed.Package) == request.OLMv0 {
			subscribe(installed.Package, installed.CatalogName(), "")
		}
	}
	h, err := solveHop(ctx, rules.Input{Request: r, State: r.Today}, 1, nil)
	if err != nil {
		return nil, err
	}
	moves := make(map[string]*model.Bundle)
	for _, c := range h.Changes {
		if c.Replaces() {
			moves[c.To.Package] = c.To.Bundle
		}
	}
	return moves, nil
}

// Pending returns the successors that OLM v0 has for the packages that the plan keeps.
func (p *Plan) Pending(ctx context.Context) ([]state.Change, error) {
	view := olmView{in: rules.Input{Request: p.Request, State: p.Today()}}
	var pending []state.Change
	for _, installed := range p.End().Installed {
		if !p.Keeps(installed.Bundle) || p.Request.Policy.Installer(installed.Package) != request.OLMv0 {
			continue
		}
		offer, err := view.offered(ctx, installed.Package, nil)
		if err != nil {
			return nil, err
		}
		if offer != nil {
			pending = append(pending, state.Change{From: installed, To: &state.Installed{Bundle: offer}})
		}
	}
	return pending, nil
}
