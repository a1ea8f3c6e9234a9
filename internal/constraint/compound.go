package constraint

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/constraints"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

var compoundKeys = []string{"package", "gvk", "cel", "all", "any", "not", "failureMessage"}

// readCompound reads an olm.constraint.
func readCompound(value json.RawMessage, compile model.Compiler) (*model.Constraint, error) {
	f := jsonvalue.ReadFields(value)
	if f.Err != nil {
		return nil, f.Err
	}
	// Whether the top level may have other keys is for the Reader to say.
	parsed, err := constraints.Parse(f.Keep(compoundKeys))
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s: cannot be a JSON %s", wrongType.Field, wrongType.Value)
	} else if err != nil {
		return nil, errors.New(text.Excerpt(strings.TrimPrefix(err.Error(), "json: ")))
	}
	t, err := compoundNode(&parsed, compile)
	if err != nil {
		return nil, err
	}
	c := needs(t)
	if parsed.Not != nil { // at the top, it forbids each bundle that matches a member
		if t, err = compoundList("not", model.AnyOf, parsed.Not, compile); err != nil {
			return nil, err
		}
		c = &model.Constraint{Kind: model.Excludes, Target: t, Text: "cannot be installed with " + t.Text}
		if t.API != "" {
			c.Text = "cannot be installed with a provider of " + t.Text
		}
	}
	c.Message = strings.Join(model.Distinct(failureMessages(&parsed)), "; ")
	return c, nil
}

func compoundNode(c *constraints.Constraint, compile model.Compiler) (*model.Target, error) {
	forms := []bool{c.Package != nil, c.GVK != nil, c.Cel != nil, c.All != nil, c.Any != nil, c.Not != nil}
	if len(slices.DeleteFunc(forms, func(set bool) bool { return !set })) != 1 {
		return nil, errors.New("want exactly one of package, gvk, cel, all, any and not")
	}
	switch {
	case c.Package != nil:
		return model.PackageTarget(c.Package.PackageName, c.Package.VersionRange)
	case c.GVK != nil:
		api, err := checkedAPI(c.GVK.Group, c.GVK.Version, c.GVK.Kind)
		return model.APITarget(api), err
	case c.Cel != nil:
		rule, err := compile(expr.OverBundle, c.Cel.Rule)
		if err != nil {
			return nil, err
		}
		return model.RuleTarget(rule), nil
	case c.All != nil:
		return compoundList("all", model.AllOf, c.All, compile)
	case c.Any != nil:
		return compoundList("any", model.AnyOf, c.Any, compile)
	}
	return compoundList("not", model.NoneOf, c.Not, compile)
}

func compoundList(key string, combine func([]*model.Target) *model.Target, list *constraints.CompoundConstraint, compile model.Compiler) (*model.Target, error) {
	if len(list.Constraints) == 0 {
		return nil, fmt.Errorf("%s has no constraints", key)
	}
	members := make([]*model.Target, len(list.Constraints))
	for i := range members {
		var err error
		if members[i], err = compoundNode(&list.Constraints[i], compile); err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", key, i, err)
		}
	}
	return combine(members), nil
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
