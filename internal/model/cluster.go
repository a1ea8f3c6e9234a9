package model

import (
	"fmt"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Cluster is the facts that constraints and rules see. It belongs to one
// request, and is not safe for concurrent use.
type Cluster struct {
	Kubernetes, OpenShift Platform
	Neighbors             Neighbors

	scope
	storedSince []API // the storage versions that a plan has added

	labels         map[string]string
	apis, unbacked *apiSet
	// What a plan has changed of those two: the APIs that it adds, and whether each
	// that gained or lost a provider is now unbacked.
	added, nowUnbacked map[API]bool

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

// NewCluster reads all of c but what is installed in any scope; c may be nil. An error names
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
	if cluster.scope, err = readScope(c); err != nil {
		return nil, err
	}
	return cluster, nil
}

// Running returns the cluster once it has moved to other versions.
func (c *Cluster) Running(kubernetes, openShift Platform) *Cluster {
	next := *c
	next.Kubernetes, next.OpenShift, next.variable, next.verdicts, next.objections = kubernetes, openShift, nil, nil, nil
	return &next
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

// LayerApplies evaluates a shared layer's rule for b, from the named catalog. An error
// says why it cannot be evaluated, and may wrap ErrTooCostly.
func (c *Cluster) LayerApplies(rule *expr.Rule, b *Bundle, catalog string) (bool, error) {
	holds, _, err := rule.Eval(expr.Input{Cluster: c.celVariable(), Bundle: expr.Bundle(b.Package, b.Version.String(), catalog)})
	return holds, err
}

func (c *Cluster) celVariable() *expr.Cluster {
	if c.variable == nil {
		c.variable = expr.NewCluster(expr.ClusterFacts{
			Kubernetes:   expr.Platform{Given: c.Kubernetes.Given, Plain: c.Kubernetes.Version.String()},
			OpenShift:    expr.Platform{Given: c.OpenShift.Given, Plain: c.OpenShift.Version.String()},
			Labels:       c.labels,
			APIs:         c.apis.sortedWith(c.added),
			UnbackedAPIs: c.unbacked.sortedWith(c.nowUnbacked),
		})
	}
	return c.variable
}
