package solve

import (
	"context"
	"errors"
	"flag"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

var cases = flag.Int("cases", 4000, "how many random problems to compare with brute force")

// randomProblem has every kind of rule, and lists that overlap in a row. With blocks
// above one, it is made of unrelated parts.
func randomProblem(r *rand.Rand, blocks, size int) *Problem {
	p := new(Problem)
	for range blocks * size {
		p.NewVar()
	}
	// The parts share the row, and its places stay empty until a list is cut there.
	row, order, cutShare := p.NewRow(blocks*size), r.Perm(size), r.IntN(4)
	for range blocks * (size + r.IntN(2*size)) {
		base := Var(r.IntN(blocks) * size)
		one := func() Var { return base + Var(1+r.IntN(size)) }
		some := func(most int) List {
			length := 1 + r.IntN(min(most, size))
			if r.IntN(3) < cutShare {
				start := r.IntN(size - length + 1)
				for at := start; at < start+length; at++ {
					p.Fill(row, int(base)+at, base+Var(order[at]+1))
				}
				return p.Cut(row, int(base)+start, int(base)+start+length)
			}
			var vars []Var
			for _, i := range r.Perm(size)[:length] {
				vars = append(vars, base+Var(i+1))
			}
			return p.NewList(vars...)
		}
		f := p.NewFact()
		switch roll := r.IntN(20); {
		case roll < 7:
			options := some(4)
			for range 1 + r.IntN(3) {
				p.Need(f, one(), options)
			}
		case roll < 8:
			p.Need(f, 0, some(5))
		case roll < 11 || roll < 14 && blocks > 1:
			p.Need(f, 0, some(3))
			p.Admit(f)
		case roll < 12:
			p.Wish(f, one(), some(3))
		case roll < 13:
			p.Keep(f, some(2))
		case roll < 14:
			p.Forbid(f, some(1))
			if r.IntN(2) == 0 {
				p.Admit(f)
			}
		case roll < 18:
			p.AtMost(f, max(1, r.IntN(5)-1), some(size))
		default:
			p.Exclusive(f, some(2), some(2), some(1))
		}
	}
	return p
}

func mask(vars []Var) (m uint) {
	for _, v := range vars {
		m |= 1 << (v - 1)
	}
	return m
}

func (p *Problem) allows(r *rule, set uint) bool {
	in := func(l List) int { return bits.OnesCount(set & mask(p.Members(l))) }
	switch r.kind {
	case need:
		return r.of != 0 && set&mask([]Var{r.of}) == 0 || in(r.list) > 0
	case forbid, atMost:
		return in(r.list) <= int(r.count)
	case exclusive:
		used := 0
		for _, l := range p.lists(r) {
			used += min(in(l), 1)
		}
		return used <= 1
	default:
		return true
	}
}

// narrow returns the sets that the rules of the chosen facts allow.
func (p *Problem) narrow(sets []uint, chosen func(Fact) bool) []uint {
	sets = slices.Clone(sets)
	for i := range p.rules {
		if r := &p.rules[i]; chosen(r.fact) {
			sets = slices.DeleteFunc(sets, func(set uint) bool { return !p.allows(r, set) })
		}
	}
	return sets
}

func (p *Problem) everySet() []uint {
	sets := make([]uint, 1<<p.vars)
	for i := range sets {
		sets[i] = uint(i)
	}
	return sets
}

// bruteForce is Solve's contract, read literally over every set of variables.
func (p *Problem) bruteForce() (picks []Var, dropped []Fact, ok bool) {
	var demands []Fact
	for _, r := range p.rules {
		if r.kind == admit {
			demands = append(demands, r.fact)
		}
	}
	sets := p.narrow(p.everySet(), func(f Fact) bool { return !slices.Contains(demands, f) })
	if len(sets) == 0 {
		return nil, nil, false
	}
	for _, demand := range demands {
		if left := p.narrow(sets, func(f Fact) bool { return f == demand }); len(left) > 0 {
			sets = left
		} else {
			dropped = append(dropped, demand)
		}
	}
	var tasks, wishes []rule
	enqueue := func(of Var) {
		for _, r := range p.rules {
			if r.of == of && r.kind == wish {
				wishes = append(wishes, r)
			} else if r.of == of && (r.kind == need || r.kind == keep) && !slices.Contains(dropped, r.fact) {
				tasks = append(tasks, r)
			}
		}
	}
	for enqueue(0); len(tasks)+len(wishes) > 0; {
		var r rule
		if len(tasks) > 0 {
			r, tasks = tasks[0], tasks[1:]
		} else {
			r, wishes = wishes[0], wishes[1:]
		}
		if mask(picks)&mask(p.Members(r.list)) != 0 {
			continue
		}
		for _, v := range p.Members(r.list) {
			if left := slices.DeleteFunc(slices.Clone(sets), func(set uint) bool { return set&mask([]Var{v}) == 0 }); len(left) > 0 {
				sets, picks = left, append(picks, v)
				enqueue(v)
				break
			}
		}
	}
	return picks, dropped, true
}

func TestSolveAgreesWithBruteForce(t *testing.T) {
	ctx, solved, split := context.Background(), 0, 0
	for seed := range uint64(*cases) {
		r := rand.New(rand.NewPCG(seed, 1))
		p := randomProblem(r, 1, 3+r.IntN(8))
		if seed%4 == 0 {
			p = randomProblem(r, 3, 3)
			for range splitFrom {
				p.Keep(p.NewFact(), p.NewList())
			}
			split++
		}
		want, dropped, ok := p.bruteForce()
		for _, conflicts := range []int{1000, 0} { // 0 falls back to the searcher decider
			got, err := p.solve(ctx, conflicts)
			if !ok {
				if !errors.Is(err, ErrUnsatisfiable) {
					t.Fatalf("seed %d: got %v, want unsatisfiable", seed, err)
				}
				continue
			}
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			var picks []Var
			for _, pick := range got.Picks {
				picks = append(picks, pick.Var)
			}
			if !slices.Equal(picks, want) {
				t.Fatalf("seed %d: picked %v, want %v", seed, picks, want)
			}
			for f := range Fact(p.facts + 1) {
				if got.Holds(f) == slices.Contains(dropped, f) {
					t.Fatalf("seed %d: fact %d holds: %t; want %v dropped", seed, f, got.Holds(f), dropped)
				}
			}
			solved++
		}
	}
	if solved < *cases/2 || split == 0 {
		t.Errorf("only %d problems had a solution", solved)
	}
}

// Too large for brute force, these have conflicts deep enough to test how the
// propagator decider goes back.
func TestJudgesAgree(t *testing.T) {
	ctx := context.Background()
	for seed := range uint64(*cases / 10) {
		r := rand.New(rand.NewPCG(seed, 2))
		p := new(Problem)
		var packages [][]Var
		for range 8 + r.IntN(10) {
			var versions []Var
			for range 2 + r.IntN(8) {
				versions = append(versions, p.NewVar())
			}
			p.AtMost(Always, 1, p.NewList(versions...))
			packages = append(packages, versions)
		}
		for _, versions := range packages {
			if f := p.NewFact(); r.IntN(2) == 0 {
				p.Need(f, 0, p.NewList(versions...))
				p.Admit(f)
			}
			for _, v := range versions {
				for range r.IntN(4) {
					other := packages[r.IntN(len(packages))]
					from := r.IntN(len(other))
					p.Need(Always, v, p.NewList(other[from:min(len(other), from+2+r.IntN(3))]...))
				}
			}
		}
		got, err := p.Solve(ctx)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		e, _ := newEngine(ctx, new(scratch), p, false)
		w := new(walk)
		starts := w.start(p, e.literals)
		if err := walkBySearch(ctx, &e, w, starts); err != nil || !slices.Equal(got.Picks, w.picks) {
			t.Fatalf("seed %d: propagator picked %v; searcher %v, %v", seed, got.Picks, w.picks, err)
		}
	}
}

func TestCoreIsMinimal(t *testing.T) {
	ctx, cores := context.Background(), 0
	for seed := range uint64(*cases) {
		r := rand.New(rand.NewPCG(seed, 3))
		p := randomProblem(r, 1, 3+r.IntN(5))
		holds := func(facts []Fact) bool {
			return len(p.narrow(p.everySet(), func(f Fact) bool { return slices.Contains(facts, f) })) > 0
		}
		var all []Fact
		for f := range Fact(p.facts) {
			all = append(all, f+1)
		}
		if holds(all) {
			continue
		}
		cores++
		// The core is the one that plain deletion finds, whatever gini blames.
		want := slices.Clone(all)
		for i := len(want) - 1; i >= 0; i-- {
			if without := slices.Delete(slices.Clone(want), i, i+1); !holds(without) {
				want = without
			}
		}
		prover, _ := p.Prover(ctx)
		budget := len(all) + 1
		if core, minimal, err := prover.Core(ctx, all, &budget); err != nil || !minimal || !slices.Equal(core, want) {
			t.Fatalf("seed %d: core %v, minimal %t, %v; want %v", seed, core, minimal, err, want)
		}
		budget = 1
		core, minimal, err := prover.Core(ctx, all, &budget)
		if err != nil || holds(core) || minimal && !slices.Equal(core, want) {
			t.Fatalf("seed %d: on a budget of one, core %v, minimal %t, %v", seed, core, minimal, err)
		}
	}
	if cores < *cases/20 {
		t.Errorf("only %d problems had a core", cores)
	}
}

func TestEachAgreesWithBruteForce(t *testing.T) {
	ctx, mixed := context.Background(), 0
	for seed := range uint64(*cases) {
		r := rand.New(rand.NewPCG(seed, 5))
		p := randomProblem(r, 1, 3+r.IntN(5))
		prover, err := p.Prover(ctx)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for range 3 { // what gini has learnt must not change the next answer
			var facts []Fact
			for _, i := range r.Perm(int(p.facts)) {
				facts = append(facts, Fact(i+1))
			}
			at := r.IntN(len(facts))
			given, probes := facts[:at], facts[at:]
			sets := p.narrow(p.everySet(), func(f Fact) bool { return slices.Contains(given, f) })
			var want []bool
			for _, probe := range probes {
				want = append(want, len(p.narrow(sets, func(f Fact) bool { return f == probe })) > 0)
			}
			if got, err := prover.Each(ctx, given, probes); err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d: with %v, %v hold: %v, %v; want %v", seed, given, probes, got, err, want)
			}
			if slices.Contains(want, true) && slices.Contains(want, false) {
				mixed++
			}
		}
	}
	if mixed < *cases/20 {
		t.Errorf("only %d questions had both answers", mixed)
	}
}

func TestAtMostCounts(t *testing.T) {
	for size := 1; size <= 40; size++ {
		for count := range size {
			p := new(Problem)
			var vars []Var
			for range size {
				vars = append(vars, p.NewVar())
			}
			p.AtMost(Always, count, p.NewList(vars...))
			for _, i := range rand.New(rand.NewPCG(uint64(size), uint64(count))).Perm(size) {
				p.Keep(Always, p.NewList(vars[i]))
			}
			if got, err := p.Solve(context.Background()); err != nil || len(got.Picks) != count {
				t.Fatalf("at most %d of %d: picked %d, %v", count, size, len(got.Picks), err)
			}
		}
	}
}

func TestTooLarge(t *testing.T) {
	p := new(Problem)
	vars := make([]Var, 100_000)
	for i := range vars {
		vars[i] = p.NewVar()
	}
	p.AtMost(Always, 2, p.NewList(vars...))
	p.Keep(Always, p.NewList(vars...))
	p.Keep(Always, p.NewList(vars...))
	if _, err := p.Solve(context.Background()); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
}

// Lists this long are spelt in blocks, whose edges must lose no option.
func TestLongListsKeepEveryOption(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 4))
		p := new(Problem)
		vars := make([]Var, 70+r.IntN(1200))
		for i := range vars {
			vars[i] = p.NewVar()
		}
		p.AtMost(Always, 1, p.NewList(vars...))
		from := r.IntN(len(vars) - plainUpTo - 1)
		options := slices.Clone(vars[from : from+plainUpTo+2+r.IntN(len(vars)-from-plainUpTo-1)])
		options = slices.Delete(options, 40, 40+r.IntN(2))
		forced := vars[min(max(from-2+r.IntN(len(options)+4), 0), len(vars)-1)]
		p.Need(Always, 0, p.NewList(options...))
		p.Need(Always, 0, p.NewList(forced))
		if _, err := p.Solve(context.Background()); (err == nil) != slices.Contains(options, forced) {
			t.Fatalf("seed %d: %d among %v: %v", seed, forced, options, err)
		}
	}
}

// Long ranges that are cut from one row share their blocks, and must each keep their own ends.
func TestLongRangesMeetWhereTheyOverlap(t *testing.T) {
	met := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 6))
		p := new(Problem)
		vars := make([]Var, 200+r.IntN(500))
		row := p.NewRow(len(vars))
		// As when ranges fill a row in turn, its variables are in two runs.
		for i, turn := 0, r.IntN(len(vars)); i < len(vars); i++ {
			at := (turn + i) % len(vars)
			vars[at] = p.NewVar()
			p.Fill(row, at, vars[at])
		}
		p.AtMost(Always, 1, p.NewList(vars...))
		first, last, around := 0, len(vars), plainUpTo+5+r.IntN(len(vars)-2*plainUpTo-10)
		for range 4 {
			start, end := r.IntN(around-plainUpTo), around+r.IntN(3)
			if r.IntN(2) == 0 {
				start, end = around-1+r.IntN(3), len(vars)-r.IntN(len(vars)-around-plainUpTo-2)
			}
			p.Need(Always, 0, p.Cut(row, start, end))
			first, last = max(first, start), min(last, end)
		}
		got, err := p.Solve(context.Background())
		if first >= last {
			if !errors.Is(err, ErrUnsatisfiable) {
				t.Fatalf("seed %d: got %v, %v; want unsatisfiable", seed, got.Picks, err)
			}
			continue
		}
		if met++; err != nil || len(got.Picks) != 1 || got.Picks[0].Var != vars[first] {
			t.Fatalf("seed %d: got %v, %v; want %d", seed, got.Picks, err, vars[first])
		}
	}
	if met < 50 || met > 250 {
		t.Errorf("%d of 300 problems had a solution", met)
	}
}

func TestOptionsThatFailByThemselvesMakeNoProblemHard(t *testing.T) {
	var p Problem
	options := make([]Var, 2*mostConflicts)
	for i := range options {
		options[i] = p.NewVar()
	}
	p.Need(p.NewFact(), 0, p.NewList(options...))
	best := options[len(options)-1]
	for _, option := range options[:len(options)-1] {
		a, b := p.NewVar(), p.NewVar()
		p.Need(p.NewFact(), option, p.NewList(a))
		p.Need(p.NewFact(), option, p.NewList(b))
		p.AtMost(p.NewFact(), 1, p.NewList(a, b))
	}
	got, err := p.Solve(t.Context())
	if err != nil || got.Hard || len(got.Picks) != 1 || got.Picks[0].Var != best {
		t.Errorf("picks %v, hard %t, error %v; want only %d, by propagation", got.Picks, got.Hard, err, best)
	}
}
