package routes

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"testing"
)

var (
	caseCount = flag.Int("cases", 0, "how many worlds each test tries; 0 for a quick run")
	seed      = flag.Uint64("seed", 1, "the seed of all cases")
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // The heap is tiny, and nearly all garbage.
	m.Run()
}

// A trial is one random world, and what a test has seen in all so far.
type trial struct {
	*testing.T
	*rand.Rand
	number int
	seen   map[string]int
	failed map[string]bool
	about  func() string // the world and the request at hand
}

// forAll runs a test on many trials, which must see all of wanted. It returns what they saw.
func forAll(t *testing.T, quick int, test func(*trial), wanted ...string) map[string]int {
	t.Parallel()
	seen, failed := map[string]int{}, map[string]bool{}
	if *caseCount > 0 {
		quick = *caseCount
	}
	for n := range quick {
		test(&trial{T: t, Rand: rand.New(rand.NewPCG(*seed, uint64(n))), number: n, seen: seen, failed: failed})
	}
	t.Logf("%d worlds: %v", quick, seen)
	for _, what := range wanted {
		if seen[what] == 0 {
			t.Errorf("no case saw %q", what)
		}
	}
	return seen
}

// expect reports the first fault of each format, and returns holds.
func (t *trial) expect(holds bool, format string, args ...any) bool {
	t.Helper()
	if !holds && !t.failed[format] {
		t.failed[format] = true
		t.Errorf("world %d: %s\n%s", t.number, fmt.Sprintf(format, args...), t.about())
	}
	t.note("FAULT "+format, !holds)
	return holds
}

func (t *trial) note(what string, happened bool) {
	if happened {
		t.seen[what]++
	}
}

func (t *trial) percent(p int) bool        { return t.IntN(100) < p }
func (t *trial) between(low, high int) int { return low + t.IntN(high-low+1) }

func (t *trial) span(low, high int) span {
	a, b := t.between(low, high), t.between(low, high)
	return span{min(a, b), max(a, b)}
}

func oneOf[T any](t *trial, items []T) T { return items[t.IntN(len(items))] }

// find returns the first item that is wanted, or nil.
func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
