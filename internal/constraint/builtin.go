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

var (
	packageKeys = []string{"packageName", "versionRange", "intent"}
	apiKeys     = []string{"group", "version", "kind", "intent"}
)

// Builtin returns a new set of the built-in types.
func Builtin() model.ConstraintTypes {
	return model.ConstraintTypes{
		model.TypePackageRequired: {Read: readPackage, AsProperty: model.DeclaredConstraint, Keys: packageKeys},
		model.TypeGVKRequired:     {Read: readGVK, AsProperty: model.DeclaredConstraint, Keys: apiKeys},
		model.TypeLabelRequired:   {Read: readLabel, AsProperty: model.DeclaredConstraint, Keys: []string{"label", "intent"}},
		model.TypeOLMConstraint:   {Read: readCompound, AsProperty: model.DeclaredConstraint, Keys: append(slices.Clip(compoundKeys), "intent")},
		model.TypeCluster:         {Read: readClusterRule, Keys: []string{"rule", "intent"}},
		model.TypeMaxOpenShift:    {Read: readMaxOpenShift, AsProperty: model.DerivedConstraint},
		model.TypeKubeVersion:     {Read: readKubeVersion, AsProperty: model.DerivedConstraint},
		model.TypeMinKube:         {Read: readMinKube},
		model.TypeNativeAPI:       {Read: readNativeAPI, Keys: apiKeys},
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
