package config_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/tenon-resolver/tenon/internal/readonly"
)

// These hashes are stored in clusters, and must never change. They were computed
// with sha256sum, from the form that docs/configuration.md gives.
func TestGoldenHashes(t *testing.T) {
	got := configure(t, kiln(`{"defaults": {"domain": "example.com"}}`), parseRequest(t, `
installs:
- package: kiln
  config:
  - {name: mine, values: {replicas: 2, debug: null}, listKeys: {env: name}}
  - {name: red, kind: deploy, values: {colour: red}}
  - {name: none, kind: proxy}`)).Config
	for _, c := range []struct{ name, got, want string }{
		{"documents", got.GetHash(), "sha256:af429fde48241d68eba0bddf169bbf43432225883f2d19c9b23cfa6faf5f31a3"},
		{"layer", got.GetLayers()[0].GetHash(), "sha256:a8ab4e3a9034d9e03f3a943d249678fa34958921bd2bac49face8360920d4c15"},
		{"no documents", configure(t, kiln(`{"schema": {}}`), request(nil)).Config.GetHash(), "sha256:0bf0d37ba91245a615d3f69b27ab5566dcff182f32c6d71d58e3cd2039ed0ceb"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, c.got, c.want)
		}
	}
}

func TestCanonicalFormAgreesWithTheLibrary(t *testing.T) {
	leaf := rapid.OneOf(rapid.String().AsAny(), rapid.Float64Range(-1e15, 1e15).AsAny(), rapid.Float64Min(1e21).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		values := object{"v": rapid.MapOf(rapid.String(), leaf).Draw(t, "values")}
		written := jsontext.Value(toJSON(object{"": values}))
		if err := written.Canonicalize(); err != nil {
			t.Fatal(err)
		}
		want := fmt.Sprintf("sha256:%x", sha256.Sum256(append([]byte("tenon.config.v1\n"), written...)))
		asLayer, asDefaults := configure(t, kiln(""), request(nil, layer("mine", values))), configure(t, kiln(toJSON(object{"defaults": values})), request(nil))
		if asLayer.Config.GetHash() != want || asDefaults.Config.GetHash() != want {
			t.Fatalf("it does not hash as %s", written)
		}
	})
}

func TestCanonicalForm(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{[]any{0.0, math.Copysign(0, -1), 1.0, -1.5, 0.1, 1e-6, 1e-7, 1.5e-10}, `[0,0,1,-1.5,0.1,0.000001,1e-7,1.5e-10]`},
		{[]any{float64(1 << 53), 1e20, 1e21, math.MaxFloat64, 5e-324}, `[9007199254740992,100000000000000000000,1e+21,1.7976931348623157e+308,5e-324]`},
		{"\"\\/\b\t\n\f\r\x00\x1f\x7f<é\u2028", `"\"\\/\b\t\n\f\r\u0000\u001f` + "\x7f<é\u2028\""},
		{[]any{true, false, nil, object{}, []any{}}, `[true,false,null,{},[]]`},
		{object{"\uFB33": 6, "😀": 5, "é": 4, "aa": 3, "a": 2, "B": 1}, "{\"B\":1,\"a\":2,\"aa\":3,\"é\":4,\"😀\":5,\"\uFB33\":6}"},
	} {
		want := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("tenon.config.v1\n"+`{"":{"v":`+c.want+`}}`)))
		if got := configure(t, kiln(""), request(nil, layer("mine", object{"v": c.value}))).Config.GetHash(); got != want {
			t.Errorf("%v does not hash as %s", c.value, c.want)
		}
	}
}

func TestNegativeZeroIsNotBorrowed(t *testing.T) {
	req := request(nil, layer("mine", object{"a": 1, "b": []any{object{"zero": math.Copysign(0, -1)}, 2}, "c": 3}))
	got := valuesOf(must(compile(req).Merge(readonly.Promise(t.Context()), input(kiln(""), req))).Config)
	if got, want := toJSON(got.GetValues().AsMap()), `{"a":1,"b":[{"zero":0},2],"c":3}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
