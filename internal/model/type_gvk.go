package model

import "encoding/json"

var apiKeys = []string{"group", "version", "kind"}

func init() {
	register(builtinType{
		name:       "olm.gvk.required",
		keys:       apiKeys,
		asProperty: declaredConstraint,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			f := readFields(value)
			api := f.api()
			return needs(APITarget(api)), f.err
		},
	})
}
