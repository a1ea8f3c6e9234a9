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
		{"c.yaml", `{"a": 1}{"b": "\ud83d\ude00\/\t"}`, `[{"a":1},{"b":"😀/\u0009"}]`},
		{"c.json", `{"a": {"b": 1}, "a": {"c": 4.10}} null`, `[{"a":{"c":4.10}}]`},
		{"c.json", "a: 1", `[{"a":1}]`},
		{"c.json", "{\n\"a\": }", "c.json:2: invalid JSON: expected a value"},
		{"c.json", "{\"a\": 1,\n}", "c.json:2: invalid JSON: expected no comma before '}'"},
		{"c.json", "{\"a\": 1}\n{\"na", "c.json:2: invalid JSON: expected a closing quote before any line break or control character, but the text ends here"},
		{"c.json", "<html>Not Found</html>", "c.json:1: invalid JSON: expected a value"},
		{"c.json", "{}\x00\x00", "c.json:1: invalid JSON: expected a value"},
		{"c.yaml", "a: 1\nb: {{ .Values.b }}", "c.yaml:2: a key must be text, not a list or a map (is this a template?)"},
		{"c.yaml", "---\na:\n  b: 1\n  c: [2]\n d: 3\ne: 4\n", "c.yaml:5: invalid YAML: did not find expected key"},
		{"c.yaml", "a: 1\nb: 2\nc: [x\nd: 4\n", "c.yaml:3: invalid YAML: did not find expected ',' or ']'"},
		{"c.yaml", "a: 1\nb: 'x\nd: 4\n", "c.yaml:2: invalid YAML: found unexpected end of stream"},
		{"c.yaml", "a:\u00a01\nb: 2", "c.yaml:2: invalid YAML: mapping values are not allowed in this context (a no-break space stands here or on the line before)"},
		{"c.yaml", "a:\n\tb: 2", "c.yaml:2: invalid YAML: found character that cannot start any token (indent with spaces, not tabs)"},
		{"c.json", "```json\n{}\n```", "c.json:1: invalid JSON: expected a value (remove the Markdown fence)"},
		{"c.json", "{“a”: 1}", "c.json:1: invalid JSON: expected a key in double quotes (use straight quotes, not curly ones)"},
		{"c.json", `{"a": NaN}`, "c.json:1: invalid JSON: expected a value (JSON has no NaN or Infinity)"},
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

func TestLinesCountFromTheStartOfTheFile(t *testing.T) {
	var p Parser
	for _, text := range []string{"a: 1\nb: 2", "a: &x 1\nb: 2", "{\"a\": 1,\n\"b\": 2}"} {
		if docs, err := p.Parse("c", 100, []byte(text)); err != nil || docs[1:].Get("b").Line() != 101 {
			t.Errorf("%q: got %v and the error %v", text, docs, err)
		}
		if _, err := p.Parse("c", 100, []byte(text+"\xff")); err == nil || !strings.HasPrefix(err.Error(), "c:101: ") {
			t.Errorf("%q: got the error %v", text, err)
		}
	}
}

func TestTextAndErrorsOutliveTheData(t *testing.T) {
	data := []byte("name: kiln")
	docs, _ := new(Parser).Parse("c", 1, data)
	name, shape := docs[1:].Get("name"), Shape{File: "c"}
	text := shape.Text(name)
	shape.List(name)
	clear(data)
	if got := fmt.Sprint(text, " ", shape.Err()); got != "kiln c:1: name: expected a list, found text" {
		t.Errorf("got %q", got)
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

// FuzzJSON holds the JSON reader and writer to encoding/json.
func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1, -0.5e+3, true, false, null], "b\u00e9\ud800": {"": "\"\\\n"}, "a": 2} [] 01`))
	f.Add([]byte("/* a */ {\"a\": 1.} // b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var docs tree
		fault := docs.readJSON(string(data), 1)
		want, err := standardJSON(data)
		switch {
		case !utf8.Valid(data), fault != nil && (err != nil || errors.Is(fault, ErrLimit)):
		case fault != nil:
			t.Fatalf("valid JSON is refused: %v", fault)
		case err != nil && !bytes.Contains(data, []byte("/")):
			t.Fatalf("invalid JSON is accepted: %v", err)
		case err == nil:
			if got, err := standardJSON(Value(docs).JSON()); err != nil || !reflect.DeepEqual(got[0], want) {
				t.Fatalf("got %s, want %v", Value(docs).JSON(), want)
			}
		}
	})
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
		for _, doc := range docs.Items() {
			for _, written := range [][]byte{doc.JSON(), doc.KubernetesJSON(), doc.AppendConstraint(nil)} {
				if !json.Valid(written) || !utf8.Valid(written) {
					t.Fatalf("%q is not JSON", written)
				}
			}
		}
	})
}
