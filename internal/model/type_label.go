package model

import "encoding/json"

func init() {
	register(builtinType{
		name:       "olm.label.required",
		keys:       []string{"label"},
		asProperty: declaredConstraint,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			f := readFields(value)
			label := f.need("label")
			return needs(labelTarget(label)), f.err
		},
	})
}
