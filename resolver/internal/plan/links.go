package plan

import (
	"iter"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
)

const (
	required    = tenonv1.Intent_INTENT_REQUIRED
	recommended = tenonv1.Intent_INTENT_RECOMMENDED
	suggested   = tenonv1.Intent_INTENT_SUGGESTED
)

// link is one thing that a bundle uses of other packages.
type link struct {
	target    *model.Target // nil for a resource's API or a native one
	intent    tenonv1.Intent
	first     bool                 // it cannot be applied before a provider is
	providers []*request.Installed // in the state, and perhaps none
}

// links yields what a bundle uses in a state, less what it gives itself or the
// platform gives it.
func (p *Plan) links(state *rules.State, b *model.Bundle) iter.Seq[link] {
	return func(yield func(link) bool) {
		policy := p.Request.Policy
		for _, c := range b.Constraints {
			l := link{target: c.Target, intent: policy.Intent(c)}
			switch {
			case c.Kind == model.Requires && state.Applies(c) && state.Wants(b, c.Target):
				l.providers = state.Matching(c.Target)
			case c.Kind == model.Fits && c.API != "" && !b.HasAPI(c.API):
				l.providers = state.Providing(c.API)
			default:
				continue
			}
			if l.first = l.intent == required; !yield(l) {
				return
			}
		}
		var previous *model.Resource
		for i := range b.Resources {
			r := &b.Resources[i]
			if r.Exempt || previous != nil && previous.API == r.API && previous.Optional == r.Optional {
				continue
			}
			previous = r
			providers := state.Providing(r.API)
			if len(providers) > 0 && !b.HasAPI(r.API) && !yield(link{intent: policy.ResourceIntent(r), first: true, providers: providers}) {
				return
			}
		}
	}
}

// orders reports whether a link puts steps in order. A suggestion does not.
func (l *link) orders() bool { return l.first || l.intent != suggested }

// reach calls found for each changing package that b uses in a state, directly
// or through packages that do not change. first says whether every link on the
// way must come first.
func (p *Plan) reach(state *rules.State, b *model.Bundle, changes func(name string) bool, found func(name string, first bool)) {
	var seen map[*request.Installed]bool // true once passed on a way that comes first
	var visit func(b *model.Bundle, first bool)
	visit = func(b *model.Bundle, first bool) {
		for l := range p.links(state, b) {
			if !l.orders() {
				continue
			}
			first := first && l.first
			for _, provider := range l.providers {
				if changes(provider.Bundle.Package) {
					found(provider.Bundle.Package, first)
				} else if wasFirst, ok := seen[provider]; !ok || first && !wasFirst {
					if seen == nil {
						seen = make(map[*request.Installed]bool)
					}
					seen[provider] = first
					visit(provider.Bundle, first)
				}
			}
		}
	}
	visit(b, true)
}

// Dependents returns, by name, the packages of the end state that require a
// package and have no other provider.
func (p *Plan) Dependents(name string) []string {
	var names []string
	for _, there := range p.End().Installed {
		for l := range p.links(p.End(), there.Bundle) {
			if l.target != nil && l.first && len(l.providers) == 1 && l.providers[0].Bundle.Package == name {
				names = append(names, there.Bundle.Package)
				break
			}
		}
	}
	return names
}

// conflicts reports whether a forbids b through a top-level "not".
func conflicts(state *rules.State, a, b *model.Bundle) bool {
	for _, c := range a.Constraints {
		if c.Kind == model.Excludes && c.Intent == required && c.Target.Matches(b) && state.Applies(c) {
			return true
		}
	}
	return false
}

func hasConflicts(b *model.Bundle) bool {
	for _, c := range b.Constraints {
		if c.Kind == model.Excludes {
			return true
		}
	}
	return false
}
