package constraint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// needs returns the constraint that some bundle matches t.
func needs(t *model.Target) *model.Constraint {
	return &model.Constraint{Kind: model.Requires, Target: t, Text: "needs " + t.Text}
}

func readPackage(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	f := jsonvalue.ReadFields(value)
	t, err := model.PackageTarget(f.Text("packageName"), f.Text("versionRange"))
	if err = cmp.Or(f.Err, err); err != nil {
		return nil, err
	}
	return needs(t), nil
}

func readGVK(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	api, err := ReadAPI(value)
	return needs(model.APITarget(api)), err
}

func readLabel(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
	f := jsonvalue.ReadFields(value)
	label := f.Need("label")
	return needs(model.LabelTarget(label)), f.Err
}

// Defined returns a type that a catalog defines: a bundle must make match true.
func Defined(name string, match *expr.Rule) model.ConstraintType {
	return model.ConstraintType{Match: match.Source(), Read: func(value json.RawMessage, _ model.Compiler) (*model.Constraint, error) {
		return needs(model.DefinedTarget(name, match, value)), nil
	}}
}

// ReadAPI reads an object with a group, a version and a kind.
func ReadAPI(value json.RawMessage) (model.API, error) {
	f := jsonvalue.ReadFields(value)
	api, err := checkedAPI(f.Text("group"), f.Text("version"), f.Text("kind"))
	return api, cmp.Or(f.Err, err)
}

func checkedAPI(group, version, kind string) (model.API, error) {
	api := model.NewAPI(group, version, kind)
	switch g, v, _ := api.Split(); {
	case version == "":
		return api, errors.New("version is missing")
	case kind == "":
		return api, errors.New("kind is missing")
	case !api.Valid() || g != group || v != version || v == model.AnyVersion:
		return api, fmt.Errorf("%q is not a group, a version and a kind", text.Excerpt(string(api)))
	}
	return api, nil
}
