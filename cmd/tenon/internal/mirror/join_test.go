package mirror

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// TestJoinAgainstBruteForce tries every subset of small channels.
func TestJoinAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	joined, refused := 0, 0
	for range 3000 {
		entries := make([]*tenonv1.ChannelEntry, 2+random.IntN(7))
		needed := entrySet{random.IntN(len(entries)): true}
		for i := range entries {
			e := &tenonv1.ChannelEntry{Bundle: strconv.Itoa(i), Replaces: strconv.Itoa(i + 1 + random.IntN(5)/3)}
			for j := i + 1; j < len(entries); j++ {
				if random.IntN(5) == 0 {
					e.Skips = append(e.Skips, strconv.Itoa(j))
				}
			}
			if entries[i] = e; random.IntN(4) == 0 {
				needed[i] = true
			}
		}
		g, fewest := newChannelGraph(entries), 0
		for bits := range 1 << len(entries) {
			subset := maps.Clone(needed)
			for i := range entries {
				if bits>>i&1 == 1 {
					subset[i] = true
				}
			}
			if g.accepted(subset) && (fewest == 0 || len(subset) < fewest) {
				fewest = len(subset)
			}
		}
		kept, accepted := g.join(needed)
		if accepted != (fewest > 0) || accepted && len(kept) != fewest {
			t.Fatalf("for %v of %v, kept %v (accepted: %t); the fewest are %d", needed, entries, kept, accepted, fewest)
		}
		for i := range needed {
			if !kept[i] {
				t.Fatalf("for %v of %v, kept only %v", needed, entries, kept)
			}
		}
		if !accepted {
			refused++
		} else if len(kept) > len(needed) {
			joined++
		}
	}
	if joined < 100 || refused < 100 {
		t.Errorf("only %d cases needed joining, and %d could not be joined", joined, refused)
	}
}
