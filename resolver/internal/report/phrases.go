package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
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
func Ships(r *model.Resource) string {
	_, _, kind := r.API.Split()
	return "ships the " + kind + " " + strconv.Quote(r.Name) + ", and the cluster does not serve " + string(r.API)
}

// Fault continues the name of a bundle that failed a check, with the first cause.
func Fault(f *check.Failure) string {
	if len(f.Resources) > 0 {
		return Ships(f.Resources[0])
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
