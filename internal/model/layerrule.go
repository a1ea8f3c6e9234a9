package model

import "github.com/tenon-resolver/tenon/internal/expr"

// LayerRule is the when rule of a shared layer of configuration.
type LayerRule struct{ rule *expr.Rule }

// CompileLayerRule compiles a rule over cluster and bundle.
func CompileLayerRule(rule string) (*LayerRule, error) {
	compiled, err := expr.Compile(expr.OverLayer, rule)
	if err != nil {
		return nil, err
	}
	return &LayerRule{compiled}, nil
}

// ReadsAPIs reports whether the rule may look at cluster.apis or cluster.unbackedApis.
func (r *LayerRule) ReadsAPIs() bool { return r.rule.ReadsAPIs }

// Holds reports whether the rule is true of b, from the named catalog. An error
// says why it cannot be evaluated, and may wrap ErrTooCostly.
func (r *LayerRule) Holds(cluster *Cluster, b *Bundle, catalog string) (bool, error) {
	holds, _, err := r.rule.Eval(expr.Input{Cluster: cluster.celVariable(), Bundle: expr.Bundle(b.Package, b.Version.String(), catalog)})
	return holds, err
}
