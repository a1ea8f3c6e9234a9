package plan

import (
	"cmp"
	"context"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// Describe appends the plan's steps, packages and warnings to out. Why a
// package falls short is left for the caller to fill in.
func (p *Plan) Describe(ctx context.Context, out *tenonv1.ResolveResponse) error {
	if err := p.addSteps(ctx, out); err != nil {
		return err
	}
	last, end := p.last(), p.End()
	statuses := make([]*tenonv1.PackageStatus, len(end.Installed))
	for i, there := range end.Installed {
		status := p.status(there)
		status.Skipped = p.skipped(there.Bundle)
		result, err := p.config(ctx, there)
		if err != nil {
			return err
		}
		status.Config, out.Warnings = result.Config, append(out.Warnings, result.Warnings...)
		switch today := p.Today().Find(status.Package); {
		case last.blocks(last.Slot(status.Package)):
			status.State = tenonv1.State_STATE_BLOCKED
		case today == nil:
			status.State = tenonv1.State_STATE_ADDED
		case today != there:
			status.State = tenonv1.State_STATE_UPGRADED
		}
		statuses[i] = status
	}
	p.addConditions(statuses)
	p.addWarnings(out, p.addDependents(statuses))
	out.Packages = append(out.Packages, statuses...)

	for _, s := range last.installs() {
		if end.Find(s.Package) != nil {
			continue
		}
		status := &tenonv1.PackageStatus{Package: s.Package, State: tenonv1.State_STATE_BLOCKED, Origin: tenonv1.Origin_ORIGIN_REQUESTED}
		if c := s.Choices; len(c.Offers) > 0 {
			status.Catalog, status.Channel = c.Package.Catalog.Name(), c.Offers[0].Channel.Name
		}
		out.Packages = append(out.Packages, status)
	}
	for _, name := range p.Request.Removes {
		if end.Find(name) != nil {
			continue
		}
		status := &tenonv1.PackageStatus{Package: name, Origin: tenonv1.Origin_ORIGIN_REQUESTED}
		if today := p.Today().Find(name); today != nil {
			status = p.status(today)
		}
		status.State, out.Packages = tenonv1.State_STATE_REMOVED, append(out.Packages, status)
	}
	return nil
}

func (p *Plan) status(there *request.Installed) *tenonv1.PackageStatus {
	b := there.Bundle
	status := &tenonv1.PackageStatus{
		Package: b.Package, Bundle: b.Name, Version: b.Version.String(), Origin: p.origin(there), State: tenonv1.State_STATE_KEPT,
	}
	status.Catalog, status.Channel = p.source(there)
	return status
}

func (p *Plan) origin(there *request.Installed) tenonv1.Origin {
	if p.Hops[0].requests(there.Bundle.Package) {
		return tenonv1.Origin_ORIGIN_REQUESTED
	}
	return there.Origin
}

func (h *Hop) requests(name string) bool {
	s := h.Slot(name)
	return s != nil && s.Install != nil
}

// source returns the catalog and the channel to record for a package. One that
// keeps its bundle takes on those of its install, unless it has its own and the
// bundle is not in the new ones.
func (p *Plan) source(there *request.Installed) (catalog, channel string) {
	catalog, channel = there.CatalogName(), there.Channel
	last := p.last()
	if there.Hop > 0 || !last.requests(there.Bundle.Package) {
		return catalog, channel
	}
	s := last.Slot(there.Bundle.Package)
	if last.blocks(s) {
		return catalog, channel
	}
	c := s.Choices
	if c.Channel.Index(there.Bundle.Name) >= 0 {
		return c.Package.Catalog.Name(), c.Channel.Name
	}
	if !s.Install.Pinned() {
		channel = cmp.Or(channel, c.Channel.Name)
	}
	return cmp.Or(there.Catalog, c.Package.Catalog.Name()), channel
}

// addDependents fills in requiredBy, and returns the packages that another uses
// with any intent. statuses are those of the end state, in its order.
func (p *Plan) addDependents(statuses []*tenonv1.PackageStatus) map[*request.Installed]bool {
	end := p.End()
	if len(end.Installed) < 2 {
		return nil
	}
	used := make(map[*request.Installed]bool)
	for _, dependent := range end.Installed {
		for l := range p.links(end, dependent.Bundle) {
			for _, provider := range l.providers {
				used[provider] = true
				status, name := statuses[end.Index(provider)], dependent.Bundle.Package
				if n := len(status.RequiredBy); (l.intent == required || l.intent == recommended) && (n == 0 || status.RequiredBy[n-1] != name) {
					status.RequiredBy = append(status.RequiredBy, name)
				}
			}
		}
	}
	return used
}

// Arrange puts the descriptions of a request's parts in one order: steps by hop;
// the installs, the removals and then the other packages by name; warnings by
// package.
func Arrange(r *request.Request, out *tenonv1.ResolveResponse) {
	slices.SortStableFunc(out.Steps, func(a, b *tenonv1.Step) int { return cmp.Compare(a.Hop, b.Hop) })
	slices.SortStableFunc(out.Warnings, func(a, b *tenonv1.Warning) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message))
	})
	out.Warnings = slices.CompactFunc(out.Warnings, func(a, b *tenonv1.Warning) bool {
		return a.Package == b.Package && a.Reason == b.Reason && a.Message == b.Message
	})
	if len(out.Packages) < 2 {
		return
	}
	asked := len(r.Installs) + len(r.Removes)
	place := make(map[string]int, asked) // counting up to -1
	for _, install := range r.Installs {
		place[install.Package] = len(place) - asked
	}
	for _, name := range r.Removes {
		place[name] = len(place) - asked
	}
	packages := make([]*tenonv1.PackageStatus, asked, len(out.Packages))
	for _, status := range out.Packages {
		if i, ok := place[status.Package]; ok {
			packages[asked+i] = status
		} else {
			packages = append(packages, status)
		}
	}
	slices.SortFunc(packages[asked:], func(a, b *tenonv1.PackageStatus) int { return cmp.Compare(a.Package, b.Package) })
	out.Packages = packages
}
