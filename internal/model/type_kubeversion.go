package model

import "encoding/json"

// A Helm chart's kubeVersion becomes this type.
func init() {
	register(builtinType{
		name:       "tenon.kubeVersion",
		asProperty: derivedConstraint,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			written, err := readText(value)
			if err != nil {
				return nil, err
			}
			versions, err := ParseRequestRange(written)
			misfit := func(c *Cluster) (string, error) {
				if c.kubernetes.IsZero() || versions.Contains(c.kubernetes) {
					return "", nil
				}
				return runs(c.given.GetKubernetesVersion()), nil
			}
			return &Constraint{Kind: Fits, Text: "needs Kubernetes " + written, misfit: misfit}, err
		},
	})
}
