package state

import "github.com/tenon-resolver/tenon/internal/model"

// GainsFromChart reports whether an API is served once a chart with its CRD is applied.
// Helm leaves an existing CRD alone, so a kind that is there gains no version.
func (s *State) GainsFromChart(api model.API) bool {
	gains, known := s.gains[api]
	if !known {
		if s.gains == nil {
			s.gains = make(map[model.API]bool)
		}
		gains = s.knowsOf(api) || !s.knowsOf(api.WithAnyVersion())
		s.gains[api] = gains
	}
	return gains
}

// knowsOf reports whether the cluster serves an API, or anything on it provides one.
func (s *State) knowsOf(api model.API) bool {
	return s.Cluster.Serves(api) || len(s.Providing(api)) > 0 || s.whole != nil && s.whole.knowsOf(api)
}
