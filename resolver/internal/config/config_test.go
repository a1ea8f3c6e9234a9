package config_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/readonly"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// nest returns levels maps, each inside the last.
func nest(levels int) object {
	value := object{}
	for range levels - 1 {
		value = object{"a": value}
	}
	return value
}

func TestMalformedRequests(t *testing.T) {
	holding := func(v *structpb.Value) *tenonv1.ResolveRequest {
		values := &structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewStringValue("SECRET"), "b": v}}
		return request(nil, &tenonv1.ConfigLayer{Name: "mine", Values: values})
	}
	own := func(layers string) *tenonv1.ResolveRequest {
		return parseRequest(t, "installs: [{package: loom}, {package: kiln, config: ["+layers+"]}]\nsharedConfig: [{name: all}, {name: some, packages: [loom]}]")
	}
	for _, c := range []struct {
		req  *tenonv1.ResolveRequest
		want string // the start of the error, or empty if there is none
	}{
		{own("{name: a}, {name: a, kind: deploy}, {name: all, kind: deploy}, {name: some}"), ""},
		{own("{name: a}, {name: a}"), `installs[1].config[1].name: the layer "a" is also installs[1].config[0]`},
		{own("{name: all}"), `installs[1].config[0].name: the layer "all" is also sharedConfig[0]`},
		{own("{kind: deploy}"), "installs[1].config[0].name: "},
		{own("{name: a, packages: [kiln]}"), "installs[1].config[0].packages: "},
		{own("{name: a, when: 'true'}"), "installs[1].config[0].when: "},
		{own("{name: a, listKeys: {env: ''}}"), `installs[1].config[0].listKeys["env"]: `},
		{parseRequest(t, "sharedConfig: [{name: a, kind: k}, {name: a, kind: k}]"), `sharedConfig[1].name: the layer "a" of kind "k" is also sharedConfig[0]`},
		{parseRequest(t, "sharedConfig: [{name: a, when: 'bundle.'}]"), "sharedConfig[0].when: "},
		{parseRequest(t, "sharedConfig: [{name: a, packages: [kiln, '']}]"), "sharedConfig[0].packages[1]: "},
		{request(nil, &tenonv1.ConfigLayer{Name: "a", Strategy: 9}), "installs[0].config[0].strategy: unknown value 9"},
		{request(nil, &tenonv1.ConfigLayer{Name: "a", Kind: "\xff"}), "installs[0].config[0].kind: it is not valid UTF-8"},
		{request(nil, &tenonv1.ConfigLayer{Name: "a", ListKeys: map[string]string{"env": "\xff"}}), `installs[0].config[0].listKeys["env"]: `},
		{request(nil, nil), "installs[0].config[0].name: "},
		{holding(structpb.NewNumberValue(math.NaN())), "installs[0].config[0].values: /b is not a finite number"},
		{holding(structpb.NewNumberValue(math.Inf(-1))), "installs[0].config[0].values: /b is not a finite number"},
		{holding(structpb.NewNumberValue(math.MaxInt64)), "installs[0].config[0].values: /b is an integer too large"},
		{holding(structpb.NewNumberValue(1e18)), ""},
		{holding(structpb.NewStringValue("SECRET\xff")), "installs[0].config[0].values: /b is not valid UTF-8"},
		{holding(nil), "installs[0].config[0].values: /b has no value"},
		{request(nil, layer("a", nest(limits.Nesting))), ""},
		{request(nil, layer("a", nest(limits.Nesting+1))), "installs[0].config[0].values: /a/a/a"},
	} {
		_, err := config.Compile(c.req, noCatalogs)
		if c.want == "" && err != nil || c.want != "" && !strings.HasPrefix(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if errors.Is(err, model.ErrTooCostly) || strings.Contains(fmt.Sprint(err), "SECRET") {
			t.Errorf("%v is a limit, or quotes a value", err)
		}
	}
}

func TestNoLayersCostNothing(t *testing.T) {
	req := request(nil)
	in := input(kiln(""), req)
	shared := must(config.Compile(req, noCatalogs))
	allocs := testing.AllocsPerRun(10, func() {
		if must(shared.Merge(t.Context(), in)).Config != nil {
			t.Error("there is a config")
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestReconfigure(t *testing.T) {
	b := kiln(`{"defaults": {"size": 1}}`)
	hashOf := func(values object) string {
		return configure(t, b, request(nil, layer("before", values))).Config.GetHash()
	}
	for _, c := range []struct {
		name   string
		stored string
		own    []*tenonv1.ConfigLayer
		want   bool
	}{
		{"never configured", "", nil, false},
		{"a first layer", "", []*tenonv1.ConfigLayer{layer("mine", object{"size": 1})}, true},
		{"the same result", hashOf(object{"size": 2}), []*tenonv1.ConfigLayer{layer("mine", object{"size": 2})}, false},
		{"another result", hashOf(object{"size": 2}), []*tenonv1.ConfigLayer{layer("mine", object{"size": 3})}, true},
		{"back to the defaults", hashOf(object{"size": 2}), nil, true},
		{"at the defaults", hashOf(nil), nil, false},
	} {
		req := request(nil, c.own...)
		req.Cluster = &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: "kiln", Config: &tenonv1.AppliedConfig{Hash: c.stored}}}}
		if got := configure(t, b, req).Reconfigure; got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

// Each caller ruins its result, and works on a copy of the layers that were compiled.
func TestResultsShareNothing(t *testing.T) {
	b := kiln(`{"defaults": {"a": {"b": [1]}}, "schema": {"$ref": "gone", "properties": {"fleet": false}}}`)
	req := request([]*tenonv1.ConfigLayer{layer("platform", object{"c": object{"d": 1}, "fleet": 1})}, layer("mine", object{"e": object{"f": 1}}))
	shared := must(config.Compile(req, noCatalogs))
	want := configure(t, kiln(string(b.Properties[0].Value)), req)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			got := must(shared.Merge(t.Context(), input(b, proto.CloneOf(req))))
			if !proto.Equal(got.Config, want.Config) || !proto.Equal(got.Warnings[0], want.Warnings[0]) {
				t.Errorf("got %v, want %v", got, want)
			}
			d := valuesOf(got.Config)
			for _, field := range d.GetValues().GetFields() {
				clear(field.GetStructValue().GetFields())
			}
			if !proto.Equal(d.GetOverrides(), valuesOf(want.Config).GetOverrides()) {
				t.Error("overrides share the values' maps")
			}
			got.Warnings[0].Reset()
			got.Config.GetLayers()[0].Reset()
		})
	}
	wg.Wait()
}

func TestSchemasLoadNothing(t *testing.T) {
	const refusesAll = `{"not": {}}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
		fmt.Fprint(w, refusesAll)
	}))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	writeFile(t, file, refusesAll)
	for _, target := range []string{server.URL + "/schema.json", "file://" + file, file} {
		for _, keyword := range []string{"$ref", "$dynamicRef", "$schema"} {
			got := configure(t, kiln(toJSON(object{"schema": object{keyword: target}})), request(nil))
			if len(got.Problems) > 0 || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0].GetMessage(), strings.TrimPrefix(target, "/")) {
				t.Errorf("%s %s: got %q and %v", keyword, target, got.Problems, got.Warnings)
			}
		}
	}
}

// doubling returns a schema that applies its last subschema 2^60 times.
func doubling(keyword string) string {
	defs := object{"60": object{"required": []any{"z"}}}
	for i := range 60 {
		next := object{"$ref": fmt.Sprintf("#/$defs/%d", i+1)}
		defs[fmt.Sprint(i)] = object{keyword: []any{next, next}}
	}
	return toJSON(object{"schema": object{"$ref": "#/$defs/0", "$defs": defs}})
}

func TestLimits(t *testing.T) {
	deep := layer("deep", nest(60))
	wide := object{}
	for i := range 300 {
		wide[fmt.Sprint(i)] = i
	}
	fleet := request([]*tenonv1.ConfigLayer{layer("platform", wide)})
	for i := range limits.Installs - 1 {
		fleet.Installs = append(fleet.Installs, &tenonv1.Install{Package: fmt.Sprint("app", i)})
	}
	for name, c := range map[string]struct {
		property string
		req      *tenonv1.ResolveRequest
	}{
		"validating":            {doubling("anyOf"), request(nil)},
		"pruning":               {doubling("allOf"), request([]*tenonv1.ConfigLayer{deep})},
		"doubling by the value": {`{"schema": {"$dynamicAnchor": "n", "properties": {"a": {"$ref": "#"}}, "patternProperties": {"a": {"$dynamicRef": "#n"}}}}`, request(nil, deep)},
		"a slow pattern":        {`{"schema": {"additionalProperties": {"pattern": "(a*){1000}b"}}}`, request(nil, layer("mine", object{"a": strings.Repeat("a", 100_000)}))},
		"a long rule":           {"", request([]*tenonv1.ConfigLayer{{Name: "platform", When: strings.Repeat("true && ", 1<<15) + "true"}})},
		"long paths":            {"", request(nil, layer("mine", object{strings.Repeat("k", 1<<20): wide}))},
		"many packages":         {"", fleet},
	} {
		if _, err := tryConfigure(kiln(c.property), c.req); !errors.Is(err, model.ErrTooCostly) || !strings.Contains(err.Error(), "the limit of") {
			t.Errorf("%s: got %v", name, err)
		}
	}

	if _, err := must(resolver.New(nil, resolver.Options{})).Resolve(t.Context(), fleet); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("through the resolver: got %v", err)
	}

	var refs, ids []any
	for i := range 2500 {
		refs = append(refs, object{"$ref": fmt.Sprint("#/kept/", i)})
		ids = append(ids, object{"$id": fmt.Sprint(i)})
	}
	for _, c := range []struct {
		schema object
		limit  string
	}{
		{object{"allOf": slices.Repeat([]any{true}, 20_000)}, "20000 subschemas"},
		{object{"$ref": "#/default", "default": object{"allOf": slices.Repeat([]any{true}, 20_000)}}, "20000 subschemas"},
		{object{"allOf": refs, "kept": slices.Repeat([]any{true}, len(refs))}, "5000000"},
		{object{"allOf": ids}, "5000000"},
		{object{"properties": object{strings.Repeat("k", 4096): true}}, "4096 bytes"},
		{object{"pattern": strings.Repeat("a{1000}", 600)}, "1000000 instructions"},
	} {
		got := configure(t, kiln(toJSON(object{"schema": c.schema})), request(nil)).Problems
		if len(got) != 1 || !strings.Contains(got[0], "the limit of "+c.limit) {
			t.Errorf("got %q, want the limit of %s", got, c.limit)
		}
	}
	got := configure(t, kiln(`{"schema": {"additionalProperties": false}}`), request(nil, layer("mine", wide))).Problems
	if len(got) != 21 || got[20] != "There are 300 problems in all." || !slices.IsSorted(got) {
		t.Errorf("many problems: got %q", got)
	}
}

// expiring is a context that is cancelled once it has been asked a few times.
type expiring struct {
	context.Context
	asks int
}

func (e *expiring) Err() error {
	if e.asks--; e.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsTheWork(t *testing.T) {
	none := must(config.Compile(request(nil), noCatalogs))
	for _, asks := range []int{0, 3} {
		_, err := none.Merge(&expiring{t.Context(), asks}, input(kiln(doubling("anyOf")), request(nil)))
		if !errors.Is(err, context.Canceled) {
			t.Errorf("after %d polls: got %v", asks, err)
		}
	}
}

func TestBriefViewKeepsHashAndOverrides(t *testing.T) {
	b, req := kiln(sizeOne), request(nil, layer("mine", object{"colour": "red"}))
	want := configure(t, b, req).Config
	want.Documents[0].Values, want.Documents[0].Origins = nil, nil
	req.View = tenonv1.View_VIEW_BRIEF
	if got := configure(t, b, req).Config; !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValuesAreBorrowedOnlyWithAPromise(t *testing.T) {
	req := request(nil, layer("mine", object{"env": []any{"a"}}))
	for ctx, want := range map[context.Context]bool{t.Context(): false, readonly.Promise(t.Context()): true} {
		d := valuesOf(must(compile(req).Merge(ctx, input(kiln(sizeOne), req))).Config)
		given := req.Installs[0].Config[0].Values.Fields["env"]
		if (d.Values.Fields["env"] == given) != want || (d.Overrides.Fields["env"] == given) != want {
			t.Errorf("borrowed should be %v", want)
		}
	}
}
