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
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

const providesIt = "provides it"

// narrator tells a core as a tree, from the goal to each dead end.
type narrator struct {
	*question
	about   map[solve.Var][]solve.Fact // by candidate: the facts that are about it
	meets   map[solve.Var][]solve.Fact // by candidate: the needs that it would meet
	needs   map[*rules.Slot][]solve.Fact
	told    map[solve.Fact]bool
	visited map[solve.Var]bool

	// The path is the needs that lead to what is being told, and the versions that
	// have them.
	onPath   map[solve.Fact]bool
	supposed map[*rules.Slot][]solve.Var
	// overstated is set once a sentence is true of only some of the versions that it names.
	overstated bool
	example    bool // each root has one bundle, so there is none to take instead
}

// causes tells the core.
func (q *question) causes(ctx context.Context) []cause {
	if q.tangled && !q.slot.Remove {
		return q.bestCauses()
	}
	n := q.newNarrator()
	if causes := n.causes(ctx); !n.overstated {
		return causes
	}
	return q.byExample(ctx)
}

func (q *question) newNarrator() *narrator {
	n := &narrator{
		question: q, about: make(map[solve.Var][]solve.Fact), meets: make(map[solve.Var][]solve.Fact),
		needs: make(map[*rules.Slot][]solve.Fact), told: make(map[solve.Fact]bool), visited: make(map[solve.Var]bool),
		onPath: make(map[solve.Fact]bool), supposed: make(map[*rules.Slot][]solve.Var),
	}
	for _, id := range q.core {
		n.index(id)
	}
	return n
}

func (n *narrator) causes(ctx context.Context) []cause {
	causes := n.tell(ctx, n.wanted, "")
	if n.slot.Remove {
		n.visited[n.slot.Current] = true
		for _, id := range n.meets[n.slot.Current] {
			causes = append(causes, n.tellNeed(ctx, n.party(n.fact(id).Vars), []solve.Fact{id}))
		}
	}
	// Some cores branch in ways that no one walk passes.
	for _, id := range n.core {
		if f := n.fact(id); !n.told[id] && !isRoot(f) {
			n.told[id] = true
			causes = append(causes, cause{text: n.sentence(ctx, f)})
		}
	}
	return causes
}

func (n *narrator) index(id solve.Fact) {
	switch f := n.fact(id); f.Kind {
	case rules.Requires:
		for _, v := range f.Others {
			n.meets[v] = append(n.meets[v], id)
			if s := n.slotOf(v); !slices.Contains(n.needs[s], id) {
				n.needs[s] = append(n.needs[s], id)
			}
		}
		fallthrough
	case rules.Excluded:
		for _, v := range f.Vars {
			n.about[v] = append(n.about[v], id)
		}
	case rules.Conflicts, rules.SharedAPI:
		for _, v := range slices.Concat(f.Vars, f.Others) {
			n.about[v] = append(n.about[v], id)
		}
	default:
		if id != n.goal {
			n.needs[f.Slot] = append(n.needs[f.Slot], id)
		}
	}
}

// against returns the facts that speak against a candidate, all of one kind, and
// whether they are its own or instead call for another version of its package.
func (n *narrator) against(v solve.Var) (facts []solve.Fact, own bool) {
	for _, kind := range []tenonv1.FactKind{rules.Excluded, rules.Requires, rules.Conflicts, rules.SharedAPI} {
		for _, id := range n.about[v] {
			if f := n.fact(id); f.Kind == kind && !n.onPath[id] && (kind == rules.Excluded || kind == rules.Requires || n.opposes(n.opponents(f, v))) {
				facts = append(facts, id)
			}
		}
		if len(facts) > 0 {
			return facts, true
		}
	}
	for _, id := range n.needs[n.slotOf(v)] {
		switch f := n.fact(id); {
		case n.onPath[id]:
		case f.Kind == rules.Requires && !slices.Contains(f.Others, v) && n.opposes(f.Vars), f.Kind == rules.Removed, f.Kind != rules.Requires && !slices.Contains(f.Vars, v):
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
		case f.Kind == rules.Requires && f.Target.Package != "":
			topics = append(topics, f.Slot.Package+" needs "+f.Target.Package)
		case f.Kind == rules.Excluded && f.Constraint != nil:
			topics = append(topics, f.Reason+" "+f.Constraint.Type)
		case f.Kind == rules.Excluded && f.Reason == tenonv1.ReasonInvalidBundle:
			topics = append(topics, f.Reason)
		case f.Kind == rules.SharedAPI:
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
		if others := slices.DeleteFunc(slices.Clone(versions), func(v solve.Var) bool { return !n.onPathAsAnother(v) }); len(others) > 0 {
			versions, others = slices.DeleteFunc(versions, n.onPathAsAnother), slices.Compact(slices.Sorted(slices.Values(others)))
			causes = append(causes, cause{text: n.name(others) + " " + cmp.Or(role, "would do") + ", but a package has one version at a time."})
		}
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
				facts = append(facts, f.facts...)
			}
			facts = model.Distinct(facts)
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
	subject, first := n.name(vars)+but, n.fact(facts[0])
	if first.Kind == rules.Requires {
		s := first.Slot
		defer func(outer []solve.Var) { n.supposed[s] = outer }(n.supposed[s])
		n.supposed[s] = vars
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
	case first.Barred && n.refusalOf(first).Bundle.Package == first.Slot.Package:
		return []cause{{text: n.refusalOf(first).Bundle.Label() + " " + n.fault(first)}}
	case first.Kind == rules.Excluded && slices.ContainsFunc(vars, func(v solve.Var) bool { return !slices.Contains(first.Vars, v) }):
		others := slices.DeleteFunc(slices.Clone(vars), func(v solve.Var) bool { return slices.Contains(first.Vars, v) })
		same := slices.DeleteFunc(slices.Clone(vars), func(v solve.Var) bool { return slices.Contains(others, v) })
		return []cause{{text: n.name(same) + but + " " + n.fault(first) + " Likewise " + report.Versions(n.bundles(others)) + "."}}
	case first.Kind == rules.Excluded:
		return []cause{{text: subject + " " + n.fault(first)}}
	case first.Kind == rules.Conflicts && slices.Contains(first.Vars, vars[0]):
		return []cause{{text: withMessage(subject+" cannot be installed with "+n.parties(n.blame(first.Others)), first.Constraint)}}
	case first.Kind == rules.Conflicts:
		return []cause{{text: withMessage(subject+" is refused by "+n.party(n.blame(first.Vars))+", which "+first.Constraint.Text, first.Constraint)}}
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
	return []cause{{text: subject + verb + apis(first.APIs) + ", as does " + n.parties(n.blame(slices.Compact(rivals))) + ". An API can have only one provider."}}
}

// tellNeed says what facts, which read alike, need, and why no option will do.
func (n *narrator) tellNeed(ctx context.Context, subject string, facts []solve.Fact) cause {
	first := n.fact(facts[0])
	var options []solve.Var
	for _, id := range facts {
		n.told[id], n.onPath[id] = true, true
		defer delete(n.onPath, id)
		options = append(options, n.outside(first.Slot, n.fact(id).Others)...)
	}
	sentence, role := subject+" needs "+n.wants(facts), providesIt
	if first.Target.Package != "" {
		role = ""
	} else if first.Target.API == "" {
		role = "would do"
	}

	held := n.findUnoffered(ctx, first.Target, first.Slot, first.Others)
	switch {
	case len(options) == 0 && len(held) == 0:
		return cause{text: withMessage(sentence+n.nowhere(first.Target), first.Constraint)}
	case len(held) == 1 && role == "":
		sentence += ", but " + n.obstacle(held[0])
		held = nil
	}
	c := cause{text: withMessage(sentence, first.Constraint), causes: n.tell(ctx, options, role)}
	for _, w := range held {
		c.causes = append(c.causes, cause{text: report.Bundles(w.bundles) + " " + role + ", but " + n.obstacle(w) + "."})
	}
	return c
}

// wants names the targets of needs that differ at most in their range.
func (n *narrator) wants(facts []solve.Fact) string {
	first := n.fact(facts[0])
	if !slices.ContainsFunc(facts, func(id solve.Fact) bool { return n.fact(id).Target.Text != first.Target.Text }) {
		return first.Target.Text
	}
	if !slices.ContainsFunc(facts, func(id solve.Fact) bool { return !slices.Equal(n.fact(id).Vars, first.Vars) }) {
		var all []string
		for _, id := range facts {
			all = append(all, n.fact(id).Target.Text)
		}
		return text.List(all, "and also", mostNamed)
	}
	newest := slices.MaxFunc(n.bundles(first.Vars), func(a, b *model.Bundle) int { return a.Version.Compare(b.Version) })
	return "certain versions of " + first.Target.Package + " (" + report.Version(newest) + " needs " + cmp.Or(first.Target.Range, "any") + ")"
}

// tellDisplaced says what calls for another version than vars.
func (n *narrator) tellDisplaced(ctx context.Context, vars []solve.Var, facts []solve.Fact, role string) cause {
	subject, f := n.name(vars), n.fact(facts[0])
	role = cmp.Or(role, "would do")
	switch f.Kind {
	case rules.Removed:
		return cause{text: subject + " " + role + ", but the request removes it."}
	case rules.Picked:
		return cause{text: subject + " " + role + ", but " + f.Slot.Package + " comes earlier in the request and takes " + report.Versions(n.bundles(f.Vars)) + "."}
	case rules.Requested, rules.Installed:
		return cause{text: subject + " " + role + ", but " + n.sentence(ctx, f)}
	}

	var dependents, others []solve.Var
	alike := slices.DeleteFunc(slices.Clone(facts), func(id solve.Fact) bool { return n.topic([]solve.Fact{id}) != n.topic(facts[:1]) })
	for _, id := range alike {
		n.told[id], n.onPath[id] = true, true
		defer delete(n.onPath, id)
		dependents = append(dependents, n.fact(id).Vars...)
		if slices.ContainsFunc(vars, func(v solve.Var) bool { return slices.Contains(n.fact(id).Others, v) }) {
			n.overstated = true
		}
		others = append(others, n.outside(n.slotOf(vars[0]), n.fact(id).Others)...)
	}
	dependents = n.blame(dependents)
	sentence := subject + " does not suit " + n.party(dependents) + ", which needs " + n.wants(alike)
	if n.supposed[f.Slot] != nil {
		sentence = subject + " " + role + ", but " + n.name(dependents) + " also needs " + n.wants(alike)
		if f.Target.Package == "" {
			sentence += ", which that does not give"
		}
	}
	causes := n.tell(ctx, others, "provides that too")
	if !f.Slot.Open() && !n.example && n.supposed[f.Slot] == nil {
		instead := slices.DeleteFunc(slices.Clone(f.Slot.Vars), func(v solve.Var) bool { return slices.Contains(dependents, v) })
		causes = append(causes, n.tell(ctx, instead, "could be taken instead")...)
	}
	return cause{text: withMessage(sentence, f.Constraint), causes: causes}
}
