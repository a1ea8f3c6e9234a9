package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
)

// Serves reports whether cluster.apis or a neighbour has an API that api covers.
func (c *Cluster) Serves(api API) bool {
	if c.apis.covered(api) || c.added[api] || c.Neighbors.Provide(api) {
		return true
	}
	return len(c.added) > 0 && !api.Exact() && slices.ContainsFunc(slices.Collect(maps.Keys(c.added)), api.Covers)
}

// Unbacked reports whether api is in cluster.unbackedApis, and no neighbour provides it.
func (c *Cluster) Unbacked(api API) bool {
	unbacked, changed := c.nowUnbacked[api]
	if !changed {
		unbacked = c.unbacked.covered(api)
	}
	return unbacked && !c.Neighbors.Provide(api)
}

// After returns the cluster once bundles provide some APIs, and others have lost
// their provider. It returns c itself if that changes nothing that c knows.
func (c *Cluster) After(provided, abandoned []API) *Cluster {
	isNew := func(api API) bool { return !c.Serves(api) || c.Unbacked(api) }
	if !c.KnowsAPIs() || len(abandoned) == 0 && !slices.ContainsFunc(provided, isNew) {
		return c
	}
	next := c.withOwnAPIs()
	for _, api := range provided {
		if !c.Serves(api) {
			next.added[api] = true
		}
		if c.Unbacked(api) {
			next.nowUnbacked[api] = false
		}
	}
	for _, api := range abandoned {
		next.nowUnbacked[api] = true
	}
	return next
}

// Without returns the cluster as if After had never added some APIs.
func (c *Cluster) Without(added []API) *Cluster {
	next := c.withOwnAPIs()
	for _, api := range added {
		delete(next.added, api)
		delete(next.nowUnbacked, api)
	}
	return next
}

// withOwnAPIs returns a copy whose APIs may be changed.
func (c *Cluster) withOwnAPIs() *Cluster {
	next := *c
	next.added, next.nowUnbacked, next.variable, next.verdicts = make(map[API]bool, len(c.added)), make(map[API]bool), nil, nil
	maps.Copy(next.added, c.added)
	maps.Copy(next.nowUnbacked, c.nowUnbacked)
	return &next
}

// apiSet is a list of APIs from a request, or nil for an empty one. Most requests
// look up only a few, which costs less than an index, so that is built late.
type apiSet struct {
	list  []string
	scans int
	index map[API]struct{}
}

// scansBeforeIndex is about how many scans cost as much as an index.
const scansBeforeIndex = 16

func newAPISet(field string, apis []string) (*apiSet, error) {
	if len(apis) == 0 {
		return nil, nil
	}
	for i, api := range apis {
		if !API(api).Valid() {
			return nil, fmt.Errorf("cluster.%s[%d]: %q is not group/version/Kind, or version/Kind for the core group", field, i, text.Excerpt(api))
		}
	}
	return &apiSet{list: apis}, nil
}

func (s *apiSet) covered(api API) bool {
	if s == nil {
		return false
	}
	if _, version, kind := api.Split(); version == AnyVersion {
		return slices.ContainsFunc(s.list, func(other string) bool { return strings.HasSuffix(other, kind) && api.Covers(API(other)) })
	}
	if s.index == nil {
		if s.scans++; s.scans <= scansBeforeIndex {
			return slices.Contains(s.list, string(api))
		}
		s.index = make(map[API]struct{}, len(s.list))
		for _, other := range s.list {
			s.index[API(other)] = struct{}{}
		}
	}
	_, ok := s.index[api]
	return ok
}

// sortedWith returns the set, sorted, once changes has put APIs in or taken them out.
func (s *apiSet) sortedWith(changes map[API]bool) []string {
	var all []string
	if s != nil {
		all = slices.DeleteFunc(slices.Clone(s.list), func(api string) bool { _, changed := changes[API(api)]; return changed })
	}
	for api, in := range changes {
		if in {
			all = append(all, string(api))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
