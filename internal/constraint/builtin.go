// Package constraint has the built-in types of constraint, and reads constraints
// with any set of types.
package constraint

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// The types that a bundle's metadata gives rise to.
const (
	TypeMaxOpenShift = "olm.maxOpenShiftVersion"
	TypeMinKube      = "tenon.minKubeVersion" // a CSV's minKubeVersion
	TypeNativeAPI    = "tenon.nativeAPI"      // each of a CSV's nativeAPIs
	TypeKubeVersion  = "tenon.kubeVersion"    // a chart's kubeVersion
)

var (
	packageKeys = []string{"packageName", "versionRange", "intent"}
	apiKeys     = []string{"group", "version", "kind", "intent"}
)

// Builtin returns a new set of the built-in types.
func Builtin() model.ConstraintTypes {
	return model.ConstraintTypes{
		"olm.package.required": {Read: readPackage, AsProperty: model.DeclaredConstraint, Keys: packageKeys},
		"olm.gvk.required":     {Read: readGVK, AsProperty: model.DeclaredConstraint, Keys: apiKeys},
		"olm.label.required":   {Read: readLabel, AsProperty: model.DeclaredConstraint, Keys: []string{"label", "intent"}},
		"olm.constraint":       {Read: readCompound, AsProperty: model.DeclaredConstraint, Keys: append(slices.Clip(compoundKeys), "intent")},
		"tenon.cluster":        {Read: readClusterRule, Keys: []string{"rule", "intent"}},
		TypeMaxOpenShift:       {Read: readMaxOpenShift, AsProperty: model.DerivedConstraint},
		TypeKubeVersion:        {Read: readKubeVersion, AsProperty: model.DerivedConstraint},
		TypeMinKube:            {Read: readMinKube},
		TypeNativeAPI:          {Read: readNativeAPI, Keys: apiKeys},
	}
}

// strayPrefix starts the type of a constraint that stood in a dependencies list.
const strayPrefix = "dependencies/"

// StrayDependencyType returns the type of the unknown constraint that an entry of
// a dependencies list becomes, if such a list cannot have the entry's type.
func StrayDependencyType(typ string) string {
	if _, ok := Builtin()[typ]; ok {
		return strayPrefix + typ
	}
	return typ
}

// unknown returns the constraint, never met, of a type that is not among known.
func unknown(typ string, known model.ConstraintTypes) *model.Constraint {
	if name, ok := strings.CutPrefix(typ, strayPrefix); ok {
		return &model.Constraint{Kind: model.Unknown, Text: "has a dependency of the unknown type " + text.Excerpt(name) +
			" (a dependencies list takes olm.package, olm.gvk, olm.label and olm.constraint)"}
	}
	near := text.Nearest(typ, maps.Keys(known))
	if near == "" { // olm.gvk may have been written for olm.gvk.required
		near = text.NearestWithin(typ+".required", maps.Keys(known), 2)
	}
	c := &model.Constraint{Kind: model.Unknown, Text: "has a constraint of the unknown type " + text.Excerpt(typ)}
	if near != "" {
		c.Text += " (did you mean " + near + "?)"
	}
	return c
}
