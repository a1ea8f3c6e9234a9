package model

import "encoding/json"

func init() {
	register(builtinType{
		name:       "olm.package.required",
		keys:       []string{"packageName", "versionRange"},
		asProperty: declaredConstraint,
		read: func(_ *interpreter, value json.RawMessage) (*Constraint, error) {
			f := readFields(value)
			name, versions := f.text("packageName"), f.text("versionRange")
			if f.err != nil {
				return nil, f.err
			}
			t, err := packageTarget(name, versions)
			if err != nil {
				return nil, err
			}
			return needs(t), nil
		},
	})
}
