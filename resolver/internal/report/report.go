// Package report says what a plan leaves behind: each package's status and
// conditions, and the warnings. It also has the phrases that all messages share.
package report

import (
	"context"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

const (
	required    = tenonv1.Intent_INTENT_REQUIRED
	recommended = tenonv1.Intent_INTENT_RECOMMENDED
	suggested   = tenonv1.Intent_INTENT_SUGGESTED
)

type reporter struct {
	*plan.Plan
	warnings []*tenonv1.Warning
}

// Describe returns the status of every package in a plan, and its warnings. Why
// a package falls short is for explain to say.
func Describe(ctx context.Context, p *plan.Plan) ([]*tenonv1.PackageStatus, []*tenonv1.Warning) {
	r, end := reporter{Plan: p}, p.End()
	statuses := make([]*tenonv1.PackageStatus, len(end.Installed))
	for i, installed := range end.Installed {
		status, configured := r.status(installed), p.Config(installed.Bundle)
		status.Skipped, status.Config = r.skipped(installed.Bundle), configured.Config
		r.warnings = append(r.warnings, configured.Warnings...)
		switch {
		case p.Blocks(status.Package):
			status.State = tenonv1.State_STATE_BLOCKED
		case p.Today().Find(status.Package) == nil:
			status.State = tenonv1.State_STATE_ADDED
		case p.Keeps(installed.Bundle):
		case p.Lowers(state.Change{From: p.Today().Find(status.Package), To: installed}):
			status.State = tenonv1.State_STATE_DOWNGRADED
		default:
			status.State = tenonv1.State_STATE_UPGRADED
		}
		statuses[i] = status
	}
	all, used := make(members, len(statuses)), make([]bool, len(statuses))
	for i, installed := range end.Installed {
		r.addMember(all, i)
		r.addDependent(installed, statuses, used)
	}
	all.addConditions(end, statuses)
	r.addWarnings(statuses, used)

	for _, s := range p.Last().Installs() {
		if end.Find(s.Package) != nil {
			r.warnOfChannel(ctx, s)
			continue
		}
		status := &tenonv1.PackageStatus{Package: s.Package, State: tenonv1.State_STATE_BLOCKED, Origin: tenonv1.Origin_ORIGIN_REQUESTED}
		if offers := s.Choices.Offers; len(offers) > 0 {
			status.Catalog, status.Channel = offers[0].Bundle.Catalog.Name(), offers[0].Channel.Name
		}
		statuses = append(statuses, status)
	}
	for _, name := range p.Request.Removes {
		if end.Find(name) != nil {
			continue
		}
		status := &tenonv1.PackageStatus{Package: name, Origin: tenonv1.Origin_ORIGIN_REQUESTED}
		if today := p.Today().Find(name); today != nil {
			status = r.status(today)
		}
		status.State, statuses = tenonv1.State_STATE_REMOVED, append(statuses, status)
	}
	return statuses, r.warnings
}

func (r *reporter) status(installed *state.Installed) *tenonv1.PackageStatus {
	b := r.Record(installed)
	return &tenonv1.PackageStatus{
		Package: b.Package, Bundle: b.Name, Version: b.Version.String(),
		Catalog: b.Source.Catalog, Channel: b.Source.Channel, Origin: b.Origin, State: tenonv1.State_STATE_KEPT,
	}
}

// addDependent adds a package to the requiredBy of its providers, and marks those that
// it uses with any intent. Both lists are in the order of the end state.
func (r *reporter) addDependent(dependent *state.Installed, statuses []*tenonv1.PackageStatus, used []bool) {
	for use := range rules.Uses(r.Request.Policy, r.End(), dependent.Bundle) {
		for _, provider := range use.Providers {
			i := r.End().Index(provider.Package)
			by := statuses[i].RequiredBy
			if used[i] = true; (use.Intent == required || use.Intent == recommended) && (len(by) == 0 || by[len(by)-1] != dependent.Package) {
				statuses[i].RequiredBy = append(by, dependent.Package)
			}
		}
	}
}
