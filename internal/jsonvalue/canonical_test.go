package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

func TestCanonicalJSON(t *testing.T) {
	for written, want := range map[string]string{
		``: `null`,
		" {\"b\" : [ 4.10 , {} ,[]],\r\n\t\"a\":{\"z\":1,\"y\":null} } ": `{"a":{"y":null,"z":1},"b":[4.10,{},[]]}`,
		`{"a":1,"b":2,"\u0061":3}`:                                       `{"a":3,"b":2}`,
		`"\u003c\/\t\n\"\\"`:                                             `"</\u0009\n\"\\"`,
		`{"a":1,"a b":1E2,"\\t\r\b\f":-0,"\ud83d\ude00":1,"\uffff":2}`:   "{\"\\\\t\\u000d\\u0008\\u000c\":-0,\"a b\":1E2,\"a\":1,\"\uffff\":2,\"\U0001f600\":1}",
		"\"\xff\"": "\"\ufffd\"",
	} {
		got, err := Canonical([]byte(written))
		same(t, written, string(got), want)
		same(t, written, err, nil)
	}
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if _, err := Canonical(nested(100)); err != nil {
		t.Error(err)
	}
	_, err := Canonical(nested(101))
	same(t, "101 levels", err, errTooDeep)
}

func FuzzCanonicalJSON(f *testing.F) {
	f.Add([]byte(`{"b":[1e9,true,"\\\"",{"":null}], "a\u00e9":"\ud800", "b":-0}`))
	for _, s := range []string{" ", "[1,]", "[1 2]", `{"a"}`, `{"a":1,}`, `{1:1}`, `"\x"`, `"a\`, "\"\n\"", "01", "1 1", "nul", "[", "1\x00"} {
		f.Add([]byte(s))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Canonical(data)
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
		again, _ := Canonical(respelt)
		same(t, "another spelling", string(again), string(got))
	})
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
