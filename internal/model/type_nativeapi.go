package model

import "encoding/json"

// typeNativeAPI is what each of a CSV's nativeAPIs becomes.
const typeNativeAPI = "tenon.nativeAPI"

func init() {
	register(builtinType{
		name: typeNativeAPI,
		keys: apiKeys,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			f := readFields(value)
			api := f.api()
			misfit := func(c *Cluster) (string, error) {
				if !c.KnowsAPIs() || c.Serves(api) {
					return "", nil
				}
				return "this cluster does not serve it", nil
			}
			return &Constraint{Kind: Fits, API: api, Text: "needs the native API " + string(api), misfit: misfit}, f.err
		},
	})
}
