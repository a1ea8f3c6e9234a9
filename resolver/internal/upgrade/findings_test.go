package upgrade

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/model"
)

func randomChannel(t *testing.T, r *rand.Rand) (*Channel, *Graph) {
	var entries []string
	for v := 1; v <= 7; v++ {
		if v < 7 && r.IntN(4) == 0 {
			continue
		}
		entry := fmt.Sprintf("%d <%d", v, v-1-r.IntN(2))
		if r.IntN(4) == 0 {
			entry += fmt.Sprintf(" ~%d", r.IntN(8))
		}
		if r.IntN(4) == 0 {
			entry += fmt.Sprintf(" @>=%d.0.0 <%d.0.0", r.IntN(v), v)
		}
		entries = append(entries, entry)
	}
	return shortChannel(t, strings.Join(entries, ","))
}

// TestLostUpgradesAgainstASearch follows the edges forwards from each entry.
func TestLostUpgradesAgainstASearch(t *testing.T) {
	arrives := func(c *Channel, from *model.Bundle) bool {
		reach := c.Reach(from, func(i int) bool { return i < c.Chain })
		return from.Name == c.Head().Name || reach.Has(0)
	}
	named := func(findings []model.Finding) (bundles []string) {
		for _, f := range findings {
			bundles = append(bundles, f.Bundle)
		}
		return bundles
	}
	r, losses := rand.New(rand.NewPCG(3, 4)), 0
	for range 1000 {
		old, before := randomChannel(t, r)
		now, after := randomChannel(t, r)
		var stranded, lost []string
		for _, e := range old.Entries {
			if !arrives(old, e.Bundle) {
				stranded = append(stranded, e.Bundle.Name)
			} else if !arrives(now, e.Bundle) {
				lost = append(lost, e.Bundle.Name)
			}
		}
		same(t, "stranded in "+layout(old), named(before.Findings()), stranded)
		same(t, "lost from "+layout(old)+" to "+layout(now), named(before.LostIn(after)), lost)
		losses += len(lost)
	}
	if losses < 100 {
		t.Errorf("only %d upgrades were lost", losses)
	}
}
