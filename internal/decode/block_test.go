package decode

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/tenon-resolver/tenon/internal/testfiles"
)

// ordinaryYAML must all take the short cut.
var ordinaryYAML = []string{
	"",
	"# only a comment\n---\n---\n",
	"a: 1\nb:\n  c: [1, 'two', {d: e}]\n  f:\n  - g\n  -\n  - - h\n    - i: j\n      k: ~\n",
	"---\nname: kiln # why\n--- # next\n- 4.10\n- -1\n- true\n",
	"a: one\n  two\n\n  three - four\nb:\n  five\n six\n",
	"a: 'it''s\n  folded\n\n  here'\n'b c': \"\\t\\x41\\u00e9\\U0001F600\\_ \\\n  \\ d\"\n",
	"a: |\n  one\n   two\n\n  three\n\nb: |-\n  x\nc: |+\n  y\n\nd: |2\n    z\n  \tw\n",
	"- >\n\n  one\n  two\n\n  three\n    four\n  five\n- >- # why\n  x\n# done\n- |\n- |+\n\n",
	"url: http://example.com/a#b\r\nempty: {}\r\nnone: []\r\n",
	"{a: [b,\n  c, ], \"d\":1, e: f:g} # flow\n",
	"a: 1\na: 2\né: ü\n",
}

// agree fails unless the short cut gives up, or gives what the library does.
func agree(t interface{ Fatalf(string, ...any) }, text string) (taken bool) {
	var quick, full tree
	if !quick.readBlockYAML(text, 1) {
		return false
	}
	if err := full.readAnyYAML(text, 1); err != nil {
		t.Fatalf("the library refuses %.2000q: %v", text, err)
	}
	if !slices.Equal(quick, full) {
		i := min(len(quick), len(full)) - 1
		for at := i; at > 0; at-- {
			if quick[at] != full[at] {
				i = at
			}
		}
		t.Fatalf("%.2000q: node %d is %#v, but the library has %#v", text, i, quick[i], full[i])
	}
	return true
}

func TestBlockReaderTakesOrdinaryYAML(t *testing.T) {
	for _, text := range ordinaryYAML {
		if !agree(t, text) {
			t.Errorf("it gave up on %q", text)
		}
	}
}

func TestBlockReaderOnRealFiles(t *testing.T) {
	var all, taken int
	for _, dir := range []string{"bundles", "catalogs", "charts"} {
		testfiles.EachReal(t, dir, func(path string, data []byte) {
			all += len(data)
			if agree(t, string(data)) {
				taken += len(data)
			} else {
				t.Logf("left to the library: %s", path)
			}
		})
	}
	if taken < all*95/100 {
		t.Errorf("it read only %d of %d bytes", taken, all)
	}
}

// yamlTokens make far more near misses of YAML than random bytes do.
var yamlTokens = []string{
	"\n", "\n", "\n", "\n ", "\n  ", "\n  ", "\n   ", "\n    ", " ", " ", "\t", "a", "b", "a: ", "b: ", "c:", "- ", "- ", "-", ":", ": ", "1",
	"#", " #", "'", "''", `"`, `\`, `\n`, "|", "|\n  ", ">\n  ", ">", "|+", ">-", "2", "[", "]", "{", "}", ",", "?", "---", "...", "é", "\r\n", "<<", "%",
}

func TestBlockReaderOnRandomText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			agree(t, "a: "+strings.Join(rapid.SliceOfN(rapid.SampledFrom(yamlTokens), 0, 16).Draw(t, "tokens"), ""))
		}
	})
}

func FuzzBlockReader(f *testing.F) {
	for _, text := range ordinaryYAML {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			agree(t, text)
		}
		var tokens strings.Builder
		for _, c := range []byte(text) {
			tokens.WriteString(yamlTokens[int(c)%len(yamlTokens)])
		}
		agree(t, tokens.String())
	})
}
