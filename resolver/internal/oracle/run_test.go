package oracle

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

var (
	caseCount = flag.Int("cases", 0, "how many cases each test runs; 0 for a quick run")
	seed      = flag.Uint64("seed", 1, "the seed of all cases")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // The heap is tiny, and nearly all garbage.
	m.Run()
}

// dice makes a generator's choices.
type dice struct{ *rand.Rand }

// newDice returns the choices of the nth case or world.
func newDice(n int) dice { return dice{rand.New(rand.NewPCG(*seed, uint64(n)))} }

func (d dice) percent(p int) bool        { return d.IntN(100) < p }
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func oneOf[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

func shuffled[T any](d dice, items []T) []T {
	items = slices.Clone(items)
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// someOf returns n different items, or all if there are fewer.
func someOf[T any](d dice, n int, items []T) []T { return shuffled(d, items)[:min(n, len(items))] }

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// A fault is a broken property. Faults of one kind are reported once.
type fault struct{ kind, detail string }

func faultf(kind, format string, args ...any) *fault {
	return &fault{kind, fmt.Sprintf(format, args...)}
}

// tally counts what the cases reached.
type tally map[string]int

func (t tally) note(what string, reached bool) {
	if reached {
		t[what]++
	}
}

// require fails unless the cases reached each of wanted. A run that is
// shorter than the quick one need not.
func (t tally) require(tb testing.TB, quick int, wanted ...string) {
	tb.Helper()
	var counts []string
	for _, what := range slices.Sorted(maps.Keys(t)) {
		counts = append(counts, fmt.Sprintf("%s: %d", what, t[what]))
	}
	tb.Logf("%d cases; %s", cases(quick), strings.Join(counts, "; "))
	for _, what := range wanted {
		if t[what] == 0 && cases(quick) >= quick {
			tb.Errorf("no case reached %q", what)
		}
	}
}

// raceSlowdown is about how much longer a case takes under the race detector.
const raceSlowdown = 8

// cases returns how many cases to run of a test whose quick run has that many.
func cases(quick int) int {
	if *caseCount > 0 {
		return *caseCount
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return quick / raceSlowdown
	}
	return quick
}

// A trial is one request on one world.
type trial struct {
	*world
	query
	number int
	seen   tally
}

// A property looks for a fault in a trial.
type property func(*trial) *fault

const queriesPerWorld = 25

// forAll checks a property on random trials, which must reach all of wanted.
func forAll(t *testing.T, quick int, with features, holds property, wanted ...string) {
	t.Helper()
	t.Parallel()
	seen, faults := tally{}, tally{}
	var w *world
	for n := range cases(quick) {
		d := newDice(n)
		if n%queriesPerWorld == 0 {
			w = randomWorld(d, with)
			if err := w.load(); err != nil {
				t.Fatalf("case %d: %v\n%s", n, err, w)
			}
		}
		c := &trial{world: w, query: randomQuery(d, w, with), number: n, seen: seen}
		c.matchDemands()
		f := holds(c)
		if f == nil {
			continue
		}
		if faults[f.kind]++; faults[f.kind] == 1 {
			c.seen = tally{}
			f = shrink(c, holds, f)
			t.Errorf("case %d of seed %d: %s: %s\n%s", n, *seed, f.kind, f.detail, c)
			w = randomWorld(newDice(n-n%queriesPerWorld), with) // Shrinking changed it.
			if err := w.load(); err != nil {
				t.Fatal(err)
			}
		}
	}
	if len(faults) > 0 {
		t.Errorf("faults by kind: %v", faults)
	}
	seen.require(t, quick, wanted...)
}
