package steps

import "github.com/tenon-resolver/tenon/internal/model"

// fullerCRDs makes a chart wait for one whose CRD of the same kind has a version
// more. Helm applies only the first CRD of a kind.
func (h *hopOrdering) fullerCRDs() []edge {
	var edges []edge
	versions := map[model.API][]model.API{} // by kind
	first := map[model.API]int{}            // the move that brings each version
	for i, m := range h.own {
		if !m.brings() {
			continue
		}
		for _, api := range m.To.ChartCRDs {
			if _, ok := first[api]; !ok {
				first[api], versions[api.WithAnyVersion()] = i, append(versions[api.WithAnyVersion()], api)
			}
		}
	}
	for i, m := range h.own {
		if !m.brings() {
			continue
		}
		for _, own := range m.To.ChartCRDs {
			for _, api := range versions[own.WithAnyVersion()] {
				if !m.To.HasAPI(api) {
					edges = append(edges, edge{i, first[api]})
				}
			}
		}
	}
	return edges
}
