package decode

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/jsonc"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// lines returns the line of each document of a stream.
func lines(name, text string) ([]int, error) {
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
	return Collect(File{Name: name, Content: strings.NewReader(text), Reopen: open}, func(lines *[]int, doc Value) error {
		*lines = append(*lines, doc.Line())
		return nil
	})
}

func TestCommentsAreBlankedAsInOnePiece(t *testing.T) {
	tokens := rapid.SampledFrom([]string{"\n", "\n", "\r\n", " ", "{", "}", "[", "]", ",", "1", `"a"`, `"/*"`, `"\"//"`, "/* ", " */", "// c"})
	indent := regexp.MustCompile(`(?m)^ +`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(tokens, 0, 40).Draw(t, "tokens"), "")
		blanker := new(commentBlanker)
		blanker.reset(strings.NewReader(text))
		blanker.atLeast = rapid.IntRange(1, 20).Draw(t, "atLeast")
		got, err := io.ReadAll(blanker)
		if want := jsonc.ToJSON(indent.ReplaceAll([]byte(text), nil)); err != nil || string(got) != string(want) {
			t.Fatalf("got %q and the error %v, want %q", got, err, want)
		}
	})
}

func TestSizeDoesNotChangeWhatParses(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	doc := `{"a": "` + strings.Repeat("x", 300) + "\"}\n"
	for _, c := range []struct {
		name, head, each, tail string
		want                   int    // documents, where each counts as none
		fault                  string // on the last line
	}{
		{name: "c.json", head: "{}\n  /*\n", each: doc, tail: "  */\n{}", want: 2},
		{name: "c.json", head: "{} /*\n", each: doc, tail: "*/", want: 1},
		{name: "c.json", head: "{\"a\": [\n", each: "{} // }\n,\n", tail: "{}]}", want: 1},
		{name: "c.json", head: "// c\n[\n", each: doc + ",", tail: "{}]", want: 1},
		{name: "c.yaml", each: strings.Repeat(" ", 300) + "\n", tail: "{}\n{}", want: 2},
		{name: "c.yaml", head: "a: &a 1\n", each: "---\n# " + doc, tail: "---\nb: *a", want: 2},
		{name: "c.yaml", head: "a: 1\n", each: "...\n%YAML 1.1\n\n---\n# " + doc, want: 1},
		{name: "c.json", each: doc, tail: `{"a" 1}`, fault: "invalid JSON"},
		{name: "c.yaml", each: "---\na: " + doc, tail: "---\na:\n  b: 1\n  c: [2]\n d: 3", fault: "invalid YAML: did not find expected key"},
		{name: "c.yaml", each: "---\na: " + doc, tail: "---\na:\n\tb: 1", fault: "invalid YAML: found character that cannot start any token (indent"},
	} {
		for _, count := range []int{1, 4000} {
			text := c.head + strings.Repeat(c.each, count) + c.tail
			encoded, _ := utf16.String(text)
			for _, saved := range []string{text, encoded} {
				got, err := lines(c.name, saved)
				fault := fmt.Sprintf("%s:%d: %s", c.name, strings.Count(text, "\n")+1, c.fault)
				if c.fault == "" && (err != nil || len(got) != c.want) || c.fault != "" && !strings.HasPrefix(fmt.Sprint(err), fault) {
					t.Errorf("%d times %.20q, then %q: got %d documents and the error %v", count, c.each, c.tail, len(got), err)
				}
			}
		}
	}
}

func TestYAMLThatStartsAsJSONIsCollectedOnce(t *testing.T) {
	got, err := lines("c.yaml", "{\"a\": 1}\n---\nb: 2")
	if err != nil || fmt.Sprint(got) != "[1 3]" {
		t.Errorf("got the lines %v and the error %v", got, err)
	}
}

func TestOnlyADocumentIsLimitedInSize(t *testing.T) {
	doc := `{"a": "` + strings.Repeat("x", 1<<20) + "\"}\n"
	count := MaxDocument/len(doc) + 2
	if got, err := lines("c.json", strings.Repeat(doc, count)); err != nil || len(got) != count {
		t.Errorf("got %d documents and the error %v", len(got), err)
	}
	if _, err := lines("c.json", "["+strings.Repeat(doc+",", count)+"{}]"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got the error %v", err)
	}
}

func TestAliasesOfAStream(t *testing.T) {
	list := "---\na: &a [" + strings.Repeat("x, ", 100) + "]\n"
	modest, greedy := list+"b: [*a, *a]\n", list+"b: ["+strings.Repeat("*a, ", 100)+"]\n"
	if _, err := lines("c", strings.Repeat(modest, 1500)); err != nil {
		t.Errorf("aliases that grow with the stream: %v", err)
	}
	if _, err := lines("c", strings.Repeat(greedy, 100)); !errors.Is(err, errAliasGrowth) {
		t.Errorf("aliases that outgrow the stream: got the error %v", err)
	}
	if _, err := Parse("c", []byte(strings.Repeat(modest, 1500))); !errors.Is(err, errAliasGrowth) {
		t.Errorf("aliases of a file that is kept whole: got the error %v", err)
	}
}

func TestByteOrderMarkInYAMLTextIsKeptAtAnyOffset(t *testing.T) {
	for pad := range 1100 {
		text := strings.Repeat("x", pad) + "\ufeffand more"
		docs, err := Parse("c.yaml", []byte("a: "+text+"\nname: kiln\n"))
		if want := `[{"a":"` + text + `","name":"kiln"}]`; err != nil || string(docs.JSON()) != want {
			t.Fatalf("after %d bytes: got %s and the error %v", pad, docs.JSON(), err)
		}
	}
}
