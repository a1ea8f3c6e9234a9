package oracle

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestExplanationsHold(t *testing.T) {
	wanted := []string{"fix installs", "fix drops", "fix removes", "fix overrides"}
	for kind, name := range tenonv1.FactKind_name {
		if kind != 0 {
			wanted = append(wanted, "fact "+name)
		}
	}
	forAll(t, 1000, features{}, explains, wanted...)
}

func TestExplanationsHoldWithConfiguration(t *testing.T) {
	forAll(t, 300, features{config: true}, explains, tenonv1.ReasonInvalidConfig)
}

func explains(c *trial) *fault {
	resp, f := c.ask(c.request())
	for _, p := range resp.GetPackages() {
		switch {
		case (p.Reason == "") != (p.Explanation == nil):
			return faultf("explanation", "%s has only one of a reason and an explanation", p.Package)
		case p.Reason != "":
			c.seen[p.Reason]++
			f = cmp.Or(f, checkText(p), c.checkFacts(p), c.checkFixes(resp, p))
		}
	}
	return f
}

// checkText checks that the text is short, and names more than the failure.
func checkText(p *tenonv1.PackageStatus) *fault {
	text := p.Explanation.Text
	if !strings.Contains(text, p.Package) || len(text) > 2048 || strings.Count(strings.TrimSpace(text), "\n") >= 15 || strings.Contains(text, "%!") {
		return faultf("text", "that of %s is empty, garbled or too long", p.Package)
	}
	// The causes follow the headline, and come before the fixes.
	_, causes, _ := strings.Cut(text, "\n")
	causes, _, _ = strings.Cut(causes, " works:")
	for _, f := range p.Explanation.Facts {
		named := func(pkg string) bool { return mentions(f.Text, pkg) && mentions(causes, pkg) }
		demand := f.Kind == tenonv1.FactKind_FACT_KIND_REQUESTED || f.Kind == tenonv1.FactKind_FACT_KIND_REMOVED
		if f.Kind == tenonv1.FactKind_FACT_KIND_NOT_FOUND || !demand && slices.ContainsFunc(packageNames, named) {
			return nil
		}
	}
	return faultf("no cause, "+p.Reason, "the text of %s", p.Package)
}

func mentions(text, pkg string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \n,.:()", r) }), pkg)
}

// amend returns the trial's request with a fix applied.
func (c *trial) amend(fix *tenonv1.Fix) *tenonv1.ResolveRequest {
	req := c.request()
	for _, in := range fix.Installs {
		if i := slices.IndexFunc(req.Installs, func(old *tenonv1.Install) bool { return old.Package == in.Package }); i >= 0 {
			req.Installs[i] = proto.CloneOf(in)
			req.Installs[i].Config = c.install(in.Package).config
		} else {
			req.Installs = append(req.Installs, in)
		}
	}
	req.Installs = filter(req.Installs, func(in *tenonv1.Install) bool { return !slices.Contains(fix.Drop, in.Package) })
	req.Removes, req.Policy.Intents = slices.Concat(req.Removes, fix.Removes), slices.Concat(req.Policy.Intents, fix.Intents)
	return req
}

func (c *trial) checkFixes(resp *tenonv1.ResolveResponse, p *tenonv1.PackageStatus) *fault {
	fixes := p.Explanation.Fixes
	for i, fix := range fixes {
		c.seen.note("fix installs", len(fix.Installs) > 0)
		c.seen.note("fix drops", len(fix.Drop) > 0)
		c.seen.note("fix removes", len(fix.Removes) > 0)
		c.seen.note("fix overrides", len(fix.Intents) > 0)
		if i == 3 || fix.Description == "" || slices.Contains(fix.Drop, p.Package) || i > 0 && len(fixes[i-1].Removes) > 0 && len(fix.Removes) == 0 {
			return faultf("fixes", "number %d of %s is out of place", i+1, p.Package)
		}
		if len(fix.Intents) > 0 && c.installer == olmV0 && !slices.ContainsFunc(c.cluster.installed, func(r *record) bool { return !c.under(olmV0, r.pkg) }) {
			return faultf("waiver under OLM v0", "%s: %s", p.Package, asJSON(fix))
		}
		fixed, f := c.ask(c.amend(fix))
		if f != nil {
			return f
		}
		if now := statusOf(fixed, p.Package); now.State == stateBlocked || p.State != stateBlocked && !c.getsFurther(resp, p, now) {
			return faultf("fix does not work, "+p.Reason, "%s: %s %s", p.Package, asJSON(fix), describe(fixed))
		}
	}
	return nil
}

// getsFurther reports whether a package now ends at a bundle that it had not reached.
func (c *trial) getsFurther(resp *tenonv1.ResolveResponse, before, now *tenonv1.PackageStatus) bool {
	if now.Bundle == before.Bundle || slices.ContainsFunc(resp.Steps, func(s *tenonv1.Step) bool { return s.Replaces == now.Bundle }) {
		return false
	}
	if now.Catalog != before.Catalog || now.Channel != before.Channel {
		return true
	}
	if c.under(olmV1, now.Package) {
		at := func(p *tenonv1.PackageStatus) *bundle {
			return c.bundleOf(&tenonv1.Step{Catalog: p.Catalog, Package: p.Package, Bundle: p.Bundle})
		}
		return at(before) == nil || compareAsOLMv1(at(now), at(before)) < 0
	}
	ch := find(c.listing(now.Catalog, now.Package).channels, func(ch *channel) bool { return ch.name == now.Channel })
	depth := func(name string) int {
		return slices.IndexFunc(ch.candidates(span{}), func(e *entry) bool { return e.name() == name })
	}
	return depth(before.Bundle) < 0 || depth(now.Bundle) < depth(before.Bundle)
}
