package decode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestParse(t *testing.T) {
	longKey := strings.Repeat("k", 2000) // YAML allows 1,024
	var many, last strings.Builder
	for i := range 40 {
		fmt.Fprintf(&many, "k%d: %d\n", i%20, i)
		if i >= 20 {
			fmt.Fprintf(&last, `,"k%d":%d`, i%20, i)
		}
	}
	for _, c := range []struct{ name, text, want string }{
		{"c.yaml", "a: 4.10\nb: 1e3\nc: 123456789012345678901234567890", `[{"a":4.10,"b":1e3,"c":123456789012345678901234567890}]`},
		{"c.yaml", "[yes, 010, 0x1F, True, ~, 2001-01-01, .inf, !Ref x]", `[["yes","010","0x1F",true,null,"2001-01-01",".inf","x"]]`},
		{"c.yaml", "a: 1\nb: 2\na: 3", `[{"b":2,"a":3}]`},
		{"c.yaml", many.String(), "[{" + last.String()[1:] + "}]"},
		{"c.yaml", "- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- {a: 0, <<: [*x, *y]}", `[[{"a":1,"b":1},{"b":2,"c":2},{"a":0,"c":2,"b":1}]]`},
		{"c.yaml", "%YAML 1.1\n---\na: 1\n...\n---\n---\nb: 2\n", `[{"a":1},{"b":2}]`},
		{"c.yaml", "{\"a\": 1}\n---\n{\"b\": 2}", `[{"a":1},{"b":2}]`},
		{"c.yaml", `{"a": 1}{"b": "\ud83d\ude00\/\t"}`, `[{"a":1},{"b":"😀/\t"}]`},
		{"c.json", `{"a": {"b": 1}, "a": {"c": 4.10}} null`, `[{"a":{"c":4.10}}]`},
		{"c.json", `{"a": "\ud800\u0041\udc00", "\u0000": "` + "\x7f\u0085\ufffe" + `"}`, `[{"a":"�A�","\u0000":"` + "\x7f\u0085\ufffe" + `"}]`},
		{"c.yaml", `{"` + longKey + `":` + "\t1}", `[{"` + longKey + `":1}]`},
		{"c.yaml", "a:\t1\nb: \"\\e\"\t# tab", `[{"a":1,"b":"\u001b"}]`},
		{"c.json", "{\"a\": \"http://x/*\\\\\"} // one\r{\"b\": /* \" */ 1e400}// two", `[{"a":"http://x/*\\"},{"b":1e400}]`},
		{"c.yaml", "{\"a\": 1}\n{b: 2}", "c.yaml:2: invalid JSON: invalid character at start of value"},
		{"c.json", "{}\n/* open\n{}\n", "c.json:2: invalid JSON: invalid character at start of value"},
		{"c.json", "{\"a\":\n\"\\qsecret\"}", "c.json:2: invalid JSON: invalid escape sequence in string"},
		{"c.json", "{\"a\": \"b\tc\"}", "c.json:1: invalid JSON: invalid character in string (expecting non-control character)"},
		{"c.json", "{}\n// caf\xe9\n", "c.json:2: this is not UTF-8 text: save the file as UTF-8"},
		{"c.json", "{}\n\xc3", "c.json:2: this is not UTF-8 text: save the file as UTF-8"},
		{"c.json", "", `[]`},
		{"c.yaml", "\ufeff\ufeffa: 1", `[{"a":1}]`},
		{"c.json", "1: a", `[{"1":"a"}]`},
		{"c.json", "a: 1", `[{"a":1}]`},
		{"c.json", "{\n\"a\": }", "c.json:2: invalid JSON: missing value after object name"},
		{"c.json", "[{\"a\": 1,\n{\"b\": 2,\n\"c\": 3\n]", "c.json:2: invalid JSON: object member name must be a string"},
		{"c.json", "{\"a\": 1,[\n\"b\": 2}", "c.json:1: invalid JSON: object member name must be a string"},
		{"c.json", "{\"a\": 1,\n}", `[{"a":1}]`},
		{"c.json", "{\"a\": 1}\n{\"na", "c.json:2: invalid JSON: the text ends in the middle of a value"},
		{"c.json", "<html>Not Found</html>", "c.json:1: invalid JSON: invalid character at start of value"},
		{"c.json", "{}\x00\x00", "c.json:1: invalid JSON: invalid character at start of value"},
		{"c.yaml", "a: 1\nb: {{ .Values.b }}", "c.yaml:2: a key must be text, not a list or a map (is this a template?)"},
		{"c.yaml", "---\na:\n  b: 1\n  c: [2]\n d: 3\ne: 4\n", "c.yaml:5: invalid YAML: did not find expected key"},
		{"c.yaml", "a: 1\nb: 2\nc: [x\nd: 4\n", "c.yaml:3: invalid YAML: did not find expected ',' or ']'"},
		{"c.yaml", "a: 1\nb: 'x\nd: 4\n", "c.yaml:2: invalid YAML: found unexpected end of stream"},
		{"c.yaml", "a:\u00a01\nb: 2", "c.yaml:2: invalid YAML: mapping values are not allowed in this context (a no-break space stands here or on the line before)"},
		{"c.yaml", "a:\n\tb: 2", "c.yaml:2: invalid YAML: found character that cannot start any token (indent with spaces, not tabs)"},
		{"c.json", "```json\n{}\n```", "c.json:1: invalid JSON: invalid character at start of value (remove the Markdown fence)"},
		{"c.json", "{“a”: 1}", "c.json:1: invalid JSON: invalid character at start of value (use straight quotes, not curly ones)"},
		{"c.json", `{"a": NaN}`, "c.json:1: invalid JSON: invalid character at start of value (JSON has no NaN or Infinity)"},
		{"c.yaml", "a: 1\n<<<<<<< HEAD\nb: 2", "c.yaml:2: invalid YAML: could not find expected ':' (finish the merge that left this marker)"},
		{"c.yaml", "a: 1\n\nb: *c", `c.yaml:3: invalid YAML: an alias names no anchor (quote text that starts with "*")`},
	} {
		docs, err := Parse(c.name, []byte(c.text))
		got := string(docs.JSON())
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

// standardJSON reads a stream with encoding/json, leaving out each null.
func standardJSON(data []byte) ([]any, error) {
	all := []any{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for len(bytes.Trim(data[decoder.InputOffset():], " \t\r\n")) > 0 {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		} else if value != nil {
			all = append(all, value)
		}
	}
	return all, nil
}

// FuzzJSON holds reading and writing JSON to encoding/json.
func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1, -0.5e+3, true, false, null], "b\u00e9\ud800": {"": "\"\\\n"}, "a": 2} [] 01`))
	f.Add([]byte("/* a */ {\"a\": 1.} // b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if start := bytes.TrimLeft(data, " \t\r\n"); len(start) == 0 || start[0] != '{' && start[0] != '[' {
			return
		}
		docs, fault := Parse("c.json", data)
		want, err := standardJSON(data)
		switch {
		case !utf8.Valid(data), fault != nil && (err != nil || errors.Is(fault, ErrLimit)):
		case fault != nil:
			t.Fatalf("valid JSON is refused: %v", fault)
		case err != nil && !bytes.ContainsAny(data, "/,"):
			t.Fatalf("invalid JSON is accepted: %v", err)
		case err == nil:
			if got, err := standardJSON(docs.JSON()); err != nil || !reflect.DeepEqual(got[0], want) {
				t.Fatalf("got %s, want %v", docs.JSON(), want)
			}
		}
	})
}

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

// FuzzParse checks that any input gives an error with a line, or valid JSON.
func FuzzParse(f *testing.F) {
	for _, text := range ordinaryYAML {
		f.Add([]byte(text))
	}
	f.Add([]byte("a: &a {b: !!int 1, <<: [{c: 2}]}\n*a : [*a, !!binary /w==]\n"))
	f.Add([]byte("a: &a {type: olm.gvk, value: {version: 1}}\nb: {<<: *a, 1.0: 0x1}\n"))
	f.Add([]byte("\xff\xfea\x00:\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		docs, err := Parse("c", data)
		if fault := (*Error)(nil); err != nil && (!errors.As(err, &fault) || fault.Line < 1) {
			t.Fatalf("the error has no line: %v", err)
		}
		for doc := range docs.Items() {
			for _, written := range [][]byte{doc.JSON(), doc.KubernetesJSON(), doc.AppendConstraint(nil)} {
				if !json.Valid(written) || !utf8.Valid(written) {
					t.Fatalf("%q is not JSON", written)
				}
			}
		}
	})
}
