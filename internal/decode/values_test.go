package decode_test

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

var scalars = strings.Fields(`y Y yes Yes YES yEs n no NO on On off OFF true True tRue null Null ~ '' "yes" 'no'
	0 -0 +1 007 010 09 0o17 0x1F -0x1f 0b101 -0b11 1_000 _1 1_ 1__0 0x_1 4.10 1. .5 -.5 +.5 ._5 1e3 1E+3 1e 1.5e-3 1_0.5 1e400 0x1p2 1.2.3
	12:30 2001-12-14 2001-12-14T21:59:43Z 9007199254740992 18446744073709551616 inf nan Infinity + = a:b`)

// sameAsHelm fails unless Values gives what the library under Helm gives.
func sameAsHelm(t *testing.T, name string, data []byte) {
	t.Helper()
	want := map[string]any{}
	if err := yaml.Unmarshal(data, &want); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	got, err := decode.Values(name, data)
	if err != nil || !reflect.DeepEqual(got.AsMap(), want) {
		t.Errorf("%s: got %.500v and the error %v, want %.500v", name, got.AsMap(), err, want)
	}
}

func TestValuesAreReadAsHelmReadsThem(t *testing.T) {
	for _, scalar := range scalars {
		sameAsHelm(t, scalar, []byte("a: "+scalar))
		if !strings.EqualFold(scalar, "null") && scalar != "~" {
			sameAsHelm(t, "the key "+scalar, []byte(scalar+": a"))
		}
	}
	for _, text := range []string{
		"", "# nothing", "a: 1\na: 2", "a: {b: 1}\na: {c: 2}", "a: !!str 1\nb: !!int '2'\nc: !!float 3\nd: !!binary aGk=",
		"x: &x {a: 1, b: 2}\nz: &z {b: 3, c: 4}\nm: {a: 0, <<: [*x, *z], c: 5}", `{"a": 1.0, "b": "yes", "c": [null]}`,
	} {
		sameAsHelm(t, text, []byte(text))
	}
}

func TestRealValuesAreReadAsHelmReadsThem(t *testing.T) {
	testfiles.EachReal(t, "charts", func(path string, data []byte) {
		if strings.HasSuffix(path, "values.yaml") {
			sameAsHelm(t, path, data)
		}
	})
}

func TestValuesMergesDocuments(t *testing.T) {
	got, err := decode.Values("v", []byte("a: {b: 1, c: 2}\n---\na: {c: 3}"))
	if err != nil {
		t.Fatal(err)
	}
	wantMessage(t, got, `{"a": {"b": 1, "c": 3}}`)
}

func TestValuesErrors(t *testing.T) {
	const tooLarge = "the integer is too large for a double to hold exactly: quote it to make it text"
	for text, want := range map[string]string{
		"a:\n  b: [1, 9007199254740993]":         "v:2: a.b[1]: " + tooLarge,
		`{"a": -123456789012345678901234567890}`: "v:1: a: " + tooLarge,
		"a: 0x20000000000001":                    "v:1: a: " + tooLarge,
		"a: .inf":                                "v:1: a: the number is not one that a double can hold: quote it to make it text",
		"- a":                                    "v:1: expected a map of values, found a list",
	} {
		if _, err := decode.Values("v", []byte(text)); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

var oneWord = regexp.MustCompile(`^[-+.\w:~]*[\w.~]$`)

// FuzzScalar holds the reading of an unquoted word to that of Helm's library.
func FuzzScalar(f *testing.F) {
	for _, scalar := range scalars {
		f.Add(scalar)
	}
	f.Fuzz(func(t *testing.T, word string) {
		data := []byte("a: " + word)
		wanted, err := yaml.YAMLToJSON(data)
		if err != nil || !oneWord.MatchString(word) {
			return
		}
		docs, err := decode.Parse("v", data)
		if err != nil {
			t.Fatal(err)
		}
		var got []any
		var want any
		if json.Unmarshal(docs.KubernetesJSON(), &got) != nil || json.Unmarshal(wanted, &want) != nil || !reflect.DeepEqual(got[0], want) {
			t.Fatalf("got %s, want %s", docs.KubernetesJSON(), wanted)
		}
	})
}
