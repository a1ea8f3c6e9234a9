package resolver_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
)

// Ranges over many versions share their lists of candidates, unless they have
// alternatives. So a range that is written twice takes the other way to the same plan.
func TestLongRangesGiveThePlansOfPlainLists(t *testing.T) {
	const packages, versions = 4, 90
	complete := 0
	for seed := range uint64(12) {
		var shared, plain strings.Builder
		dice := rand.New(rand.NewPCG(seed, 1))
		for p := range packages {
			for v := range versions {
				line := fmt.Sprintf("p%d 1.%d.0", p, v)
				shared.WriteString(line)
				plain.WriteString(line)
				for needed := p + 1; needed < packages; needed++ {
					low := dice.IntN(versions)
					bounds := []string{">=1.%d.0 <1.%d.0", ">1.%d.0 <=1.%d.0", "=1.%d.0 <1.%d.0", "<1.%d.0 <=1.%d.0"}[dice.IntN(4)]
					bounds = fmt.Sprintf(bounds, low, low+dice.IntN(versions))
					fmt.Fprintf(&shared, " ; required p%d %s", needed, bounds)
					fmt.Fprintf(&plain, " ; required p%d %s || %[2]s", needed, bounds)
				}
				shared.WriteString("\n")
				plain.WriteString("\n")
			}
		}
		request := fmt.Appendf(nil, "installs: [{package: p0, versionRange: '<1.%d.0'}]\nexplain: EXPLAIN_NONE", 1+dice.IntN(versions))
		steps := func(lines string) []string {
			return slices.DeleteFunc(strings.Split(answer(t, []*catalog.Catalog{sketch(t, "main", lines)}, request), "\n"), func(line string) bool {
				return !strings.Contains(line, "hop 1")
			})
		}
		got, want := steps(shared.String()), steps(plain.String())
		if !slices.Equal(got, want) {
			t.Errorf("seed %d gives %q, want %q", seed, got, want)
		}
		complete += len(want) / packages
	}
	if complete < 6 {
		t.Errorf("only %d of the requests have a plan", complete)
	}
}
