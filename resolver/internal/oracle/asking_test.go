package oracle

import (
	"cmp"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestConstraintsOfInstallsAgreeWithBruteForce(t *testing.T) {
	forAll(t, 1000, features{demands: true}, allOfThese(agreesWithModel, isValid, explains), "complete", "three hops", "fix drops")
}

func TestUpgradingAllIsAskingForEach(t *testing.T) {
	with := everything
	with.config, with.requested = true, true
	forAll(t, 400, with, upgradesAll, "an install wins", "requested and not installed", "fix installs", "fix removes")
}

func TestExplainingLessChangesNothingElse(t *testing.T) {
	forAll(t, 300, everything, explainsAsAsked, "explanation left out", "explanation kept")
}

func addDemands(d dice, w *world, q *query, with features) {
	m := worldMaker{dice: d, world: w, features: with, soft: 25}
	for _, in := range q.installs {
		for len(in.needs) < 2 && d.percent(30) {
			in.needs = append(in.needs, m.need(&bundle{pkg: in.pkg}))
		}
	}
}

// matchDemands readies the needs of a trial that is new or has changed.
func (c *trial) matchDemands() {
	for _, in := range c.installs {
		for _, n := range in.needs {
			c.match(n, in.pkg)
		}
	}
}

// addRequested makes some of another query's installs the cluster's own.
func addRequested(d dice, w *world, q *query, with features) {
	with.requested = false
	q.upgrades, q.cluster.requested = tenonv1.Upgrades_UPGRADES_ALL, randomQuery(d, w, with).installs
	for _, in := range q.cluster.requested {
		in.catalog = ""
	}
}

// spelledOut returns the trial with an install for all that UPGRADES_ALL asks for.
func (c *trial) spelledOut() *trial {
	each := *c
	each.upgrades = 0
	rest := mapped(filter(c.packages, func(pkg string) bool { return c.cluster.record(pkg) != nil }), func(pkg string) *install { return &install{pkg: pkg} })
	for _, in := range slices.Concat(c.cluster.requested, rest) {
		c.seen.note("an install wins", c.install(in.pkg) != nil && slices.Contains(c.cluster.requested, in))
		if each.install(in.pkg) == nil && !slices.Contains(c.removes, in.pkg) {
			c.seen.note("requested and not installed", c.cluster.record(in.pkg) == nil)
			each.installs = append(slices.Clip(each.installs), in)
		}
	}
	each.matchDemands()
	return &each
}

// upgradesAll checks that only the fixes differ from those of the request spelled
// out, in which cluster.requested counts for nothing.
func upgradesAll(c *trial) *fault {
	got, f := c.ask(c.request())
	want, again := c.ask(c.spelledOut().request())
	if f = cmp.Or(f, again); f != nil {
		return f
	}
	for _, p := range got.Packages {
		if p.Reason != "" {
			f = cmp.Or(f, c.checkFixes(got, p))
		}
	}
	for _, p := range slices.Concat(got.Packages, want.Packages) {
		if p.Explanation != nil {
			p.Explanation.Text, p.Explanation.Fixes = "", nil
		}
	}
	if !proto.Equal(got, want) {
		return faultf("upgrading all", "spelled out, it %s", describe(want))
	}
	return cmp.Or(f, c.stopAnywhere(got))
}

func explainsAsAsked(c *trial) *fault {
	req := c.request()
	want, f := c.ask(req)
	req.Explain = oneOf(newDice(-c.number), tenonv1.Explain_EXPLAIN_BLOCKED, tenonv1.Explain_EXPLAIN_NONE)
	got, again := c.ask(req)
	if f = cmp.Or(f, again); f != nil {
		return f
	}
	for _, p := range filter(want.Packages, func(p *tenonv1.PackageStatus) bool { return p.Explanation != nil }) {
		if req.Explain == tenonv1.Explain_EXPLAIN_BLOCKED && p.State == stateBlocked {
			c.seen["explanation kept"]++
			continue
		}
		c.seen["explanation left out"]++
		if p.Explanation = nil; p.Bundle == "" { // Its conditions sum the explanation up.
			for _, condition := range slices.Concat(p.Conditions, statusOf(got, p.Package).GetConditions()) {
				condition.Message = ""
			}
		}
	}
	if !proto.Equal(got, want) {
		return faultf("explaining less", "with %s, it %s", req.Explain, describe(got))
	}
	return nil
}
