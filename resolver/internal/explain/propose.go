package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// remedy is a kind of change, from the least disruptive to the most.
type remedy uint8

const (
	skipResource remedy = iota
	alsoAsk
	retarget // another channel, version or catalog
	doWithout
	drop
	remove
)

// mostChannels is how many other channels of a package are tried.
const mostChannels = 3

// change is one edit of the request, not yet tried.
type change struct {
	remedy  remedy
	name    string           // the package or the API
	install *tenonv1.Install // for alsoAsk and retarget
	api     bool             // name is an API
}

// proposals collects changes, each once.
type proposals struct {
	*failure
	changes []change
}

// propose returns the changes that the facts suggest.
func (c *failure) propose(ctx context.Context) []change {
	p := &proposals{failure: c}
	if veto := c.slot.Veto; veto != nil {
		p.forVeto(ctx, veto)
	}
	facts := slices.Clone(c.core)
	for _, probe := range c.probes {
		if probe.unmet {
			facts = append(facts, probe.need)
		}
	}
	// Dead ends lead: doing without one of them costs the least.
	slices.SortStableFunc(facts, func(a, b solve.Fact) int {
		return min(len(c.hop.Facts[a].Others), 1) - min(len(c.hop.Facts[b].Others), 1)
	})
	for _, id := range facts {
		switch f := &c.hop.Facts[id]; {
		case f.Kind == requires:
			p.forNeed(ctx, f)
		case f.Kind < requires:
			p.forPackage(f.Slot)
		case f.Kind == excluded && f.Vetoed():
			p.forVeto(ctx, f.Slot.Veto)
		}
	}
	if c.slot.Remove {
		for _, name := range c.Plan.Dependents(c.slot.Package) {
			p.forPackage(c.hop.Slot(name))
		}
	} else if c.slot.Install != nil {
		p.forTarget(c.slot)
	}
	return p.changes
}

func (p *proposals) add(c change) {
	if !slices.ContainsFunc(p.changes, c.equal) {
		p.changes = append(p.changes, c)
	}
}

func (c change) equal(other change) bool {
	a, b := c.install, other.install
	return c.remedy == other.remedy && c.name == other.name && a.GetChannel() == b.GetChannel() &&
		a.GetCatalog() == b.GetCatalog() && a.GetBundle() == b.GetBundle() && a.GetVersionRange() == b.GetVersionRange()
}

func (c change) names(install *tenonv1.Install) bool { return install.Package == c.name }

func (p *proposals) ask(install *tenonv1.Install) {
	remedy := alsoAsk
	if old := p.Plan.Request.Install(install.Package); old != nil {
		remedy, install.Catalog = retarget, cmp.Or(install.Catalog, old.Catalog)
	}
	p.add(change{remedy: remedy, name: install.Package, install: install})
}

// forPackage proposes what can be done about another package that is in the way.
func (p *proposals) forPackage(s *rules.Slot) {
	if s == nil || s == p.slot || s.Remove {
		return
	}
	if s.Install != nil {
		p.forTarget(s)
		p.add(change{remedy: drop, name: s.Package})
	} else if s.Installed != nil {
		p.ask(&tenonv1.Install{Package: s.Package})
	}
	if p.Plan.Today().Find(s.Package) != nil {
		p.add(change{remedy: remove, name: s.Package})
	}
}

func (p *proposals) forNeed(ctx context.Context, f *rules.Fact) {
	for _, w := range p.findWithheld(ctx, f.Target, f.Slot, f.Others) {
		switch b := w.bundles[0]; {
		case w.slot != nil:
			p.forPackage(w.slot)
			if !w.slot.Remove && w.slot != p.slot && b.Channel != nil {
				p.ask(&tenonv1.Install{Package: w.name, Channel: b.Channel.Name})
				// Asked for without a pin, it may pass the version that is needed.
				p.ask(&tenonv1.Install{Package: w.name, Channel: b.Channel.Name, Bundle: b.Name})
			}
		case b.Channel == nil:
			p.ask(&tenonv1.Install{Package: w.name, Bundle: b.Name})
		default:
			p.ask(providerInstall(b))
		}
	}
	if t := f.Target; t.Package != "" && t.Package != p.slot.Package || p.slot.Remove && t.Package != "" {
		p.add(change{remedy: doWithout, name: t.Package})
	} else if t.API != "" {
		p.add(change{remedy: doWithout, name: string(t.API), api: true})
	}
}

// providerInstall asks for the package of b, by its channel if that is not the default.
func providerInstall(b *model.Bundle) *tenonv1.Install {
	install := &tenonv1.Install{Package: b.Package}
	if b.Channel != b.Catalog.Package(b.Package).Channels[0] {
		install.Channel = b.Channel.Name
	}
	return install
}

func (p *proposals) forVeto(ctx context.Context, veto *rules.Veto) {
	for _, r := range veto.Resources {
		group, version, kind := r.API.Split()
		if kind == "CustomResourceDefinition" {
			continue // an operator is of no use without its CRDs
		}
		name := string(r.API)
		if version == model.AnyVersion && group != "" {
			name = group
		}
		p.add(change{remedy: skipResource, name: name, api: true})
		for _, w := range p.findWithheld(ctx, model.APITarget(r.API), p.slot, nil) {
			if b := w.bundles[0]; b.Channel != nil && (w.slot == nil || w.slot.Install == nil && !w.slot.Remove) {
				p.ask(providerInstall(b))
			}
		}
	}
	s := p.hop.Slot(veto.Bundle.Package)
	if s == nil || len(veto.Resources) == 0 {
		return
	}
	for _, v := range s.Vars {
		if n := &p.hop.Nodes[v]; v != s.Stay && n.Excluded == 0 && n.Bundle != veto.Bundle && len(p.hop.Unsupported(n.Bundle)) == 0 {
			install := &tenonv1.Install{Package: s.Package}
			if s.Install != nil {
				install = s.Install.Proto()
			}
			install.Bundle, install.VersionRange = n.Bundle.Name, ""
			p.add(change{remedy: retarget, name: s.Package, install: install})
			return
		}
	}
}

// forTarget proposes other catalogs, channels and versions for an install.
func (p *proposals) forTarget(s *rules.Slot) {
	with := func(edit func(*tenonv1.Install)) {
		install := s.Install.Proto()
		edit(install)
		p.ask(install)
	}
	pkg := s.Choices.Package
	if pkg == nil {
		if elsewhere := p.hop.Request.Package(s.Package); elsewhere != nil {
			with(func(i *tenonv1.Install) { i.Catalog = elsewhere.Catalog.Name() })
		}
		return
	}
	if s.Choices.Miss == tenonv1.ReasonChannelNotFound {
		if name := nearest(s.Install.Channel, channelNames(pkg.Channels)); name != "" {
			with(func(i *tenonv1.Install) { i.Channel = name })
		}
		if len(pkg.Channels) > 0 {
			with(func(i *tenonv1.Install) { i.Channel = pkg.Channels[0].Name })
		}
		return
	}
	for _, channel := range p.otherChannels(s) {
		with(func(i *tenonv1.Install) { i.Channel = channel.Name })
	}
	if s.Install.Pinned() {
		with(func(i *tenonv1.Install) { i.Bundle, i.VersionRange = "", "" })
	}
}

// otherChannels returns the few channels, highest head first, that offer an
// install something which it has not been offered.
func (p *proposals) otherChannels(s *rules.Slot) []*model.Channel {
	offered := make(map[*model.Bundle]bool, len(s.Vars))
	for _, v := range s.Vars {
		offered[p.hop.Nodes[v].Bundle] = true
	}
	end := p.Plan.End().Find(s.Package)
	channels := slices.DeleteFunc(slices.Clone(s.Choices.Package.Channels), func(channel *model.Channel) bool {
		entries := channel.Entries
		if s.Installed != nil && len(channel.Successors(s.Installed.Bundle)) == 0 {
			return true
		}
		return channel == s.Choices.Channel || !slices.ContainsFunc(entries, func(e model.Entry) bool {
			further := s != p.slot || p.Fate.Blocked || e.Bundle.Version.Compare(end.Bundle.Version) > 0
			return further && !offered[e.Bundle] && s.Install.Accepts(e.Bundle)
		})
	})
	slices.SortStableFunc(channels, func(a, b *model.Channel) int {
		return b.Entries[0].Bundle.Version.Compare(a.Entries[0].Bundle.Version)
	})
	return channels[:min(len(channels), mostChannels)]
}
