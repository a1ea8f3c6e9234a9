package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func canonicalJSON(raw []byte) (json.RawMessage, error) { return new(canonicalizer).canonical(raw) }

func TestCanonicalJSON(t *testing.T) {
	for written, want := range map[string]string{
		``: `null`,
		" {\"b\" : [ 4.10 , {} ,[]],\r\n\t\"a\":{\"z\":1,\"y\":null} } ": `{"a":{"y":null,"z":1},"b":[4.10,{},[]]}`,
		`{"a":1,"b":2,"\u0061":3}`:                                       `{"a":3,"b":2}`,
		`"\u003c\/\t\n\"\\"`:                                             `"</\u0009\n\"\\"`,
		"\"\xff\"":                                                       "\"\ufffd\"",
	} {
		got, err := canonicalJSON([]byte(written))
		same(t, written, string(got), want)
		same(t, written, err, nil)
	}
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if _, err := canonicalJSON(nested(100)); err != nil {
		t.Error(err)
	}
	_, err := canonicalJSON(nested(101))
	mentions(t, "101 levels", err.Error(), "more than 100 levels")
}

func FuzzCanonicalJSON(f *testing.F) {
	f.Add([]byte(`{"b":[1e9,true,"\\\"",{"":null}], "a\u00e9":"\ud800", "b":-0}`))
	for _, s := range []string{" ", "[1,]", "[1 2]", `{"a"}`, `{"a":1,}`, `{1:1}`, `"\x"`, `"a\`, "\"\n\"", "01", "1 1", "nul", "[", "1\x00"} {
		f.Add([]byte(s))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := canonicalJSON(data)
		if len(data) == 0 || errors.Is(err, errTooDeep) {
			return
		}
		if same(t, "valid", err == nil, json.Valid(data)); err != nil {
			return
		}
		decode := func(data []byte) (value any) {
			d := json.NewDecoder(bytes.NewReader(data))
			d.UseNumber()
			if err := d.Decode(&value); err != nil {
				t.Fatalf("%s: %v", data, err)
			}
			return value
		}
		same(t, "value", decode(got), decode(data))
		respelt, _ := json.MarshalIndent(decode(data), "", " ")
		again, _ := canonicalJSON(respelt)
		same(t, "another spelling", string(again), string(got))
	})
}
