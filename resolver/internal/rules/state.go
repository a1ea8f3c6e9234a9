package rules

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// scanUpTo is the most packages that are searched for an API without an index.
const scanUpTo = 16

// State is the cluster before or after a hop, as a looping caller would report it.
type State struct {
	Installed []*request.Installed // by package
	Cluster   *model.Cluster

	scope     *request.Scope
	taken     []model.API // the platform's until a hop added a provider
	providers map[model.API][]*request.Installed
}

// Today returns the state that a request describes.
func Today(r *request.Request) *State {
	return &State{Installed: r.Installed, Cluster: r.Cluster, scope: r.Scope}
}

// Next returns the state that has installed, after a hop from s.
func (s *State) Next(installed []*request.Installed) *State {
	next := &State{Installed: installed, Cluster: s.Cluster, scope: s.scope, taken: slices.Clip(s.taken)}
	if !s.Cluster.KnowsAPIs() {
		return next
	}
	var added, left []model.API
	for _, there := range installed {
		if s.Find(there.Bundle.Package) == there {
			continue
		}
		for _, api := range there.Bundle.Provides {
			if s.Platform(api) {
				next.taken = append(next.taken, api)
			} else if !s.Cluster.Serves(api) {
				added = append(added, api)
			}
		}
	}
	for _, there := range s.Installed {
		if next.Find(there.Bundle.Package) == there {
			continue
		}
		for _, api := range there.Bundle.Provides {
			if len(next.Providing(api)) == 0 {
				left = append(left, api)
			}
		}
	}
	next.Cluster = s.Cluster.With(added).Leaving(left)
	return next
}

// Unsettles reports whether a constraint may read differently in s than it did before.
func (s *State) Unsettles(before *State) bool {
	readsAPIs := func(there *request.Installed) bool {
		return slices.ContainsFunc(there.Bundle.Constraints, (*model.Constraint).ReadsAPIs)
	}
	return len(s.taken) > len(before.taken) || s.Cluster != before.Cluster && slices.ContainsFunc(s.Installed, readsAPIs)
}

// Index returns the place in Installed of one of its members.
func (s *State) Index(there *request.Installed) int {
	i, _ := request.Search(s.Installed, there.Bundle.Package)
	return i
}

// Find returns an installed package, or nil.
func (s *State) Find(name string) *request.Installed {
	if i, ok := request.Search(s.Installed, name); ok {
		return s.Installed[i]
	}
	return nil
}

// Platform reports whether the cluster itself answers for api.
func (s *State) Platform(api model.API) bool {
	return s.scope.Platform(api) && !slices.Contains(s.taken, api)
}

// Wants reports whether it takes another bundle to meet b's need for t: neither
// b itself nor the platform does.
func (s *State) Wants(b *model.Bundle, t *model.Target) bool {
	return !t.Matches(b) && (t.Package != "" || !s.Cluster.KnowsAPIs() || !t.MetBy(s.Platform))
}

// Matching returns what is installed and matches t, by package. The caller must
// not change the result.
func (s *State) Matching(t *model.Target) []*request.Installed {
	switch {
	case t.Package != "":
		there := s.Find(t.Package)
		if there == nil || !t.Matches(there.Bundle) {
			return nil
		}
		return []*request.Installed{there}
	case t.API != "":
		return s.Providing(t.API)
	}
	var found []*request.Installed
	for _, there := range s.Installed {
		if t.Matches(there.Bundle) {
			found = append(found, there)
		}
	}
	return found
}

// Providing is Matching for an API.
func (s *State) Providing(api model.API) []*request.Installed {
	if len(s.Installed) <= scanUpTo || !exact(api) {
		var found []*request.Installed
		for _, there := range s.Installed {
			if there.Bundle.HasAPI(api) {
				found = append(found, there)
			}
		}
		return found
	}
	if s.providers == nil {
		s.providers = make(map[model.API][]*request.Installed)
		for _, there := range s.Installed {
			for _, provided := range there.Bundle.Provides {
				s.providers[provided] = append(s.providers[provided], there)
			}
		}
	}
	return s.providers[api]
}

// Supports reports whether a resource can be applied in this state.
func (s *State) Supports(r *model.Resource) bool {
	return r.Exempt || !s.Cluster.KnowsAPIs() || s.Cluster.Serves(r.API) || len(s.Providing(r.API)) > 0
}

func exact(api model.API) bool {
	_, version, _ := api.Split()
	return version != model.AnyVersion
}
