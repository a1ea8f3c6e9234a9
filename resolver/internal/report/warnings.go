package report

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// How many of each a warning names before it counts the rest.
const (
	namedAPIs      = 20
	namedNeighbors = 5
)

// Cycle returns the warning for packages that depend on each other.
func Cycle(names []string) *tenonv1.Warning {
	names = slices.Sorted(slices.Values(names))
	return &tenonv1.Warning{
		Reason: tenonv1.ReasonDependencyCycle, Package: names[0],
		Message: text.List(names, "and", len(names)) + " depend on each other, so their steps do not wait for each other.",
	}
}

func (r *reporter) warn(reason, name, message string) {
	r.warnings = append(r.warnings, &tenonv1.Warning{Reason: reason, Package: name, Message: message})
}

// addWarnings takes lists in the order of the end state.
func (r *reporter) addWarnings(statuses []*tenonv1.PackageStatus, used []bool) {
	for _, h := range r.Hops {
		for _, c := range h.Changes {
			if c.To != nil {
				r.warnOfChange(h.State, c)
				r.warnOfJump(h.Slot(c.To.Package), c)
			}
		}
	}
	r.warnOfOLMv1()
	neighbors := r.End().Cluster.Neighbors
	neededElsewhere := func(api model.API) bool { return len(neighbors.Needing(api)) > 0 }
	for i, installed := range r.End().Installed {
		r.warnOfCatalog(installed, statuses[i])
		if r.Keeps(installed.Bundle) {
			r.warnOfKept(installed)
		}
		if statuses[i].Origin == tenonv1.Origin_ORIGIN_DEPENDENCY && !used[i] && !slices.ContainsFunc(installed.Provides, neededElsewhere) {
			r.warn(tenonv1.ReasonUnneeded, installed.Package, installed.Label()+" came as a dependency, and nothing depends on it any more.")
		}
	}
}

func (r *reporter) warnOfChange(before *state.State, c state.Change) {
	b := c.To.Bundle
	var served, dropped []string
	sharing := before.Cluster.Neighbors.Having(b.Package)
	if len(sharing) > 0 {
		places := make([]string, len(sharing))
		for i, n := range sharing {
			places[i] = n.Where() + " (" + Version(n.Bundle) + ")"
		}
		r.warn(tenonv1.ReasonSharedWithNeighbor, b.Package,
			b.Package+" is also installed "+text.List(places, "and", namedNeighbors)+". A cluster has one copy of its CRDs, which this plan rewrites.")
	}
	for _, api := range b.Owned() {
		if before.Platform(api) && !slices.ContainsFunc(sharing, func(n *model.Neighbor) bool { return n.HasAPI(api) }) {
			served = append(served, string(api))
		}
	}
	if len(served) > 0 {
		r.warn(tenonv1.ReasonAPIAlreadyServed, b.Package,
			b.Label()+" provides "+text.List(served, "and", namedAPIs)+", which the cluster already serves without it.")
	}
	if c.From == nil {
		return
	}
	for _, api := range c.From.Provides {
		if !b.HasAPI(api) {
			dropped = append(dropped, string(api))
		}
	}
	if len(dropped) > 0 {
		move := "upgrade"
		if r.Lowers(c) {
			move = "downgrade"
		}
		r.warn(tenonv1.ReasonAPIRemoved, b.Package,
			"The "+move+" from "+c.From.Label()+" to "+b.Version.String()+" drops "+text.List(dropped, "and", namedAPIs)+".")
	}
}

// warnOfCatalog passes on what the catalog says of a package of the end state.
func (r *reporter) warnOfCatalog(b *state.Installed, status *tenonv1.PackageStatus) {
	for _, message := range b.Suspicious {
		r.warn(tenonv1.ReasonSuspiciousProperty, b.Package, b.Label()+": "+message)
	}
	if b.Listed != nil && b.Listed.Deprecation != "" {
		r.warn(tenonv1.ReasonDeprecated, b.Package, b.Label()+" is deprecated: "+b.Listed.Deprecation)
	}
	pkg := r.End().Catalogs.PackageIn(status.Catalog, b.Package)
	if pkg == nil {
		return
	}
	if pkg.Deprecation != "" {
		r.warn(tenonv1.ReasonDeprecated, b.Package, b.Package+" is deprecated: "+pkg.Deprecation)
	}
	channel := pkg.Channel(status.Channel)
	if channel == nil {
		return
	}
	if channel.Deprecation != "" {
		r.warn(tenonv1.ReasonDeprecated, b.Package, "Channel "+channel.Name+" of "+b.Package+" is deprecated: "+channel.Deprecation)
	}
	if channel.Broken != "" && (!r.Keeps(b.Bundle) || r.Install(b.Package) != nil) {
		r.warn(tenonv1.ReasonChannelGraph, b.Package, "Channel "+channel.Name+" of "+b.Package+" is ordered by version, because "+channel.Broken+".")
	}
}

// warnOfKept says what is wrong with a bundle that stays all the same.
func (r *reporter) warnOfKept(b *state.Installed) {
	end := r.End()
	if b.Listed == nil && !b.StoredFacts {
		r.warn(tenonv1.ReasonBundleNotFound, b.Package, b.Label()+" is installed but in no catalog, so its APIs and dependencies are unknown.")
	}
	if b.Invalid != "" {
		r.warn(tenonv1.ReasonInvalidBundle, b.Package, b.Label()+" is installed but cannot be understood: "+b.Invalid)
	}
	for _, c := range end.Misfits(b.Bundle) {
		r.warn(tenonv1.ReasonClusterIncompatible, b.Package, Misfit(end, b.Bundle, c))
	}
	if len(end.Installed) < 2 {
		return
	}
	if state.MayForbid(b.Bundle) {
		for _, other := range end.Installed {
			if other != b && end.Forbids(b.Bundle, other.Bundle) {
				r.warn(tenonv1.ReasonConflict, b.Package, b.Label()+" cannot be installed with "+other.Label()+", but both are.")
			}
		}
	}
	for _, api := range b.Owned() {
		providers := end.Providing(api)
		if first := providers[slices.IndexFunc(providers, func(i *state.Installed) bool { return i.Owns(api) })]; first != b {
			r.warn(tenonv1.ReasonConflict, b.Package, b.Label()+" and "+first.Label()+" both provide "+string(api)+".")
			break
		}
	}
}
