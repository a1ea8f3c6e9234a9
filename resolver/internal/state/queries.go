package state

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Matching returns what is installed and matches t, by package. The caller must
// not change the result.
func (s *State) Matching(t *model.Target) []*Installed {
	if len(s.Installed) < manyInstalled && (t.Package != "" || t.API != "") {
		return s.search(t)
	}
	found, ok := s.matches[t]
	if !ok {
		if s.matches == nil {
			s.matches = make(map[*model.Target][]*Installed, 2*len(s.Installed))
		}
		found = s.search(t)
		s.matches[t] = found
	}
	return found
}

func (s *State) search(t *model.Target) []*Installed {
	switch {
	case t.Package != "":
		if i := s.Index(t.Package); i >= 0 && t.Matches(s.Installed[i].Bundle) {
			return s.Installed[i : i+1 : i+1]
		}
		return nil
	case t.API != "":
		return s.Providing(t.API)
	}
	traits, ok := t.Traits()
	if !ok {
		return s.where(t.Matches)
	}
	var found []*Installed
	for _, trait := range traits {
		if trait.Label != "" {
			found = append(found, s.labelling(trait.Label)...)
		} else if trait.API != "" {
			found = append(found, s.Providing(trait.API)...)
		} else if i := s.Find(trait.Package); i != nil {
			found = append(found, i)
		}
	}
	slices.SortFunc(found, byPackage)
	return slices.DeleteFunc(slices.Compact(found), func(i *Installed) bool { return !t.Matches(i.Bundle) })
}

func (s *State) labelling(label string) []*Installed {
	if s.labelled == nil {
		s.labelled = make(map[string][]*Installed)
		for _, i := range s.Installed {
			for _, own := range i.Labels {
				s.labelled[own] = append(s.labelled[own], i)
			}
		}
	}
	return s.labelled[label]
}

// Providing is Matching for an API.
func (s *State) Providing(api model.API) []*Installed {
	if !api.Exact() {
		return s.where(func(b *model.Bundle) bool { return b.HasAPI(api) })
	}
	if s.providers == nil {
		s.providers = make(map[model.API][]*Installed)
		for at, i := range s.Installed {
			for _, provided := range i.Provides {
				if others := s.providers[provided]; others != nil {
					s.providers[provided] = append(others, i)
				} else {
					s.providers[provided] = s.Installed[at : at+1 : at+1]
				}
			}
		}
	}
	return s.providers[api]
}

func (s *State) where(is func(*model.Bundle) bool) []*Installed {
	var found []*Installed
	for _, i := range s.Installed {
		if is(i.Bundle) {
			found = append(found, i)
		}
	}
	return found
}

// Platform reports whether the cluster itself answers for api: it is served, is
// no leftover, and no installed bundle provides it.
func (s *State) Platform(api model.API) bool {
	return s.Cluster.Serves(api) && !s.Cluster.Unbacked(api) && len(s.Providing(api)) == 0 &&
		(s.whole == nil || len(s.whole.Providing(api)) == len(s.share.Providing(api)))
}

// HasPlatform reports whether any API is known to be served from outside this scope.
func (s *State) HasPlatform() bool { return s.Cluster.KnowsAPIs() || s.Cluster.Neighbors.Any() }

// NeedsProvider reports whether it takes another bundle to meet b's need for t:
// neither b itself nor the platform does.
func (s *State) NeedsProvider(b *model.Bundle, t *model.Target) bool {
	return !t.Matches(b) && (t.Package != "" || !s.HasPlatform() || !t.MetBy(s.Platform))
}

// Supports reports whether a resource can be applied.
func (s *State) Supports(r *model.Resource) bool {
	return r.Exempt || !s.Cluster.KnowsAPIs() || s.Cluster.Serves(r.API) || len(s.Providing(r.API)) > 0
}

// Applies reports whether a constraint is in force. One whose rule cannot be
// evaluated is, even if that is because it costs too much.
func (s *State) Applies(c *model.Constraint) bool {
	applies, err := c.Applies(s.Cluster)
	return applies || err != nil
}

// Misfit returns how the cluster fails a constraint of kind Fits, or "".
func (s *State) Misfit(c *model.Constraint) string {
	misfit, err := c.Misfit(s.Cluster)
	if err != nil {
		return err.Error()
	}
	return misfit
}

// Forbids reports whether a cannot be installed with b, by a constraint of a's.
func (s *State) Forbids(a, b *model.Bundle) bool {
	return slices.ContainsFunc(a.Constraints, func(c *model.Constraint) bool {
		return c.Kind == model.Excludes && c.Intent == tenonv1.Intent_INTENT_REQUIRED && c.Target.Matches(b) && s.Applies(c)
	})
}

// MayForbid reports whether b has a constraint that forbids other bundles.
func MayForbid(b *model.Bundle) bool {
	return slices.ContainsFunc(b.Constraints, func(c *model.Constraint) bool { return c.Kind == model.Excludes })
}

// Misfits returns the required constraints of an installed bundle that the cluster fails.
func (s *State) Misfits(b *model.Bundle) []*model.Constraint {
	var misfits []*model.Constraint
	for _, c := range b.Constraints {
		if c.Kind == model.Fits && c.Intent == tenonv1.Intent_INTENT_REQUIRED && s.Applies(c) && s.Misfit(c) != "" {
			misfits = append(misfits, c)
		}
	}
	if modes := s.Cluster.ModeObjection(b); modes != nil {
		misfits = append(misfits, modes)
	}
	return misfits
}
