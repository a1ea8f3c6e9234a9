package model

import "encoding/json"

// typeMinKube is what a CSV's minKubeVersion becomes.
const typeMinKube = "tenon.minKubeVersion"

func init() {
	register(builtinType{
		name: typeMinKube,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			least, err := readRelease(value)
			misfit := func(c *Cluster) (string, error) {
				if c.kubernetes.IsZero() || c.kubernetes.compare(&least) >= 0 {
					return "", nil
				}
				return runs(c.given.GetKubernetesVersion()), nil
			}
			return &Constraint{Kind: Fits, Text: "needs Kubernetes " + least.text + " or later", misfit: misfit}, err
		},
	})
}
