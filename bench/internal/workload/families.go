package workload

import (
	"fmt"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Family is a kind of bare problem that is hard in one way.
type Family struct {
	Name string
	// Size is its n in a full run, and SmallSize in a small one.
	Size, SmallSize int
	// Satisfiable is its verdict at any size.
	Satisfiable bool

	build func(p *problem, n int)
}

// Families are the hard families.
var Families = []Family{
	{"deep", 1000, 50, true, deep},
	{"chain", 5000, 100, true, chain},
	{"wide", 5000, 100, true, wide},
	{"ranges", 1000, 40, true, ranges},
	{"many", 5000, 100, true, many},
	{"many-deep", 1000, 30, true, manyDeep},
	{"pigeonhole", 8, 4, false, pigeonhole},
}

// Problem returns the family's problem of size n.
func (f Family) Problem(n int) *tenonv1.SolveRequest {
	var p problem
	f.build(&p, n)
	return &tenonv1.SolveRequest{Variables: p.variables}
}

// deep has a root whose best version is a dead end, and then n free packages.
func deep(p *problem, n int) {
	deadEnd(p, "")
	for i := range n {
		p.request(p.pkg(fmt.Sprint("free", i), 3))
	}
}

// deadEnd requests a root whose best version needs x and z, which need disjoint
// versions of y.
func deadEnd(p *problem, suffix string) {
	root, x, y, z := p.pkg("root"+suffix, 2), p.pkg("x"+suffix, 2), p.pkg("y"+suffix, 4), p.pkg("z"+suffix, 2)
	p.request(root)
	needs(root[0], x)
	needs(root[0], z)
	for i := range 2 {
		needs(x[i], y[:2])
		needs(z[i], y[2:])
	}
}

// chain has n packages, each needing the next at a version no older than its
// own. The last is forced to its oldest, and so all are.
func chain(p *problem, n int) {
	last := p.pkg("link0", 3)
	p.request(last)
	for i := 1; i < n; i++ {
		next := p.pkg(fmt.Sprint("link", i), 3)
		for v := range last {
			needs(last[v], next[:v+1])
		}
		last = next
	}
	p.request(last[2:])
}

func wide(p *problem, n int) { p.request(p.pkg("wide", n)) }

// ranges has a[i] need one of b[0..i], while another request rules out the
// better half of b.
func ranges(p *problem, n int) {
	a, b := p.pkg("a", n), p.pkg("b", n)
	for i := range a {
		needs(a[i], b[:i+1])
	}
	p.request(a)
	p.request(b[n/2:])
}

func many(p *problem, n int) {
	for i := range n {
		p.request(p.pkg(fmt.Sprint("package", i), 5))
	}
}

func manyDeep(p *problem, n int) {
	for i := range n {
		deadEnd(p, fmt.Sprint(i))
	}
}

// pigeonhole requests n+1 packages whose version j provides API j of n.
func pigeonhole(p *problem, n int) {
	providers := make([][]*tenonv1.Variable, n)
	for i := range n + 1 {
		versions := p.pkg(fmt.Sprint("pigeon", i), n)
		p.request(versions)
		for j, v := range versions {
			providers[j] = append(providers[j], v)
		}
	}
	for j := range providers {
		p.atMostOne(fmt.Sprint("api", j), providers[j])
	}
}

// problem spells packages and requests as variables, the way OLM does.
type problem struct{ variables []*tenonv1.Variable }

func (p *problem) add(id string, constraints ...*tenonv1.VariableConstraint) *tenonv1.Variable {
	v := &tenonv1.Variable{Id: id, Constraints: constraints}
	p.variables = append(p.variables, v)
	return v
}

// pkg adds a package and returns its versions, newest first.
func (p *problem) pkg(name string, count int) []*tenonv1.Variable {
	versions := make([]*tenonv1.Variable, count)
	for i := range versions {
		versions[i] = p.add(fmt.Sprintf("%s.v%d", name, count-i))
	}
	p.atMostOne(name, versions)
	return versions
}

func (p *problem) atMostOne(id string, of []*tenonv1.Variable) {
	p.add(id, &tenonv1.VariableConstraint{Kind: &tenonv1.VariableConstraint_AtMost_{
		AtMost: &tenonv1.VariableConstraint_AtMost{Count: 1, Ids: ids(of)},
	}})
}

func (p *problem) request(oneOf []*tenonv1.Variable) {
	needs(p.add(fmt.Sprint("request", len(p.variables)), &tenonv1.VariableConstraint{
		Kind: &tenonv1.VariableConstraint_Mandatory_{Mandatory: &tenonv1.VariableConstraint_Mandatory{}},
	}), oneOf)
}

func needs(v *tenonv1.Variable, oneOf []*tenonv1.Variable) {
	v.Constraints = append(v.Constraints, &tenonv1.VariableConstraint{Kind: &tenonv1.VariableConstraint_Dependency_{
		Dependency: &tenonv1.VariableConstraint_Dependency{Ids: ids(oneOf)},
	}})
}

func ids(variables []*tenonv1.Variable) []string {
	out := make([]string, len(variables))
	for i, v := range variables {
		out[i] = v.GetId()
	}
	return out
}
