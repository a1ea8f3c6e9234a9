package oracle

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestPlansAreValid(t *testing.T) {
	forAll(t, 1500, features{}, isValid, "resource skipped", "waits for a dependency", "waits for a resource's API", "waits for an API to be dropped",
		"waits for a dependent to go", "waits for an earlier hop", "cycle", "unrelated steps",
		tenonv1.ReasonAPIRemoved, tenonv1.ReasonAPIAlreadyServed, tenonv1.ReasonClusterIncompatible, tenonv1.ReasonUnneeded)
}

func TestPlansAreValidWithConfiguration(t *testing.T) {
	forAll(t, 400, features{config: true}, isValid, "reconfigure", "invalid config")
}

func TestAnswersAreRepeatable(t *testing.T) {
	forAll(t, 100, features{config: true}, isRepeatable)
}

// lineNumber is all of an answer that may follow the order of documents.
var lineNumber = regexp.MustCompile(`catalog\.json:\d+`)

func isRepeatable(c *trial) *fault {
	req := c.request()
	sent := proto.Clone(req)
	first, f := c.ask(req)
	second, again := c.ask(req)
	switch {
	case f != nil || again != nil:
		return cmp.Or(f, again)
	case !proto.Equal(req, sent):
		return faultf("request changed", "to %s", asJSON(req))
	case !proto.Equal(first, second):
		return faultf("second answer", "%s, then %s", asJSON(first), asJSON(second))
	}
	d := newDice(-c.number)
	other, err := c.serve(func(docs []string) []string { return shuffled(d, docs) })
	if err == nil {
		second, err = other.Resolve(context.Background(), req)
	}
	if err != nil || lineNumber.ReplaceAllString(asJSON(first), "") != lineNumber.ReplaceAllString(asJSON(second), "") {
		return faultf("order of documents", "%s, then %s, error %v", asJSON(first), asJSON(second), err)
	}
	return nil
}

func statusOf(resp *tenonv1.ResolveResponse, pkg string) *tenonv1.PackageStatus {
	return find(resp.Packages, func(p *tenonv1.PackageStatus) bool { return p.Package == pkg })
}

// A move is a step, with the clusters before and after its hop.
type move struct {
	*tenonv1.Step
	before, after cluster
	old, next     *record // nil where the package is not installed
}

// isValid replays a plan. It knows nothing of which bundles are preferred.
func isValid(c *trial) *fault {
	resp, f := c.ask(c.request())
	if f != nil {
		return f
	}
	if field := unsetEnum(resp.ProtoReflect()); field != "" {
		return faultf("zero enum", "%s", field)
	}
	var moves []*move
	cl := c.cluster
	for hop := uint32(1); len(moves) < len(resp.Steps); hop++ {
		steps := filter(resp.Steps, func(s *tenonv1.Step) bool { return s.Hop == hop })
		if len(steps) == 0 || !slices.Equal(steps, resp.Steps[len(moves):][:len(steps)]) || c.maxHops > 0 && int(hop) > c.maxHops {
			return faultf("hops", "hop %d is empty, scattered or one too many", hop)
		}
		for _, s := range steps {
			if f := c.checkAction(s, cl.record(s.Package), statusOf(resp, s.Package)); f != nil {
				return f
			}
		}
		after := c.apply(cl, steps...)
		for _, s := range steps {
			m := &move{s, cl, after, cl.record(s.Package), after.record(s.Package)}
			if moves = append(moves, m); brings(s) {
				f = cmp.Or(f, c.checkBundle(m))
			}
		}
		if f = cmp.Or(f, c.checkHop(cl, after)); f != nil {
			return f
		}
		cl = after
	}
	c.seen.note("invalid config", refusesConfig(resp))
	return cmp.Or(c.checkPackages(resp, cl), c.checkOrder(moves), c.checkWarnings(resp, moves, cl))
}

// unsetEnum names an enum field that is zero, anywhere in m.
func unsetEnum(m protoreflect.Message) (name string) {
	if m.Descriptor().Name() == "Install" {
		return "" // a fix repeats the request's
	}
	fields := m.Descriptor().Fields()
	for i := 0; i < fields.Len() && name == "" && m.Descriptor().ParentFile().Package() == "tenon.v1"; i++ {
		switch field := fields.Get(i); {
		case field.Kind() == protoreflect.EnumKind && !m.Has(field):
			name = string(field.FullName())
		case field.Message() == nil || field.IsMap() || !m.Has(field):
		case field.IsList():
			for j, list := 0, m.Get(field).List(); j < list.Len(); j++ {
				name = cmp.Or(name, unsetEnum(list.Get(j).Message()))
			}
		default:
			name = unsetEnum(m.Get(field).Message())
		}
	}
	return name
}

// checkAction checks that the request allows a step.
func (c *trial) checkAction(s *tenonv1.Step, old *record, p *tenonv1.PackageStatus) *fault {
	asked := c.install(s.Package) != nil
	movable := asked || c.mode == installMode && (old == nil || old.origin == dependency)
	c.seen.note("reconfigure", s.Action == actionReconfigure)
	switch {
	case p == nil || p.State == stateBlocked:
		return faultf("step of a blocked package", "%s", s.Bundle)
	case (old == nil) != (s.Action == actionInstall), slices.Contains(c.removes, s.Package) != (s.Action == actionRemove), brings(s) && !movable:
		return faultf("action", "cannot %s %s", word(s.Action), s.Bundle)
	case brings(s) && (c.bundleOf(s) == nil || !slices.Contains(c.searched(), s.Catalog)):
		return faultf("bundle", "%s is not in a searched catalog %q", s.Bundle, s.Catalog)
	case s.Action == actionUpgrade && s.Replaces != old.name(), !brings(s) && s.Bundle != old.name():
		return faultf("old bundle", "%s is installed", old.name())
	case s.Action == actionReconfigure && (s.ConfigHash == old.configHash || !asked && old.origin != dependency):
		return faultf("needless reconfiguration", "%s", s.Bundle)
	}
	return nil
}

// checkBundle checks a new bundle against its channel, and the cluster that it ends up on.
func (c *trial) checkBundle(m *move) *fault {
	b := m.next.bundle
	byV1, flaw := c.under(olmV1, b.pkg), c.on(m.before).flaw(b, m.old != nil)
	leads := func(ch *channel) bool {
		switch e := ch.entry(b.version); {
		case e == nil || ch.name != m.Channel && (m.Channel != "" || !byV1):
			return false
		case m.old == nil:
			return true
		case byV1:
			return e.declares(m.old.version)
		case c.under(olmV0, b.pkg):
			return slices.Contains(ch.successors(m.old.version, span{}), e)
		default:
			return ch.leads(m.old.version, e)
		}
	}
	switch in := c.install(b.pkg); {
	case !slices.ContainsFunc(c.listing(b.catalog, b.pkg).channels, leads):
		return faultf("no edge", "to %s in channel %q", b.name(), m.Channel)
	case flaw != "":
		return faultf("excluded bundle", "%s: %s", b.name(), flaw)
	case c.refuses(b) || c.refusesKinds(b):
		return faultf("refused bundle", "%s", b.name())
	case in != nil && (cmp.Or(in.catalog, m.Catalog) != m.Catalog || cmp.Or(in.channel, m.Channel) != m.Channel || (m.old == nil || byV1) && in.pinned() && !in.pin.has(b.version)):
		return faultf("not what was asked for", "%s", b.name())
	case len(m.Resources) != len(b.ships)+len(b.crds):
		return faultf("resources", "%s lists %d", b.name(), len(m.Resources))
	}
	for _, shipped := range b.ships {
		r := find(m.Resources, func(r *tenonv1.Resource) bool { return r.Api == apiName(shipped.api) })
		skipped := r.GetStatus() == tenonv1.ResourceStatus_RESOURCE_STATUS_SKIPPED
		c.seen.note("resource skipped", skipped)
		if r.GetIntent() != c.resourceIntent(b, shipped) || skipped == m.after.accepts(shipped.api) || skipped && r.Intent == required {
			return faultf("resource", "%s has {%v}", b.name(), r)
		}
	}
	return nil
}

// checkHop checks that a hop breaks nothing that worked, and adds nothing broken.
func (c *trial) checkHop(before, after cluster) *fault {
	for _, n := range c.owed(before) {
		if c.seen["a neighbour relies on this scope"]++; !after.state().meets(n.matches) {
			return faultf("broken neighbour", "it needs %s", n.describe())
		}
	}
	for _, r := range after.installed {
		kept, clashes := before.state().meets(r.bit), c.excludes(r.bundle)&after.state()
		if kept {
			clashes &^= before.state()
		}
		if clashes != 0 {
			return faultf("clash", "%s and %s", r.name(), c.members(clashes)[0].name())
		}
		for _, n := range c.needsOf(r.bundle, required) {
			met := after.state().meets(n.matches) || after.serves(n.test) && (kept || !c.under(olmV0, r.pkg))
			if c.mode != reportMode && !met && (!kept || before.meets(n)) {
				return faultf("unmet requirement", "%s needs %s", r.name(), n.describe())
			}
		}
	}
	return nil
}

// checkPackages checks that the packages of a response describe the cluster that its steps leave.
func (c *trial) checkPackages(resp *tenonv1.ResolveResponse, end cluster) *fault {
	for _, pkg := range c.packages {
		first, last := c.cluster.record(pkg), end.record(pkg)
		removal, asked := slices.Contains(c.removes, pkg), c.install(pkg) != nil
		listed := filter(resp.Packages, func(p *tenonv1.PackageStatus) bool { return p.Package == pkg })
		if len(listed) > 1 || (len(listed) == 1) != (asked || removal || last != nil) {
			return faultf("packages", "%s is listed %d times", pkg, len(listed))
		}
		if len(listed) == 0 {
			continue
		}
		p, state := listed[0], tenonv1.State_STATE_KEPT
		switch {
		case removal && last == nil:
			state = tenonv1.State_STATE_REMOVED
		case removal, last == nil, asked && p.State == stateBlocked, p.Reason == tenonv1.ReasonInvalidConfig:
			state = stateBlocked
		case first == nil:
			state = tenonv1.State_STATE_ADDED
		case first.bundle != last.bundle:
			state = tenonv1.State_STATE_UPGRADED
		}
		if p.State != state || (len(p.Conditions) == 2) == (state == tenonv1.State_STATE_REMOVED) {
			return faultf("state", "want %s %s, with its conditions", pkg, word(state))
		}
		if last != nil {
			if f := c.checkStatus(p, last, end); f != nil {
				return f
			}
		}
	}
	return nil
}

func (c *trial) checkStatus(p *tenonv1.PackageStatus, r *record, end cluster) *fault {
	origin, in := r.origin, c.install(r.pkg)
	if in != nil {
		origin = requested
	}
	if p.Bundle != r.name() || p.Version != fmt.Sprintf("%d.0.0", r.version) || p.Origin != origin {
		return faultf("status", "want %s, %s", r.name(), word(origin))
	}
	if in == nil && (cmp.Or(r.from, p.Catalog) != p.Catalog || cmp.Or(r.channel, p.Channel) != p.Channel) {
		return faultf("source", "%s is from %s/%s, not %s/%s", r.name(), r.from, r.channel, p.Catalog, p.Channel)
	}
	for _, by := range p.RequiredBy {
		if other := end.record(by); other == nil || !c.uses(other, r, required, recommended) {
			return faultf("requiredBy", "%s does not need %s", by, r.name())
		}
	}
	for _, other := range end.installed {
		only := slices.ContainsFunc(c.needsOf(other.bundle, required, recommended), func(n *need) bool { return n.matches&end.state() == r.bit && !end.serves(n.test) })
		if only && other != r && !slices.Contains(p.RequiredBy, other.pkg) {
			return faultf("requiredBy", "%s needs %s", other.pkg, r.name())
		}
	}
	for _, intent := range allIntents {
		unmet := filter(c.needsOf(r.bundle, intent), func(n *need) bool { return !end.meets(n) })
		if listed := filter(p.Unsatisfied, func(u *tenonv1.Unsatisfied) bool { return u.Intent == intent }); len(listed) == 0 && len(unmet) > 0 {
			return faultf("unsatisfied", "%s lacks %s", r.name(), unmet[0].describe())
		}
	}
	return nil
}
