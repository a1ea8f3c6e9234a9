package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const providesIt = "provides it"

// narrator tells a core as a tree, from the goal to each dead end.
type narrator struct {
	*failure
	about   map[solve.Var][]solve.Fact // by node: the facts that are about it
	meets   map[solve.Var][]solve.Fact // by node: the needs that it would meet
	needs   map[*rules.Slot][]solve.Fact
	told    map[solve.Fact]bool
	onPath  map[solve.Fact]bool
	visited map[solve.Var]bool
}

// causes tells the core.
func (c *failure) causes(ctx context.Context) []cause {
	n := &narrator{
		failure: c, about: make(map[solve.Var][]solve.Fact), meets: make(map[solve.Var][]solve.Fact),
		needs: make(map[*rules.Slot][]solve.Fact), told: make(map[solve.Fact]bool),
		onPath: make(map[solve.Fact]bool), visited: make(map[solve.Var]bool),
	}
	for _, id := range c.core {
		n.index(id)
	}
	causes := n.tell(ctx, c.wanted, "")
	if c.slot.Remove {
		n.visited[c.slot.Stay] = true
		for _, id := range n.meets[c.slot.Stay] {
			causes = append(causes, n.tellNeed(ctx, n.party(n.fact(id).Vars), []solve.Fact{id}))
		}
	}
	// Some cores branch in ways that no one walk passes.
	for _, id := range c.core {
		if f := n.fact(id); !n.told[id] && f.Kind >= requires {
			n.told[id] = true
			causes = append(causes, cause{text: c.sentence(ctx, f)})
		}
	}
	return causes
}

func (n *narrator) fact(id solve.Fact) *rules.Fact { return &n.hop.Facts[id] }

func (n *narrator) index(id solve.Fact) {
	switch f := n.fact(id); f.Kind {
	case requires:
		for _, v := range f.Others {
			n.meets[v] = append(n.meets[v], id)
			if s := n.hop.Nodes[v].Slot; !slices.Contains(n.needs[s], id) {
				n.needs[s] = append(n.needs[s], id)
			}
		}
		fallthrough
	case excluded:
		for _, v := range f.Vars {
			n.about[v] = append(n.about[v], id)
		}
	case conflicts, sharedAPI:
		for _, v := range slices.Concat(f.Vars, f.Others) {
			n.about[v] = append(n.about[v], id)
		}
	default:
		if id != n.goal {
			n.needs[f.Slot] = append(n.needs[f.Slot], id)
		}
	}
}

// against returns the facts that speak against a node, all of one kind, and
// whether they are its own or instead call for another version of its package.
func (n *narrator) against(v solve.Var) (facts []solve.Fact, own bool) {
	for _, kind := range []tenonv1.FactKind{excluded, requires, conflicts, sharedAPI} {
		for _, id := range n.about[v] {
			if f := n.fact(id); f.Kind == kind && !n.onPath[id] && (kind != sharedAPI || len(n.rivals(f, v)) > 0) {
				facts = append(facts, id)
			}
		}
		if len(facts) > 0 {
			return facts, true
		}
	}
	for _, id := range n.needs[n.hop.Nodes[v].Slot] {
		switch f := n.fact(id); {
		case n.onPath[id]:
		case f.Kind == requires && !slices.Contains(f.Others, v), f.Kind == removed, f.Kind != requires && !slices.Contains(f.Vars, v):
			facts = append(facts, id)
		}
	}
	return facts, false
}

// topic is the same for facts that read alike, but for a version or a range.
func (n *narrator) topic(facts []solve.Fact) string {
	var topics []string
	for _, id := range facts {
		f := n.fact(id)
		switch {
		case f.Kind == requires && f.Target.Package != "":
			topics = append(topics, f.Slot.Package+" needs "+f.Target.Package)
		case f.Kind == excluded && f.Constraint != nil:
			topics = append(topics, f.Reason+" "+f.Constraint.Type)
		case f.Kind == excluded && f.Reason == tenonv1.ReasonInvalidBundle:
			topics = append(topics, f.Reason)
		case f.Kind == sharedAPI:
			topics = append(topics, "shares")
		default:
			topics = append(topics, fmt.Sprint(id))
		}
	}
	slices.Sort(topics)
	return strings.Join(slices.Compact(topics), "\n")
}

// tell says why each of vars fails, merging versions that fail for one cause.
// role, if any, comes between a bundle's name and its fault.
func (n *narrator) tell(ctx context.Context, vars []solve.Var, role string) []cause {
	type failing struct {
		v     solve.Var
		facts []solve.Fact
		own   bool
	}
	var causes []cause
	for _, versions := range n.byPackage(vars) {
		var all []failing
		for _, v := range versions {
			if facts, own := n.against(v); len(facts) > 0 && !n.visited[v] {
				n.visited[v] = true
				all = append(all, failing{v, facts, own})
			}
		}
		for _, group := range groupBy(all, func(f failing) string { return n.topic(f.facts) }) {
			var members []solve.Var
			var facts []solve.Fact
			for _, f := range group {
				members = append(members, f.v)
				for _, id := range f.facts {
					if !slices.Contains(facts, id) {
						facts = append(facts, id)
					}
				}
			}
			if group[0].own {
				causes = append(causes, n.tellOwn(ctx, members, facts, role)...)
			} else {
				causes = append(causes, n.tellDisplaced(ctx, members, facts, role))
			}
		}
	}
	return causes
}

func (n *narrator) tellOwn(ctx context.Context, vars []solve.Var, facts []solve.Fact, role string) []cause {
	but := ""
	if role != "" {
		but = " " + role + ", but"
	}
	subject, first := span(n.bundles(vars))+but, n.fact(facts[0])
	if first.Kind == requires {
		var causes []cause
		for _, alike := range groupBy(facts, func(id solve.Fact) string { return n.topic([]solve.Fact{id}) }) {
			if len(causes) == 0 || !n.told[alike[0]] {
				causes = append(causes, n.tellNeed(ctx, subject, alike))
			}
		}
		return causes
	}
	for _, id := range facts {
		n.told[id] = true
	}
	switch {
	case first.Kind == excluded && first.Vetoed() && first.Slot.Veto.Bundle.Package == first.Slot.Package:
		return []cause{{text: first.Slot.Veto.Bundle.Label() + " " + fault(first)}}
	case first.Kind == excluded && slices.ContainsFunc(vars, func(v solve.Var) bool { return !slices.Contains(first.Vars, v) }):
		others := slices.DeleteFunc(slices.Clone(vars), func(v solve.Var) bool { return slices.Contains(first.Vars, v) })
		same := slices.DeleteFunc(slices.Clone(vars), func(v solve.Var) bool { return slices.Contains(others, v) })
		return []cause{{text: span(n.bundles(same)) + but + " " + fault(first) + " Likewise " + versions(n.bundles(others)) + "."}}
	case first.Kind == excluded:
		return []cause{{text: subject + " " + fault(first)}}
	case first.Kind == conflicts && slices.Contains(first.Vars, vars[0]):
		return []cause{{text: withMessage(subject+" cannot be installed with "+n.parties(first.Others), first.Constraint)}}
	case first.Kind == conflicts:
		return []cause{{text: withMessage(subject+" is refused by "+n.party(first.Vars)+", which "+first.Constraint.Text, first.Constraint)}}
	}
	var rivals []solve.Var
	for _, id := range facts {
		rivals = append(rivals, n.rivals(n.fact(id), vars[0])...)
	}
	slices.Sort(rivals)
	verb := " provides "
	if role == providesIt {
		verb = " also "
	}
	return []cause{{text: subject + verb + apis(first.APIs) + ", as does " + n.parties(slices.Compact(rivals)) + ". An API can have only one provider."}}
}

// rivals returns the other providers of a shared API that the core calls for.
func (n *narrator) rivals(f *rules.Fact, v solve.Var) []solve.Var {
	var rivals []solve.Var
	for _, other := range f.Others {
		s := n.hop.Nodes[other].Slot
		if s == n.hop.Nodes[v].Slot {
			continue
		}
		alternative := slices.ContainsFunc(n.meets[other], func(id solve.Fact) bool { return slices.Contains(n.meets[v], id) })
		called := len(n.meets[other]) > 0 && !alternative || slices.Contains(n.wanted, other) ||
			slices.ContainsFunc(n.needs[s], func(id solve.Fact) bool {
				return n.fact(id).Kind != requires && slices.Contains(n.fact(id).Vars, other)
			})
		if called {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// tellNeed says what facts, which read alike, need, and why no option will do.
func (n *narrator) tellNeed(ctx context.Context, subject string, facts []solve.Fact) cause {
	first := n.fact(facts[0])
	var options []solve.Var
	for _, id := range facts {
		n.told[id], n.onPath[id] = true, true
		defer delete(n.onPath, id)
		options = append(options, n.fact(id).Others...)
	}
	options = slices.DeleteFunc(options, func(v solve.Var) bool { return n.hop.Nodes[v].Slot == first.Slot })
	sentence, role := subject+" needs "+n.wants(facts), providesIt
	if first.Target.Package != "" {
		role = ""
	} else if first.Target.API == "" {
		role = "would do"
	}

	held := n.findWithheld(ctx, first.Target, first.Slot, first.Others)
	switch {
	case len(options) == 0 && len(held) == 0:
		return cause{text: withMessage(sentence+n.nowhere(first.Target), first.Constraint)}
	case len(held) == 1 && role == "":
		sentence += ", but " + n.obstacle(held[0])
		held = nil
	}
	c := cause{text: withMessage(sentence, first.Constraint), causes: n.tell(ctx, options, role)}
	for _, w := range held {
		c.causes = append(c.causes, cause{text: span(w.bundles) + " " + role + ", but " + n.obstacle(w) + "."})
	}
	return c
}

// wants names the targets of needs that differ at most in their range.
func (n *narrator) wants(facts []solve.Fact) string {
	first := n.fact(facts[0])
	if slices.ContainsFunc(facts, func(id solve.Fact) bool { return n.fact(id).Target.Text != first.Target.Text }) {
		newest := slices.MaxFunc(n.bundles(first.Vars), func(a, b *model.Bundle) int { return a.Version.Compare(b.Version) })
		return "certain versions of " + first.Target.Package + " (" + version(newest) + " needs " + cmp.Or(first.Target.Range, "any") + ")"
	}
	return first.Target.Text
}

// tellDisplaced says what calls for another version than vars.
func (n *narrator) tellDisplaced(ctx context.Context, vars []solve.Var, facts []solve.Fact, role string) cause {
	subject, f := span(n.bundles(vars)), n.fact(facts[0])
	if role == "" {
		role = "would do"
	}
	switch f.Kind {
	case removed:
		return cause{text: subject + " " + role + ", but the request removes it."}
	case picked:
		return cause{text: subject + " " + role + ", but " + f.Slot.Package + " comes earlier in the request and takes " + versions(n.bundles(f.Vars)) + "."}
	case requested, installed:
		return cause{text: subject + " " + role + ", but " + n.sentence(ctx, f)}
	}

	var dependents, others []solve.Var
	alike := slices.DeleteFunc(slices.Clone(facts), func(id solve.Fact) bool { return n.topic([]solve.Fact{id}) != n.topic(facts[:1]) })
	for _, id := range alike {
		n.told[id], n.onPath[id] = true, true
		defer delete(n.onPath, id)
		dependents = append(dependents, n.fact(id).Vars...)
		for _, v := range n.fact(id).Others {
			if n.hop.Nodes[v].Slot != n.hop.Nodes[vars[0]].Slot {
				others = append(others, v)
			}
		}
	}
	sentence := subject + " does not suit " + n.party(dependents) + ", which needs " + n.wants(alike)
	causes := n.tell(ctx, others, "provides that too")
	if !f.Slot.Open() {
		instead := slices.DeleteFunc(slices.Clone(f.Slot.Vars), func(v solve.Var) bool { return slices.Contains(dependents, v) })
		causes = append(causes, n.tell(ctx, instead, "could be taken instead")...)
	}
	return cause{text: withMessage(sentence, f.Constraint), causes: causes}
}

// parties is party for bundles of several packages. It names those that the core calls for.
func (n *narrator) parties(vars []solve.Var) string {
	var names []string
	for _, versions := range n.byPackage(vars) {
		if s := n.hop.Nodes[versions[0]].Slot; len(n.needs[s]) > 0 || s == n.slot {
			names = append(names, n.party(versions))
		}
	}
	if len(names) == 0 {
		return n.party(n.byPackage(vars)[0])
	}
	return text.List(names, "or", mostNamed)
}

// party names bundles of one package, and why it is there.
func (n *narrator) party(vars []solve.Var) string {
	s := n.hop.Nodes[vars[0]].Slot
	name := span(n.bundles(vars))
	switch {
	case s == n.slot:
		return name
	case s.Installed != nil && s.Installed.Hop == 0 && len(vars) == 1 && vars[0] == s.Stay:
		return noted(name, "installed")
	case s.Installed != nil && s.Installed.Hop == 0:
		return noted(name, "installed as "+version(s.Installed.Bundle))
	case s.Install != nil:
		return noted(name, "also requested")
	case s.Installed != nil:
		return noted(name, "in this plan")
	}
	var chain []string
	for seen := map[*rules.Slot]bool{s: true}; s.Open() && len(n.needs[s]) > 0; {
		user := n.fact(n.needs[s][0]).Slot
		for _, id := range n.needs[s] {
			n.told[id] = n.told[id] || n.fact(id).Slot == user
		}
		if s = user; seen[s] {
			break
		}
		seen[s], chain = true, append(chain, s.Package)
	}
	if len(chain) > mostNamed {
		chain = []string{chain[0], "...", chain[len(chain)-1]}
	}
	if len(chain) == 0 {
		return name
	}
	return noted(name, "needed by "+strings.Join(chain, ", for "))
}
