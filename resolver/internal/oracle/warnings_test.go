package oracle

import (
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// checkWarnings checks that each package that stays has the warnings that are due, and not their like.
func (c *trial) checkWarnings(resp *tenonv1.ResolveResponse, moves []*move, end cluster) *fault {
	for _, r := range end.installed {
		var moved, dropsAPI, takesAPI bool
		for _, m := range filter(moves, func(m *move) bool { return m.Package == r.pkg && brings(m.Step) }) {
			moved = true
			dropsAPI = dropsAPI || m.old != nil && len(union(m.old.provides, m.next.provides)) > len(m.next.provides)
			takesAPI = takesAPI || slices.ContainsFunc(m.next.provides, func(api string) bool { return m.before.serves(test{op: hasAPI, name: api}) })
		}
		used := slices.ContainsFunc(end.installed, func(other *record) bool { return other != r && c.uses(other, r, allIntents...) })
		needed := slices.ContainsFunc(end.installed, func(other *record) bool { return other != r && c.relies(end, other, r) })
		shared := moved && slices.ContainsFunc(end.neighbors, func(n *record) bool { return n.pkg == r.pkg })
		used = used || slices.ContainsFunc(end.neighbors, func(n *record) bool {
			return slices.ContainsFunc(n.needs, func(n *need) bool { return n.matches.meets(r.bit) })
		})
		needed = needed || slices.ContainsFunc(c.owed(end), func(n *need) bool { return n.matches&end.state() == r.bit })
		spare := r.origin == dependency && c.install(r.pkg) == nil
		for _, w := range []struct {
			reason    string
			must, may bool
		}{
			{tenonv1.ReasonAPIRemoved, dropsAPI, dropsAPI},
			{tenonv1.ReasonAPIAlreadyServed, takesAPI && !shared, takesAPI},
			{tenonv1.ReasonSharedWithNeighbor, shared, shared},
			{tenonv1.ReasonClusterIncompatible, !end.fits(r.bundle), !end.fits(r.bundle)},
			{tenonv1.ReasonUnneeded, spare && !used && !slices.Contains(c.removes, r.pkg), spare && !needed},
		} {
			given := slices.ContainsFunc(resp.Warnings, func(got *tenonv1.Warning) bool { return got.Package == r.pkg && got.Reason == w.reason })
			if c.seen.note(w.reason, given); given && !w.may || !given && w.must {
				return faultf("warning "+w.reason, "given for %s: %t", r.pkg, given)
			}
		}
	}
	return nil
}
