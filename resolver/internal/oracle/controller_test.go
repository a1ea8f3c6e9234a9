package oracle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// maxRounds is more than the steps of any plan: a package is added, upgraded
// through all its versions and reconfigured in fewer than eight.
const maxRounds = 50

func TestControllerConverges(t *testing.T) {
	forAll(t, 500, features{}, converges, "stopped within a hop", "stopped between hops", "API left behind")
}

func TestControllerConvergesWithConfiguration(t *testing.T) {
	forAll(t, 300, features{config: true}, converges, "stopped within a hop", "stopped between hops")
}

func TestControllerConvergesWithRulesThatReadTheAPIs(t *testing.T) {
	forAll(t, 500, features{config: true, apiRules: true}, layersSettle, "a layer began to apply")
}

// layersSettle checks that a whole plan leaves nothing to reconfigure, and that a
// step follows the one that adds its layer's API, unless that one waits for it.
func layersSettle(c *trial) *fault {
	c.maxHops = 0
	resp, f := c.askOf(c.cluster)
	if f != nil || refusesConfig(resp) {
		return f
	}
	end := c.apply(c.cluster, resp.Steps...)
	again, f := c.askOf(end)
	if f != nil {
		return f
	}
	if len(again.Steps) > 0 && !refusesConfig(again) {
		return faultf("not settled", "then %s", describe(again))
	}
	moves := mapped(resp.Steps, func(s *tenonv1.Step) *move { return &move{Step: s} })
	waits := newGraph(moves, func(a, b *move) bool { return slices.Contains(a.After, b.Id) })
	for i, s := range resp.Steps {
		for _, layer := range cmp.Or(s.Config, statusOf(resp, s.Package).Config).GetLayers() {
			spec := find(c.shared, func(l *tenonv1.ConfigLayer) bool { return l.Name == layer.Name })
			for _, api := range filter(end.apis, func(api string) bool {
				return !slices.Contains(c.cluster.apis, api) && strings.Contains(spec.GetWhen(), apiName(api))
			}) {
				c.seen["a layer began to apply"]++
				j := slices.IndexFunc(resp.Steps, func(s *tenonv1.Step) bool { return brings(s) && slices.Contains(c.bundleOf(s).provides, api) })
				if i != j && !waits.leads(i, j) && !waits.leads(j, i) && len(filter(resp.Warnings, isCycle)) == 0 {
					return faultf("no wait for a layer's API", "%s does not wait for %s", s.Bundle, resp.Steps[j].Bundle)
				}
			}
		}
	}
	return c.stopAnywhere(resp)
}

func isCycle(w *tenonv1.Warning) bool { return w.Reason == tenonv1.ReasonDependencyCycle }

// bundleOf returns the bundle that a step installs or upgrades to, or nil.
func (w *world) bundleOf(s *tenonv1.Step) *bundle {
	return find(w.bundles, func(b *bundle) bool { return b.catalog == s.Catalog && b.pkg == s.Package && b.name() == s.Bundle })
}

func brings(s *tenonv1.Step) bool { return s.Action == actionInstall || s.Action == actionUpgrade }

// apply returns the cluster that a controller reports after some steps.
func (w *world) apply(c cluster, steps ...*tenonv1.Step) cluster {
	for _, s := range steps {
		var r record
		if old := c.record(s.Package); old != nil {
			r = *old
		}
		if brings(s) {
			r = record{bundle: w.bundleOf(s), from: s.Catalog, channel: s.Channel, origin: s.Origin, health: r.health, installer: r.installer}
		}
		if r.configHash = s.ConfigHash; s.Action == actionRemove {
			c = c.with(s.Package, nil)
		} else {
			c = c.with(s.Package, &r)
		}
	}
	return c
}

// askOf sends the trial's request for another cluster.
func (c *trial) askOf(cl cluster) (*tenonv1.ResolveResponse, *fault) {
	q := c.query
	q.cluster = cl
	return c.ask(q.request())
}

func converges(c *trial) *fault {
	resp, f := c.askOf(c.cluster)
	if f != nil {
		return f
	}
	return cmp.Or(c.stopAnywhere(resp), c.stopBetweenHops(resp))
}

// stopAnywhere applies some steps, in any order that `after` allows, and asks again.
func (c *trial) stopAnywhere(resp *tenonv1.ResolveResponse) (f *fault) {
	d, cl := newDice(-c.number), c.cluster
	for round := 0; len(resp.Steps) > 0; round++ {
		if round == maxRounds {
			return faultf("no convergence", "still %s", describe(resp))
		}
		todo := resp.Steps
		for range oneOf(d, 1, d.between(1, len(todo))) {
			step := oneOf(d, filter(todo, func(s *tenonv1.Step) bool {
				return !slices.ContainsFunc(todo, func(other *tenonv1.Step) bool { return slices.Contains(s.After, other.Id) })
			})...)
			cl, todo = c.apply(cl, step), without(todo, slices.Index(todo, step))
		}
		c.seen.note("stopped within a hop", len(todo) > 0 && todo[0].Hop == 1)
		c.seen.note("API left behind", len(cl.unbacked) > len(c.cluster.unbacked))
		if resp, f = c.askOf(cl); f != nil {
			return f
		}
	}
	return nil
}

// stopBetweenHops checks that after each hop, what is left of the plan is the plan.
func (c *trial) stopBetweenHops(whole *tenonv1.ResolveResponse) *fault {
	if c.maxHops > 0 {
		return c.isPrefix(whole)
	}
	for done := 1; done <= len(whole.Steps); done++ {
		if done < len(whole.Steps) && whole.Steps[done].Hop == whole.Steps[done-1].Hop {
			continue
		}
		rest, f := c.askOf(c.apply(c.cluster, whole.Steps[:done]...))
		if f != nil || refusesConfig(whole) || refusesConfig(rest) {
			return f
		}
		c.seen.note("stopped between hops", done < len(whole.Steps))
		if !slices.Equal(stepIDs(rest.Steps), stepIDs(whole.Steps[done:])) {
			return faultf("other steps", "after %d steps, %s", done, describe(rest))
		}
		if !maps.Equal(endState(rest), endState(whole)) || rest.Outcome != whole.Outcome {
			return faultf("other end state", "after %d steps, %v for %v; %s", done, endState(rest), endState(whole), describe(rest))
		}
	}
	return nil
}

// isPrefix checks that maxHops only cuts the whole plan short.
func (c *trial) isPrefix(short *tenonv1.ResolveResponse) *fault {
	req := c.request()
	req.Policy.MaxHops = 0
	whole, f := c.ask(req)
	if f != nil || refusesConfig(short) || refusesConfig(whole) {
		return f
	}
	first := filter(whole.Steps, func(s *tenonv1.Step) bool { return s.Action != actionReconfigure && int(s.Hop) <= c.maxHops })
	if !slices.Equal(stepIDs(first), stepIDs(filter(short.Steps, func(s *tenonv1.Step) bool { return s.Action != actionReconfigure }))) {
		return faultf("not a prefix", "without maxHops, %s", describe(whole))
	}
	return nil
}

// refusesConfig looks at facts, since a package's reason is that of its best candidate alone.
func refusesConfig(resp *tenonv1.ResolveResponse) bool {
	return slices.ContainsFunc(resp.Packages, func(p *tenonv1.PackageStatus) bool {
		return slices.Contains(append(mapped(p.Explanation.GetFacts(), (*tenonv1.Fact).GetReason), p.Reason), tenonv1.ReasonInvalidConfig)
	})
}

func stepIDs(steps []*tenonv1.Step) []string {
	return slices.Sorted(slices.Values(mapped(steps, (*tenonv1.Step).GetId)))
}

// An ending is what a controller records of a package.
type ending struct {
	bundle, catalog, channel, configHash string
	origin                               tenonv1.Origin
	blocked                              bool
}

func endState(resp *tenonv1.ResolveResponse) map[string]ending {
	state := map[string]ending{}
	for _, p := range resp.Packages {
		if p.State != tenonv1.State_STATE_REMOVED {
			state[p.Package] = ending{p.Bundle, p.Catalog, p.Channel, p.Config.GetHash(), p.Origin, p.State == stateBlocked}
		}
	}
	return state
}
