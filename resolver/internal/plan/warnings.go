package plan

import (
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// namedAPIs is how many APIs a warning names before it counts the rest.
const namedAPIs = 20

func warn(out *tenonv1.ResolveResponse, reason, name, message string) {
	out.Warnings = append(out.Warnings, &tenonv1.Warning{Reason: reason, Package: name, Message: message})
}

func (p *Plan) addWarnings(out *tenonv1.ResolveResponse, used map[*request.Installed]bool) {
	for _, h := range p.Hops {
		for _, m := range h.Moves {
			if m.To != nil {
				h.warnOfMove(out, m)
			}
		}
	}
	for _, there := range p.End().Installed {
		b := there.Bundle
		p.warnOfCatalog(out, there)
		if there.Hop == 0 {
			p.warnOfKept(out, there)
		}
		if p.origin(there) == tenonv1.Origin_ORIGIN_DEPENDENCY && !used[there] {
			warn(out, tenonv1.ReasonUnneeded, b.Package, b.Label()+" came as a dependency, and nothing depends on it any more.")
		}
	}
}

func (h *Hop) warnOfMove(out *tenonv1.ResolveResponse, m Move) {
	b := m.To.Bundle
	var served, dropped []string
	if h.State.Cluster.KnowsAPIs() {
		for _, api := range b.Provides {
			if h.State.Platform(api) {
				served = append(served, string(api))
			}
		}
	}
	if len(served) > 0 {
		warn(out, tenonv1.ReasonAPIAlreadyServed, b.Package,
			b.Label()+" provides "+text.List(served, "and", namedAPIs)+", which the cluster already serves without it.")
	}
	if m.From != nil {
		for _, api := range m.From.Bundle.Provides {
			if !b.HasAPI(api) {
				dropped = append(dropped, string(api))
			}
		}
	}
	if len(dropped) > 0 {
		warn(out, tenonv1.ReasonAPIRemoved, b.Package,
			"The upgrade from "+m.From.Bundle.Label()+" to "+b.Version.String()+" drops "+text.List(dropped, "and", namedAPIs)+".")
	}
}

// warnOfCatalog passes on what the catalog says of a package of the end state.
func (p *Plan) warnOfCatalog(out *tenonv1.ResolveResponse, there *request.Installed) {
	b := there.Bundle
	for _, message := range b.Suspicious {
		warn(out, tenonv1.ReasonSuspiciousProperty, b.Package, b.Label()+": "+message)
	}
	if there.Entry != nil && there.Entry.Deprecation != "" {
		warn(out, tenonv1.ReasonDeprecated, b.Package, b.Label()+" is deprecated: "+there.Entry.Deprecation)
	}
	catalogName, channelName := p.source(there)
	catalog := p.Request.Catalog(catalogName)
	if catalog == nil || catalog.Package(b.Package) == nil {
		return
	}
	pkg := catalog.Package(b.Package)
	if pkg.Deprecation != "" {
		warn(out, tenonv1.ReasonDeprecated, b.Package, b.Package+" is deprecated: "+pkg.Deprecation)
	}
	channel := pkg.Channel(channelName)
	if channel == nil {
		return
	}
	if channel.Deprecation != "" {
		warn(out, tenonv1.ReasonDeprecated, b.Package, "Channel "+channel.Name+" of "+b.Package+" is deprecated: "+channel.Deprecation)
	}
	if channel.Broken != "" && (there.Hop > 0 || p.last().requests(b.Package)) {
		warn(out, tenonv1.ReasonChannelGraph, b.Package, "Channel "+channel.Name+" of "+b.Package+" is ordered by version, because "+channel.Broken+".")
	}
}

// warnOfKept says what is wrong with a bundle that stays all the same.
func (p *Plan) warnOfKept(out *tenonv1.ResolveResponse, there *request.Installed) {
	b, end := there.Bundle, p.End()
	if there.Entry == nil && !there.Stored {
		warn(out, tenonv1.ReasonBundleNotFound, b.Package, b.Label()+" is installed but in no catalog, so its APIs and dependencies are unknown.")
	}
	if b.Invalid != "" {
		warn(out, tenonv1.ReasonInvalidBundle, b.Package, b.Label()+" is installed but cannot be understood: "+b.Invalid)
	}
	for _, c := range b.Constraints {
		if c.Kind != model.Fits || c.Intent != required || !end.Applies(c) {
			continue
		}
		if misfit := end.Misfit(c); misfit != "" {
			warn(out, tenonv1.ReasonClusterIncompatible, b.Package, sentence(b, c, required, ", but "+misfit))
		}
	}
	if len(end.Installed) < 2 {
		return
	}
	if hasConflicts(b) {
		for _, other := range end.Installed {
			if other != there && conflicts(end, b, other.Bundle) {
				warn(out, tenonv1.ReasonConflict, b.Package, b.Label()+" cannot be installed with "+other.Bundle.Label()+", but both are.")
			}
		}
	}
	for _, api := range b.Provides {
		if first := end.Providing(api)[0]; first != there {
			warn(out, tenonv1.ReasonConflict, b.Package, b.Label()+" and "+first.Bundle.Label()+" both provide "+string(api)+".")
			break
		}
	}
}
