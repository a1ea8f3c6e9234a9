package explain

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// mostNamed is how many items of a list are named before the rest are counted.
const mostNamed = 3

func (q *inquiry) bundles(vars []solve.Var) []*model.Bundle {
	bundles := make([]*model.Bundle, len(vars))
	for i, v := range vars {
		bundles[i] = q.hop.Nodes[v].Bundle
	}
	return bundles
}

// byPackage groups vars, in the order in which their packages first appear.
func (q *inquiry) byPackage(vars []solve.Var) [][]solve.Var {
	return groupBy(vars, func(v solve.Var) *rules.Slot { return q.hop.Nodes[v].Slot })
}

func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := make(map[K]int)
	for _, item := range items {
		k := key(item)
		i, ok := places[k]
		if !ok {
			i, places[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func version(b *model.Bundle) string { return cmp.Or(b.Version.String(), b.Name, "its only version") }

// versions is "1.0.0" or "1.0.0 to 3.0.0 (41 versions)".
func versions(bundles []*model.Bundle) string {
	byVersion := func(a, b *model.Bundle) int { return a.Version.Compare(b.Version) }
	low, high := version(slices.MinFunc(bundles, byVersion)), version(slices.MaxFunc(bundles, byVersion))
	if low == high {
		return low
	}
	return low + " to " + high + " (" + text.Count(len(bundles), "version") + ")"
}

// span names some bundles of one package.
func span(bundles []*model.Bundle) string {
	if len(bundles) == 1 {
		return bundles[0].Label()
	}
	return bundles[0].Package + " " + versions(bundles)
}

// noted adds a note in brackets to a span, within those that it has.
func noted(span, note string) string {
	if counted, ok := strings.CutSuffix(span, " versions)"); ok {
		return counted + " versions, " + note + ")"
	}
	return span + " (" + note + ")"
}

// apis names one API, and counts the others.
func apis(list []model.API) string {
	if len(list) == 1 {
		return "the API " + string(list[0])
	}
	return "the API " + string(list[0]) + " (and " + strconv.Itoa(len(list)-1) + " more)"
}

// fault continues the name of an excluded bundle, up to the end of the sentence.
func fault(f *rules.Fact) string {
	switch {
	case f.Vetoed() && f.Slot.Veto.Bundle.Package != f.Slot.Package:
		return "brings " + f.Slot.Veto.Bundle.Label() + ", which " + stop(plan.Fault(f.Slot.Veto))
	case f.Vetoed():
		return stop(plan.Fault(f.Slot.Veto))
	case f.Reason == tenonv1.ReasonInvalidBundle:
		return "cannot be understood: " + stop(f.Detail)
	case f.Constraint == nil:
		return f.Detail + "."
	case f.Detail == "":
		return withMessage(f.Constraint.Text, f.Constraint)
	default:
		return withMessage(f.Constraint.Text+", but "+f.Detail, f.Constraint)
	}
}

// withMessage ends a sentence, and adds the author's message.
func withMessage(sentence string, c *model.Constraint) string {
	if c.Message == "" {
		return stop(sentence)
	}
	return stop(sentence) + " " + stop(c.Message)
}

// stop ends a sentence, unless it has ended.
func stop(s string) string {
	if s = strings.TrimSpace(s); s == "" || strings.ContainsAny(s[len(s)-1:], ".?!") {
		return s
	}
	return s + "."
}
