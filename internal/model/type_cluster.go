package model

import (
	"encoding/json"
	"errors"

	"github.com/tenon-resolver/tenon/internal/expr"
)

func init() {
	register(builtinType{name: "tenon.cluster", keys: []string{"rule"}, read: readClusterRule})
}

func readClusterRule(in *interpreter, value json.RawMessage) (*Constraint, error) {
	f := readFields(value)
	source := f.need("rule")
	if f.err != nil {
		return nil, f.err
	}
	rule, err := in.rule(expr.OverCluster, source)
	if err != nil {
		return nil, err
	}
	misfit := func(c *Cluster) (string, error) {
		holds, err := c.holds(rule)
		if errors.Is(err, ErrTooCostly) {
			return "", err
		}
		return ruleMisfit(holds, err), nil
	}
	return &Constraint{Kind: Fits, Text: "needs a cluster where " + expr.Quote(source), rule: rule, misfit: misfit}, nil
}

func ruleMisfit(holds bool, why error) string {
	switch {
	case why != nil:
		return "that cannot be evaluated for this cluster (" + why.Error() + ")"
	case !holds:
		return "that is false for this cluster"
	}
	return ""
}
