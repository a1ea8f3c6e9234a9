package model

import "slices"

// IsChart reports whether b was read from a Helm chart.
func (b *Bundle) IsChart() bool { return b.ContentDigest != "" }

// Owns reports whether b provides an API that no other bundle may. Helm leaves an
// existing CRD alone, so a chart's CRDs are not among those.
func (b *Bundle) Owns(api API) bool {
	_, inChart := slices.BinarySearch(b.ChartCRDs, api)
	return !inChart && b.HasAPI(api)
}

// Owned returns all that b Owns. The caller must not change the result.
func (b *Bundle) Owned() []API {
	if len(b.ChartCRDs) == 0 {
		return b.Provides
	}
	return slices.DeleteFunc(slices.Clone(b.Provides), func(api API) bool { return !b.Owns(api) })
}

// WithChartCRDs returns a copy of b that has these in place of its own.
func (b *Bundle) WithChartCRDs(apis []API) *Bundle {
	next, owned := *b, b.Owned()
	next.ChartCRDs = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(apis))), b.Owns)
	next.Provides = slices.Concat(owned, next.ChartCRDs)
	slices.Sort(next.Provides)
	return &next
}
