package legs

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/check"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// stretch is what one package can do in one leg, taken alone.
type stretch struct {
	*scout
	leg        int
	now, after *state.State   // the cluster during the leg, and at its stop
	graph      *upgrade.Graph // nil if the leg's catalogs lack the package
	channels   []*upgrade.Channel
	offer      func(*upgrade.Channel, *model.Bundle) int // under OLM v0
	obstacles  map[obstacleKey]string
	fitsAfter  map[*model.Bundle]bool
}

type obstacleKey struct {
	bundle *model.Bundle
	stored string
}

func (s *scout) stretch(ctx context.Context, leg int) *stretch {
	if s.stretches[leg] != nil {
		return s.stretches[leg]
	}
	x := &stretch{
		scout: s, leg: leg, now: s.on(leg), after: s.on(leg + 1),
		obstacles: make(map[obstacleKey]string), fitsAfter: make(map[*model.Bundle]bool),
	}
	s.stretches[leg] = x
	pkg := s.find(leg)
	if pkg == nil {
		return x
	}
	x.graph = s.request.Graphs.Of(pkg)
	for _, c := range x.graph.Channels {
		if confined := s.confinedTo(); confined == nil || slices.Contains(confined, c.Name) {
			x.channels = append(x.channels, c)
		}
	}
	if s.installer() == request.OLMv0 {
		x.offer = rules.LikelyOffer(ctx, x.now)
	}
	return x
}

// confinedTo returns the channels that the package's install keeps it to, or nil for all.
func (s *scout) confinedTo() []string {
	via := s.request.Policy.ViaOf(s.install)
	if s.install.Channel == "" || slices.Contains(via, request.AnyChannel) {
		return nil
	}
	return model.Distinct(append([]string{s.install.Channel}, via...))
}

// successors returns the entries of a channel that one hop leads to, nearest the head first.
func (x *stretch) successors(c *upgrade.Channel, from *model.Bundle) []int {
	var entries []int
	switch installer := x.installer(); {
	case installer == request.OLMv0:
		// It passes over a successor whose dependencies cannot be met, as those of a banned one may not.
		for _, i := range c.ChainSuccessors(from) {
			if likely := x.offer(c, from); likely < 0 || i < likely {
				continue
			}
			if entries = append(entries, i); x.ban(move{x.leg, from.Package, c.Entries[i].Bundle.Name}) == "" {
				break
			}
		}
	case installer == request.OLMv1 || x.install.IgnoresEdges():
		for i, e := range c.Entries {
			leads := x.install.IgnoresEdges() || c.Declares(from, e.Bundle)
			if leads && (installer == request.OLMv1 || i < c.Chain) && x.install.Accepts(e.Bundle) && x.graph.CompareRank(e.Bundle, from) < 0 {
				entries = append(entries, i)
			}
		}
	default:
		for _, i := range c.Successors(from) {
			if i < c.Chain || x.install.Pinned() && x.install.Accepts(c.Entries[i].Bundle) {
				entries = append(entries, i)
			}
		}
	}
	return slices.DeleteFunc(entries, func(i int) bool { return !x.install.MayTake(c.Entries[i].Bundle) })
}

// obstacle returns why a hop from a place to b cannot be taken, continuing b's name, or "".
func (x *stretch) obstacle(ctx context.Context, from *place, b *model.Bundle) (string, error) {
	if ban := x.ban(move{x.leg, b.Package, b.Name}); ban != "" {
		return ban, nil
	}
	key := obstacleKey{b, from.stored}
	if known, ok := x.obstacles[key]; ok {
		return known, nil
	}
	now := x.now.On(x.now.Cluster.Storing(from.crds), x.now.Catalogs)
	found, err := rules.Obstacle(ctx, x.request, now, x.install.Demanding(b))
	if err != nil {
		return "", err
	}
	x.obstacles[key] = cmp.Or(found, x.refusal(ctx, b), x.lack(ctx, b))
	return x.obstacles[key], nil
}

// refusal returns why b would fail a check, whatever comes with it.
func (x *stretch) refusal(ctx context.Context, b *model.Bundle) string {
	policy := x.request.Policy
	checker := check.Resources{Policy: policy}
	if property := checker.Refused(b); property != "" {
		return report.Fault(policy, &check.Failure{Bundle: b, Property: property})
	}
	for _, r := range checker.Unsupported(x.now, b) {
		if policy.RefusesKind(b, r) || !rules.HasMatch(ctx, x.now, model.APITarget(r.API)) {
			return report.Ships(policy, b, r)
		}
	}
	return ""
}

// lack returns a requirement of b that nothing could meet.
func (x *stretch) lack(ctx context.Context, b *model.Bundle) string {
	policy := x.request.Policy
	for _, c := range b.Constraints {
		if c.Kind == model.Requires && policy.Binds() && policy.Intent(b, c) == tenonv1.Intent_INTENT_REQUIRED &&
			x.now.Applies(c) && x.now.NeedsProvider(b, c.Target) && !rules.HasMatch(ctx, x.now, c.Target) {
			return c.Text + ", which no catalog has"
		}
	}
	return ""
}

// canEnd reports whether a package may end the leg at a place.
func (x *stretch) canEnd(p *place) bool {
	fits, ok := x.fitsAfter[p.bundle]
	if !ok {
		fits = len(x.after.Misfits(p.bundle)) == 0
		x.fitsAfter[p.bundle] = fits
	}
	return fits && (p.from == nil || x.install.Accepts(p.bundle))
}
