package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// remedy is a kind of change, from the least disruptive to the most.
type remedy uint8

const (
	takeRoute remedy = iota
	skipResource
	alsoAsk
	retarget // another channel, version or catalog
	doWithout
	drop
	remove
	ignoreEdges
)

// mostChannels is how many other channels of a package are tried.
const mostChannels = 3

// change is one edit of the request, not yet tried.
type change struct {
	remedy  remedy
	name    string           // the package or the API
	install *tenonv1.Install // for a remedy that asks for one
	api     bool             // name is an API
}

// proposals collects changes, each once.
type proposals struct {
	*question
	changes []change
}

// propose returns the changes that the facts suggest.
func (q *question) propose(ctx context.Context) []change {
	p := &proposals{question: q}
	if q.refusal != nil {
		p.forRefusal(ctx, q.refusal)
	}
	facts := slices.Clone(q.core)
	for _, probe := range q.probes {
		if probe.unmet {
			facts = append(facts, probe.need)
		}
	}
	// Dead ends lead: doing without one of them costs the least.
	slices.SortStableFunc(facts, func(a, b solve.Fact) int {
		return min(len(q.fact(a).Others), 1) - min(len(q.fact(b).Others), 1)
	})
	for _, id := range facts {
		switch f := q.fact(id); {
		case f.Kind == rules.Requires:
			p.forNeed(ctx, f)
		case isRoot(f):
			p.forPackage(f.Slot)
		case f.Barred:
			p.forRefusal(ctx, q.refusalOf(f))
		}
	}
	if q.slot.Remove {
		for _, name := range q.dependents() {
			p.forPackage(q.hop.Slot(name))
		}
	} else if q.slot.Install != nil {
		p.forTarget(q.slot)
		p.forEdges()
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
		a.GetCatalog() == b.GetCatalog() && a.GetBundle() == b.GetBundle() && a.GetVersionRange() == b.GetVersionRange() &&
		slices.Equal(a.GetVia(), b.GetVia())
}

func (c change) names(install *tenonv1.Install) bool { return install.Package == c.name }

func (p *proposals) ask(install *tenonv1.Install) {
	remedy := alsoAsk
	if old := p.plan.Install(install.Package); old != nil {
		kept := old.Proto()
		remedy, install.Catalog = retarget, cmp.Or(install.Catalog, old.Catalog)
		install.Config, install.Constraints = kept.Config, kept.Constraints
	}
	p.add(change{remedy: remedy, name: install.Package, install: install})
}

// forPackage proposes what can be done about another package that is in the way.
func (p *proposals) forPackage(s *rules.Slot) {
	if s == nil || s == p.slot || s.Remove || s.Neighbor != nil {
		return
	}
	if s.Install != nil {
		p.forTarget(s)
		if !s.Install.Standing {
			p.add(change{remedy: drop, name: s.Package})
		}
	} else if s.Installed != nil {
		p.ask(&tenonv1.Install{Package: s.Package})
	}
	if p.plan.Today().Find(s.Package) != nil {
		p.add(change{remedy: remove, name: s.Package})
	}
}

func (p *proposals) forNeed(ctx context.Context, f *rules.Fact) {
	for _, w := range p.findUnoffered(ctx, f.Target, f.Slot, f.Others) {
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
	if f.Slot.Neighbor != nil || p.plan.Request.Policy.Installer(f.Slot.Package) == request.OLMv0 {
		return // what they need is not the caller's to waive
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
	if b.Channel != nil && b.Channel != b.Catalog.Package(b.Package).Channels[0] {
		install.Channel = b.Channel.Name
	}
	return install
}

// forRefusal proposes ways round a bundle that failed a check.
func (p *proposals) forRefusal(ctx context.Context, refusal *plan.Refusal) {
	policy := p.plan.Request.Policy
	for _, r := range refusal.Resources {
		group, version, kind := r.API.Split()
		if policy.RefusesKind(refusal.Bundle, r) {
			continue
		}
		if kind == "CustomResourceDefinition" {
			continue // an operator is of no use without its CRDs
		}
		name := string(r.API)
		if version == model.AnyVersion && group != "" {
			name = group
		}
		if policy.Installer(refusal.Bundle.Package) != request.OLMv0 {
			p.add(change{remedy: skipResource, name: name, api: true})
		}
		for _, w := range p.findUnoffered(ctx, model.APITarget(r.API), p.slot, nil) {
			if b := w.bundles[0]; b.Channel != nil && (w.slot == nil || w.slot.Install == nil && !w.slot.Remove) {
				p.ask(providerInstall(b))
			}
		}
	}
	s := p.hop.Slot(refusal.Bundle.Package)
	if s == nil {
		return
	}
	if s.Package != refusal.Package {
		p.forOtherProviders(s)
	}
	if len(refusal.Problems) > 0 {
		return
	}
	for _, v := range s.Vars {
		if n := &p.hop.Candidates[v]; v != s.Current && n.Excluded == 0 && n.Bundle.Name != refusal.Bundle.Name && p.applicable(n.Bundle) {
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

// forOtherProviders proposes the packages that meet a need which s would meet.
// Once asked for, one of them is picked before any dependency is.
func (p *proposals) forOtherProviders(s *rules.Slot) {
	for _, f := range p.hop.Facts {
		if f.Kind != rules.Requires || f.Target.Package != "" || !slices.ContainsFunc(f.Others, func(v solve.Var) bool { return p.slotOf(v) == s }) {
			continue
		}
		for _, versions := range p.byPackage(f.Others) {
			usable := slices.IndexFunc(versions, func(v solve.Var) bool {
				return p.hop.Candidates[v].Excluded == 0 && p.applicable(p.bundle(v))
			})
			if other := p.slotOf(versions[0]); other == s || !other.Open() || usable < 0 {
				continue
			}
			b := p.bundle(versions[usable])
			install := providerInstall(b)
			if b.Channel == nil || b != b.Channel.Entries[0].Bundle {
				install.Bundle = b.Name
			}
			p.ask(install)
		}
	}
}

// dependents returns the packages of the end state that require the package, and
// have no other provider.
func (q *question) dependents() []string {
	var names []string
	for _, installed := range q.plan.End().Installed {
		for use := range rules.Uses(q.plan.Request.Policy, q.plan.End(), installed.Bundle) {
			if use.Target != nil && use.Hard && len(use.Providers) == 1 && use.Providers[0].Package == q.Package {
				names = append(names, installed.Package)
				break
			}
		}
	}
	return names
}

// forTarget proposes other catalogs, channels and versions for an install.
func (p *proposals) forTarget(s *rules.Slot) {
	with := func(edit func(*tenonv1.Install)) {
		install := s.Install.Proto()
		edit(install)
		p.ask(install)
	}
	if s.Choices.Graph == nil {
		if elsewhere := p.hop.State.Catalogs.Package(s.Package); elsewhere != nil {
			with(func(i *tenonv1.Install) { i.Catalog = elsewhere.Catalog.Name() })
		}
		return
	}
	if pkg := s.Choices.Graph.Package; s.Choices.Miss == tenonv1.ReasonChannelNotFound {
		name := nearest(s.Choices.MissingChannel, channelNames(pkg.Channels))
		if at := slices.Index(s.Install.Via, s.Choices.MissingChannel); at >= 0 {
			with(func(i *tenonv1.Install) {
				i.Via = slices.Replace(slices.Clone(i.Via), at, at+1, cmp.Or(name, request.AnyChannel))
			})
			return
		}
		if name != "" && s.Install.Channel != "" {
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
func (p *proposals) otherChannels(s *rules.Slot) []*upgrade.Channel {
	offered := make(map[string]bool, len(s.Vars))
	for _, v := range s.Vars {
		offered[p.bundle(v).Name] = true
	}
	end := p.plan.End().Find(s.Package)
	channels := slices.DeleteFunc(slices.Clone(s.Choices.Graph.Channels), func(channel *upgrade.Channel) bool {
		entries := channel.Entries
		if s.Installed != nil && len(channel.Successors(s.Installed.Bundle)) == 0 {
			return true
		}
		return channel.Name == s.Choices.Channel.Name || !slices.ContainsFunc(entries, func(e model.Entry) bool {
			further := s != p.slot || p.blocked() || e.Bundle.Version.Compare(end.Version) > 0
			return further && !offered[e.Bundle.Name] && s.Install.Accepts(e.Bundle)
		})
	})
	slices.SortStableFunc(channels, func(a, b *upgrade.Channel) int {
		return b.Head().Version.Compare(a.Head().Version)
	})
	return channels[:min(len(channels), mostChannels)]
}

// forEdges proposes ways for an installed package to get where its edges do not lead.
func (p *proposals) forEdges() {
	s, miss := p.slot, p.slot.Choices.Miss
	today := p.plan.Today().Find(s.Package)
	if today == nil || s.Install.IgnoresEdges() && !s.Install.Implied || p.Kind != plan.Stranded && miss != tenonv1.ReasonNoUpgradePath && miss != tenonv1.ReasonVersionNotFound {
		return
	}
	if len(s.Choices.Graph.Channels) > 1 && !s.Install.IgnoresEdges() {
		routed := s.Install.Proto()
		routed.Via = []string{request.AnyChannel}
		p.add(change{remedy: takeRoute, name: s.Package, install: routed})
	}
	if p.blocked() && s.Install.Pinned() && slices.ContainsFunc(s.Choices.Graph.Package.Bundles, func(b *model.Bundle) bool {
		return s.Install.Accepts(b) && b.Version.Compare(today.Version) < 0
	}) {
		back := s.Install.Proto()
		back.Edges = tenonv1.Edges_EDGES_IGNORE
		p.add(change{remedy: ignoreEdges, name: s.Package, install: back})
	}
}
