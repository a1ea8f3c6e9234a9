package model

import (
	"encoding/json"
	"fmt"
	"slices"
)

const typeMaxOpenShift = "olm.maxOpenShiftVersion"

func init() {
	register(builtinType{
		name:       typeMaxOpenShift,
		asProperty: derivedConstraint,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			most, err := readRelease(value)
			misfit := func(c *Cluster) (string, error) {
				if slices.Compare(c.openShift.core[:2], most.core[:2]) <= 0 {
					return "", nil
				}
				return runs(c.given.GetOpenshiftVersion()), nil
			}
			return &Constraint{Kind: Fits, Text: fmt.Sprintf("supports OpenShift up to %d.%d", most.core[0], most.core[1]), misfit: misfit}, err
		},
	})
}
