package main

import (
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var groupName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)

// parseIntent reads TARGET=INTENT. Spelling does not tell a package from an API
// group ("apps", "my.chart"), so a bare name stands for both.
func parseIntent(flag string) ([]*tenonv1.IntentOverride, error) {
	target, word, _ := strings.Cut(flag, "=")
	intent := tenonv1.Intent(tenonv1.Intent_value["INTENT_"+strings.TrimPrefix(strings.ToUpper(word), "INTENT_")])
	if target == "" || intent == tenonv1.Intent_INTENT_UNSPECIFIED {
		return nil, fmt.Errorf("--intent %q is not TARGET=INTENT, where INTENT is required, recommended, optional or suggested", flag)
	}
	name, isPackage := strings.CutPrefix(target, "package:")
	api, isAPI := strings.CutPrefix(target, "api:")
	switch {
	case isAPI || !isPackage && strings.Contains(target, "/"):
		return []*tenonv1.IntentOverride{{Api: api, Intent: intent}}, nil
	case isPackage || !groupName.MatchString(target):
		return []*tenonv1.IntentOverride{{Package: name, Intent: intent}}, nil
	}
	return []*tenonv1.IntentOverride{{Package: target, Intent: intent}, {Api: target, Intent: intent}}, nil
}

// parseNeeds makes a constraint of each --needs.
func parseNeeds(targets []string) ([]*tenonv1.Constraint, error) {
	var constraints []*tenonv1.Constraint
	for _, target := range targets {
		name, versions, hasRange := strings.Cut(target, "@")
		typ, fields := model.TypePackageRequired, map[string]string{"packageName": name, "versionRange": versions}
		switch api := model.API(name); {
		case strings.Contains(name, "/") && api.Valid() && !hasRange:
			group, version, kind := api.Split()
			typ, fields = model.TypeGVKRequired, map[string]string{"group": group, "version": version, "kind": kind}
		case name == "" || strings.Contains(name, "/") || hasRange && versions == "":
			return nil, fmt.Errorf("--needs %q is not PACKAGE, PACKAGE@RANGE or group/version/Kind", target)
		case !hasRange:
			delete(fields, "versionRange")
		}
		value := &structpb.Struct{Fields: make(map[string]*structpb.Value)}
		for key, text := range fields {
			value.Fields[key] = structpb.NewStringValue(text)
		}
		constraints = append(constraints, &tenonv1.Constraint{Type: typ, Value: structpb.NewStructValue(value)})
	}
	return constraints, nil
}
