package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Cluster is the facts that constraints and rules see. It belongs to one
// request, and is not safe for concurrent use.
type Cluster struct {
	Kubernetes, OpenShift Platform

	labels         map[string]string
	apis, unbacked *apiSet
	added, left    []API // by With and Leaving

	variable *expr.Cluster // built on first use
	verdicts map[*expr.Rule]verdict
}

// Platform is the version of Kubernetes or of OpenShift, or zero if none was given.
type Platform struct {
	Given   string
	Version Version // without a vendor's suffix
}

type verdict struct {
	holds bool
	err   error
}

// NewCluster reads all of c but what is installed; c may be nil. An error names
// the field, as "cluster.kubernetesVersion", and the bad value.
func NewCluster(c *tenonv1.Cluster) (*Cluster, error) {
	cluster := &Cluster{labels: c.GetLabels()}
	var err error
	if cluster.Kubernetes, err = readPlatform("kubernetesVersion", c.GetKubernetesVersion()); err != nil {
		return nil, err
	}
	if cluster.OpenShift, err = readPlatform("openshiftVersion", c.GetOpenshiftVersion()); err != nil {
		return nil, err
	}
	if cluster.apis, err = newAPISet("apis", c.GetApis()); err != nil {
		return nil, err
	}
	if cluster.unbacked, err = newAPISet("unbackedApis", c.GetUnbackedApis()); err != nil {
		return nil, err
	}
	return cluster, nil
}

func readPlatform(field, s string) (Platform, error) {
	if s == "" {
		return Platform{}, nil
	}
	v, err := versions.ParsePlatform(s, 2)
	if err != nil {
		return Platform{}, fmt.Errorf("cluster.%s: %w", field, err)
	}
	return Platform{s, v}, nil
}

// KnowsAPIs reports whether cluster.apis was given.
func (c *Cluster) KnowsAPIs() bool { return c.apis != nil }

// Serves reports whether cluster.apis has an API that api covers.
func (c *Cluster) Serves(api API) bool {
	return c.apis.covered(api) || slices.ContainsFunc(c.added, api.Covers)
}

// Unbacked reports whether api is in cluster.unbackedApis.
func (c *Cluster) Unbacked(api API) bool {
	return c.unbacked.covered(api) || slices.ContainsFunc(c.left, api.Covers)
}

// With returns the cluster once it also serves apis. It is cheap, and returns c
// itself unless c knows its APIs.
func (c *Cluster) With(apis []API) *Cluster {
	if !c.KnowsAPIs() || len(apis) == 0 {
		return c
	}
	next := *c
	next.added, next.variable, next.verdicts = slices.Concat(c.added, apis), nil, nil
	return &next
}

// Leaving returns the cluster once apis are left with no controller behind them.
func (c *Cluster) Leaving(apis []API) *Cluster {
	if !c.KnowsAPIs() || len(apis) == 0 {
		return c
	}
	next := *c
	next.left, next.variable, next.verdicts = slices.Concat(c.left, apis), nil, nil
	return &next
}

// holds evaluates a rule over the cluster, once.
func (c *Cluster) holds(rule *expr.Rule) (bool, error) {
	v, ok := c.verdicts[rule]
	if !ok {
		v.holds, _, v.err = rule.Eval(expr.Input{Cluster: c.celVariable()})
		if c.verdicts == nil {
			c.verdicts = map[*expr.Rule]verdict{}
		}
		c.verdicts[rule] = v
	}
	return v.holds, v.err
}

func (c *Cluster) celVariable() *expr.Cluster {
	if c.variable == nil {
		c.variable = expr.NewCluster(expr.ClusterFacts{
			Kubernetes:   expr.Platform{Given: c.Kubernetes.Given, Plain: c.Kubernetes.Version.String()},
			OpenShift:    expr.Platform{Given: c.OpenShift.Given, Plain: c.OpenShift.Version.String()},
			Labels:       c.labels,
			APIs:         c.apis.sortedWith(c.added),
			UnbackedAPIs: c.unbacked.sortedWith(c.left),
		})
	}
	return c.variable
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

// sortedWith returns the set and more, sorted, each once.
func (s *apiSet) sortedWith(more []API) []string {
	var all []string
	if s != nil {
		all = slices.Clone(s.list)
	}
	for _, api := range more {
		all = append(all, string(api))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
