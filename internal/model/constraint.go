package model

import (
	"encoding/json"
	"errors"

	"github.com/tenon-resolver/tenon/internal/expr"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Kind is what a constraint demands.
type Kind uint8

// The kinds of constraint.
const (
	Requires Kind = iota // some bundle matches Target
	Excludes             // no other bundle matches Target
	Fits                 // the cluster fits
	Unknown              // never met
)

// Constraint is a demand of a bundle. Equal constraints in a catalog are one
// pointer.
type Constraint struct {
	Kind   Kind
	Intent tenonv1.Intent // never unspecified
	Target *Target        // for Requires and Excludes
	When   *expr.Rule     // or nil

	Type    string
	Value   json.RawMessage
	Message string // the author's, or an olm.constraint's failureMessage
	API     API    // for Fits: the native API, if that is what it asks for
	// Text completes "kiln 1.0.0 ...": "needs loom >=1.0.0", "needs the API g/v/K",
	// "cannot be installed with loom", "needs Kubernetes 1.31.0 or later",
	// "supports OpenShift up to 4.14", "has a constraint of the unknown type x
	// (did you mean y?)".
	Text string

	Written Declaration

	// A constraint of kind Fits has one of these. Check returns what Misfit does.
	Rule  *expr.Rule
	Check func(*Cluster) string
}

// Applies reports whether c's when rule is absent, true or cannot be evaluated.
// It fails only with an error that wraps ErrTooCostly.
func (c *Constraint) Applies(cluster *Cluster) (bool, error) {
	if c.When == nil {
		return true, nil
	}
	holds, err := cluster.holds(c.When)
	if errors.Is(err, ErrTooCostly) {
		return true, err
	}
	return holds || err != nil, nil
}

// ReadsAPIs reports whether a rule of c may look at cluster.apis or
// cluster.unbackedApis, which a hop can change.
func (c *Constraint) ReadsAPIs() bool {
	return c.When != nil && c.When.ReadsAPIs || c.Rule != nil && c.Rule.ReadsAPIs
}

// Misfit returns, for a constraint of kind Fits, "" if the cluster fits, or else
// a clause such as "this cluster runs 4.18". It fails as Applies does.
func (c *Constraint) Misfit(cluster *Cluster) (string, error) {
	if c.Check != nil {
		return c.Check(cluster), nil
	}
	if c.Rule == nil {
		return "", nil
	}
	holds, err := cluster.holds(c.Rule)
	switch {
	case errors.Is(err, ErrTooCostly):
		return "", err
	case err != nil:
		return "that cannot be evaluated for this cluster (" + err.Error() + ")", nil //nolint:nilerr // that is a misfit
	case !holds:
		return "that is false for this cluster", nil
	}
	return "", nil
}
