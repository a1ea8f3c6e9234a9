package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/constraints"

	"github.com/tenon-resolver/tenon/internal/expr"
)

func init() {
	register(builtinType{
		name:       constraints.OLMConstraintType,
		keys:       []string{"package", "gvk", "cel", "all", "any", "not", "failureMessage"},
		asProperty: declaredConstraint,
		read:       readCompound,
	})
}

func readCompound(in *interpreter, value json.RawMessage) (*Constraint, error) {
	f := readFields(value)
	if f.err != nil {
		return nil, f.err
	}
	// An unknown key at the top is refused, or tolerated, by where the value stands.
	keys := builtinTypes[constraints.OLMConstraintType].keys
	known := slices.DeleteFunc(f.members, func(m member) bool { return !slices.ContainsFunc(keys, m.is) })
	parsed, err := constraints.Parse(appendObject(nil, known))
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s: cannot be a JSON %s", wrongType.Field, wrongType.Value)
	} else if err != nil {
		return nil, errors.New(clip(strings.TrimPrefix(err.Error(), "json: ")))
	}
	t, err := in.compoundNode(&parsed)
	if err != nil {
		return nil, err
	}
	c := needs(t)
	if parsed.Not != nil {
		t = compoundTarget(formAny, t.members)
		c = &Constraint{Kind: Excludes, Target: t, Text: "cannot be installed with " + t.Text}
		if t.API != "" {
			c.Text = "cannot be installed with a provider of " + t.Text
		}
	}
	c.Message = strings.Join(distinct(failureMessages(&parsed)), "; ")
	return c, nil
}

func (in *interpreter) compoundNode(c *constraints.Constraint) (*Target, error) {
	forms := []bool{c.Package != nil, c.GVK != nil, c.Cel != nil, c.All != nil, c.Any != nil, c.Not != nil}
	if len(slices.DeleteFunc(forms, func(set bool) bool { return !set })) != 1 {
		return nil, errors.New("want exactly one of package, gvk, cel, all, any and not")
	}
	switch {
	case c.Package != nil:
		return packageTarget(c.Package.PackageName, c.Package.VersionRange)
	case c.GVK != nil:
		api, err := checkedAPI(c.GVK.Group, c.GVK.Version, c.GVK.Kind)
		return APITarget(api), err
	case c.Cel != nil:
		rule, err := in.rule(expr.OverBundle, c.Cel.Rule)
		if err != nil {
			return nil, err
		}
		return ruleTarget(rule), nil
	case c.All != nil:
		return in.compoundList("all", formAll, c.All)
	case c.Any != nil:
		return in.compoundList("any", formAny, c.Any)
	}
	return in.compoundList("not", formNone, c.Not)
}

func (in *interpreter) compoundList(key string, form targetForm, list *constraints.CompoundConstraint) (*Target, error) {
	if len(list.Constraints) == 0 {
		return nil, fmt.Errorf("%s has no constraints", key)
	}
	members := make([]*Target, len(list.Constraints))
	for i := range members {
		var err error
		if members[i], err = in.compoundNode(&list.Constraints[i]); err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", key, i, err)
		}
	}
	return compoundTarget(form, members), nil
}

// failureMessages returns c's message, or else those of its members.
func failureMessages(c *constraints.Constraint) []string {
	if c.FailureMessage != "" {
		return []string{c.FailureMessage}
	}
	var messages []string
	for _, list := range []*constraints.CompoundConstraint{c.All, c.Any, c.Not} {
		for i := 0; list != nil && i < len(list.Constraints); i++ {
			messages = append(messages, failureMessages(&list.Constraints[i])...)
		}
	}
	return messages
}
