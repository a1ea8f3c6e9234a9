package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// Version names a bundle among the others of its package.
func Version(b *model.Bundle) string { return cmp.Or(b.Version.String(), b.Name, "its only version") }

// Versions is "1.0.0" or "1.0.0 to 3.0.0 (41 versions)".
func Versions(bundles []*model.Bundle) string {
	byVersion := func(a, b *model.Bundle) int { return a.Version.Compare(b.Version) }
	low, high := Version(slices.MinFunc(bundles, byVersion)), Version(slices.MaxFunc(bundles, byVersion))
	if low == high {
		return low
	}
	return low + " to " + high + " (" + text.Count(len(bundles), "version") + ")"
}

// Bundles names some bundles of one package.
func Bundles(bundles []*model.Bundle) string {
	if len(bundles) == 1 {
		return bundles[0].Label()
	}
	return bundles[0].Package + " " + Versions(bundles)
}

// Ships continues the name of a bundle whose resource r cannot be applied.
func Ships(policy *request.Policy, b *model.Bundle, r *model.Resource) string {
	_, _, kind := r.API.Split()
	ships := "ships the " + kind + " " + strconv.Quote(r.Name)
	switch {
	case policy.RefusesKind(b, r):
		return ships + ", a kind that OLM v0 does not apply"
	case r.Optional && policy.Installer(b.Package) == request.OLMv0:
		return ships + ", which OLM v0 cannot skip, and the cluster does not serve " + string(r.API)
	}
	return ships + ", and the cluster does not serve " + string(r.API)
}

// Fault continues the name of a bundle that failed a check, with the first cause.
func Fault(policy *request.Policy, f *check.Failure) string {
	switch {
	case len(f.Resources) > 0:
		return Ships(policy, f.Bundle, f.Resources[0])
	case f.Property != "":
		return "has a dependency (" + f.Property + "), and OLM v1 installs no bundle that has one"
	}
	return "has an invalid configuration: " + strings.TrimSuffix(f.Problems[0], ".")
}

// FullStop ends a sentence, unless it has ended.
func FullStop(s string) string {
	if s = strings.TrimSpace(s); s == "" || strings.ContainsAny(s[len(s)-1:], ".?!") {
		return s
	}
	return s + "."
}

// Refused continues the name of a package's bundle that failed a check, or brings one that did.
func Refused(policy *request.Policy, name string, f *check.Failure) string {
	if f.Bundle.Package != name {
		return "brings " + f.Bundle.Label() + ", which " + Fault(policy, f)
	}
	return Fault(policy, f)
}
