package rules

import (
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

func isPreview(b *model.Bundle) bool { return b.Preview }

// isUnaskedPreview reports whether v is a prerelease that is neither installed nor
// among an install's candidates.
func (b *builder) isUnaskedPreview(v solve.Var) bool {
	n := &b.Candidates[v]
	return n.Bundle.Preview && n.Slot.Install == nil && v != n.Slot.Current
}

// onlyPreviewsMatch reports whether a dependency has no other match than prereleases.
func (b *builder) onlyPreviewsMatch(ctx context.Context, t *model.Target) bool {
	return !slices.ContainsFunc(b.State.Catalogs, func(c *model.Catalog) bool {
		bundles, _ := c.Matching(ctx, t) // one that costs too much matches nothing
		return slices.ContainsFunc(bundles, func(b *model.Bundle) bool { return !b.Preview && b.Channel != nil })
	})
}

// excludeIdlePreviews keeps an installed dependency from a prerelease that no
// requirement calls for.
func (b *builder) excludeIdlePreviews() {
	for _, s := range b.Slots {
		if s.Installed == nil || b.pilot != nil {
			continue
		}
		for _, v := range s.Vars {
			if b.isUnaskedPreview(v) && !slices.ContainsFunc(b.Facts, func(f Fact) bool { return f.Kind == Requires && slices.Contains(f.Others, v) }) {
				b.Candidates[v].Excluded = b.share(v, Fact{Kind: Excluded, Reason: tenonv1.ReasonForbidden, Detail: "is a prerelease that nothing asks for"})
			}
		}
	}
}
