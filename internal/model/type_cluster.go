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
		switch holds, err := c.holds(rule); {
		case errors.Is(err, ErrTooCostly):
			return "", err
		case err != nil:
			return "that cannot be evaluated for this cluster (" + err.Error() + ")", nil
		case !holds:
			return "that is false for this cluster", nil
		}
		return "", nil
	}
	return &Constraint{Kind: Fits, Text: "needs a cluster where " + expr.Quote(source), misfit: misfit}, nil
}
