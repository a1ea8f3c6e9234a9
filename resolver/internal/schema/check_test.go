package schema_test

import (
	"cmp"
	"encoding/json"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// The scenarios and property tests of package config cover the keywords. These
// tests state the contract between the two packages.

func compile(t *testing.T, written string) *schema.Schema {
	t.Helper()
	s, err := schema.Compile([]byte(written), func(string) json.RawMessage { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestCheck(t *testing.T) {
	s := compile(t, `{"additionalProperties": false, "required": ["name"], "properties": {"name": true, "size": {"minimum": 1}}}`)
	b := schema.NewBudget(t.Context())
	if s.Check(b, map[string]any{"name": nil}, nil) != nil {
		t.Error("a valid document is refused")
	}
	invalid := s.Check(b, map[string]any{"siz/e": nil, "size": 0.0}, nil)
	if got := invalid.Forbidden(); !slices.Equal(got, []jsontext.Pointer{"/siz~1e"}) || invalid.NearestKey(got[0]) != "size" {
		t.Errorf("forbidden: got %q", got)
	}
	got := invalid.Faults("")
	slices.SortFunc(got, func(a, b schema.Fault) int { return cmp.Compare(a.Path, b.Path) })
	want := []schema.Fault{{Kind: schema.MissingKey, Path: "/name"}, {Kind: schema.WrongValue, Path: "/size", Requirement: "must be at least 1"}}
	if !slices.Equal(got, want) || b.Err() != nil {
		t.Errorf("got %v, %v; want %v", got, b.Err(), want)
	}
}

func TestPrunableKeysChooseTheBranch(t *testing.T) {
	s := compile(t, `{"anyOf": [{"properties": {"a": false}}, {"properties": {"b": false}}]}`)
	b, both := schema.NewBudget(t.Context()), map[string]any{"a": true, "b": true}
	if got := s.AlwaysForbidden(b, both); len(got) > 0 {
		t.Errorf("%q is forbidden in both branches", got)
	}
	for _, key := range []jsontext.Pointer{"/a", "/b"} {
		if got := s.Check(b, both, func(p jsontext.Pointer) bool { return p == key }).Forbidden(); !slices.Equal(got, []jsontext.Pointer{key}) {
			t.Errorf("got %q, want %s", got, key)
		}
	}
}
