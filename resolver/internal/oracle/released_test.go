package oracle

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var recordAnswers = flag.Bool("record", false, "rewrite "+releasedFile+"; only ever run this on a release")

const (
	// releasedFile has a line for each world: a digest of its catalogs and
	// requests, and then one of each answer.
	releasedFile   = "testdata/released.txt"
	releasedWorlds = 200
)

// TestAnswersAreThoseOfTheRelease holds on to what callers store and act on.
// Its cases must never change, so a later feature of the generator may roll no
// dice while it is off.
func TestAnswersAreThoseOfTheRelease(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(releasedFile)
	if err != nil && !*recordAnswers {
		t.Fatal(err)
	}
	recorded := strings.Split(string(data), "\n")
	var lines []string
	for n := range releasedWorlds {
		trials, digests := releasedCases(t, n)
		lines = append(lines, strings.Join(digests, " "))
		if *recordAnswers {
			continue
		}
		want := strings.Fields(recorded[n])
		if digests[0] != want[0] {
			t.Fatalf("world %d is not the one that was recorded: the generator has changed", n)
		}
		for i, c := range trials {
			if digests[1+i] != want[1+i] {
				t.Fatalf("request %d of world %d has another answer than in the release:\n%s", i, n, c)
			}
		}
	}
	if *recordAnswers {
		if err := os.WriteFile(releasedFile, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// releasedCases returns the trials of the nth world, and its line's digests.
func releasedCases(t *testing.T, n int) (trials []*trial, digests []string) {
	d, with := dice{rand.New(rand.NewPCG(0, uint64(n)))}, features{config: n%2 == 1}
	w := randomWorld(d, with)
	if err := w.load(); err != nil {
		t.Fatal(err)
	}
	inputs := slices.Concat(mapped(w.catalogs, w.documents)...)
	for range queriesPerWorld {
		c := &trial{world: w, query: randomQuery(d, w, with)}
		resp, f := c.ask(c.request())
		if f != nil {
			t.Fatal(f.detail)
		}
		trials, inputs, digests = append(trials, c), append(inputs, asJSON(c.request())), append(digests, shortDigest(promised(resp)))
	}
	return trials, slices.Insert(digests, 0, shortDigest(inputs))
}

// promised returns the parts of an answer that a later release must repeat.
func promised(resp *tenonv1.ResolveResponse) []string {
	lines := []string{resp.Outcome.String(), resp.PlanHash}
	for _, s := range resp.Steps {
		lines = append(lines, fmt.Sprintln(s.Id, s.Hop, s.Action, s.Bundle, s.Catalog, s.Channel, s.Origin, s.ConfigHash))
	}
	for _, p := range resp.Packages {
		layers := mapped(p.Config.GetLayers(), (*tenonv1.LayerStatus).GetHash)
		lines = append(lines, fmt.Sprintln(p.Package, p.Bundle, p.Catalog, p.Channel, p.Origin, p.State, p.Reason, standingOf(p), p.Config.GetHash(), layers))
	}
	return lines
}

func shortDigest(lines []string) string {
	return fmt.Sprintf("%.3x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}
