package rules

import (
	"iter"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Use is one thing that an installed bundle uses of other packages.
type Use struct {
	Target    *model.Target // nil for the API of a resource, or a native one
	Intent    tenonv1.Intent
	Hard      bool               // the bundle cannot be applied before a provider is
	Providers []*state.Installed // perhaps none
}

// Orders reports whether the use puts steps in order. A suggestion does not.
func (u *Use) Orders() bool { return u.Hard || u.Intent != tenonv1.Intent_INTENT_SUGGESTED }

// takesProvider reports whether b looks to another bundle for t. OLM v0 does so
// even where the platform would do.
func takesProvider(policy *request.Policy, s *state.State, b *model.Bundle, t *model.Target) bool {
	return s.NeedsProvider(b, t) || policy.Installer(b.Package) == request.OLMv0 && !t.Matches(b) && len(s.Matching(t)) > 0
}

// Uses yields what a bundle uses in a state, less what it gives itself or the
// platform gives it.
func Uses(policy *request.Policy, s *state.State, b *model.Bundle) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for _, c := range b.Constraints {
			u := Use{Target: c.Target, Intent: policy.Intent(b, c)}
			switch {
			case c.Kind == model.Requires && s.Applies(c) && takesProvider(policy, s, b, c.Target):
				u.Providers = s.Matching(c.Target)
			case c.Kind == model.Fits && c.API != "" && !b.HasAPI(c.API):
				u.Providers = s.Providing(c.API)
			default:
				continue
			}
			if u.Hard = u.Intent == required; !yield(u) {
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
			providers := s.Providing(r.API)
			if len(providers) > 0 && !b.HasAPI(r.API) && !yield(Use{Intent: policy.ResourceIntent(b, r), Hard: true, Providers: providers}) {
				return
			}
		}
	}
}
