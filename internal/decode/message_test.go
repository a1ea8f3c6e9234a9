package decode_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const kiln = `{"installs": [{"package": "kiln"}]}`

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// readable has requests, each with what it means in protobuf JSON.
var readable = map[string][2]string{
	"JSON":             {kiln, kiln},
	"JSON comments":    {"// why\n{\"installs\": /* all */ [{\"package\": \"kiln\"}]}", kiln},
	"flow YAML":        {"{installs: [{package: kiln}]}", kiln},
	"mark and CRLF":    {"\ufeffinstalls:\r\n- package: kiln\r\n", kiln},
	"UTF-16 LE":        {utf16(unicode.LittleEndian, "installs:\r\n- package: kiln\r\n"), kiln},
	"UTF-16 BE":        {utf16(unicode.BigEndian, kiln), kiln},
	"empty documents":  {"---\n# nothing\n---\ninstalls: [{package: kiln}]\n---\n", kiln},
	"nulls":            {"installs: [{package: kiln, channel: }]\ncluster:\nremoves: ~", kiln},
	"proto names":      {"policy: {max_hops: '2'}", `{"policy": {"maxHops": 2}}`},
	"digits as text":   {"cluster: {openshiftVersion: 4.10, labels: {a: true, b: 010, c: no, 1.0: }}", `{"cluster": {"openshiftVersion": "4.10", "labels": {"a": "true", "b": "010", "c": "no", "1.0": ""}}}`},
	"digits in JSON":   {`{"cluster": {"openshiftVersion": 4.10}}`, `{"cluster": {"openshiftVersion": "4.10"}}`},
	"enums":            {"policy: {dependencies: Check, intents: [{intent: optional}, {intent: intent-required}, {intent: 2}]}", `{"policy": {"dependencies": "DEPENDENCY_MODE_CHECK", "intents": [{"intent": 3}, {"intent": 1}, {"intent": 2}]}}`},
	"merge keys":       {"installs:\n- &a {package: kiln, channel: fast}\n- package: loom\n  <<: *a", `{"installs": [{"package": "kiln", "channel": "fast"}, {"package": "loom", "channel": "fast"}]}`},
	"values as Helm's": {"sharedConfig: [{values: {a: yes, b: 010, c: 4.10, d: '4.10', e: ~}}]", `{"sharedConfig": [{"values": {"a": true, "b": 8, "c": 4.1, "d": "4.10", "e": null}}]}`},
	"large int64":      {"cluster: {installed: [{config: {layers: [{lastObservedGeneration: 9007199254740993}]}}]}", `{"cluster": {"installed": [{"config": {"layers": [{"lastObservedGeneration": "9007199254740993"}]}}]}}`},
	"versions in values": {`bundles:
- properties:
  - {value: 4.10, type: olm.maxOpenShiftVersion}
  - {type: olm.csv.metadata, value: {minKubeVersion: 1.30, replicas: 2}}
  - {type: tenon.constraint, value: {type: olm.maxOpenShiftVersion, value: 4.20, when: true}}
  - {type: acme.disk, value: {version: 2, fast: yes}}
  - {type: tenon.config, value: {defaults: {version: 1.10, fast: yes}}}
  constraints:
  - {type: olm.package.required, value: {packageName: 7, versionRange: 1.0}}`, `{"bundles": [{"properties": [
		{"type": "olm.maxOpenShiftVersion", "value": "4.10"},
		{"type": "olm.csv.metadata", "value": {"minKubeVersion": "1.30", "replicas": 2}},
		{"type": "tenon.constraint", "value": {"type": "olm.maxOpenShiftVersion", "value": "4.20", "when": "true"}},
		{"type": "acme.disk", "value": {"version": 2, "fast": "yes"}},
		{"type": "tenon.config", "value": {"defaults": {"version": 1.1, "fast": true}}}],
		"constraints": [{"type": "olm.package.required", "value": {"packageName": "7", "versionRange": "1.0"}}]}]}`},
}

func wantMessage(t *testing.T, got proto.Message, want string) {
	t.Helper()
	wanted := got.ProtoReflect().New().Interface()
	if err := protojson.Unmarshal([]byte(want), wanted); err != nil {
		t.Fatal(err)
	}
	if !proto.Equal(got, wanted) {
		t.Errorf("got %v, want %v", got, wanted)
	}
}

func TestMessage(t *testing.T) {
	for name, c := range readable {
		t.Run(name, func(t *testing.T) {
			got := &tenonv1.ResolveRequest{Removes: []string{"stale"}}
			data := []byte(c[0])
			if err := decode.Message("request", data, got); err != nil {
				t.Fatal(err)
			}
			clear(data)
			wantMessage(t, got, c[1])
		})
	}
}

func TestMessageErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "r: it is empty: expected a JSON or YAML document",
		"removes: [a]\n---\nremoves: [b]":      "r:3: a second document starts here, and only one is expected",
		"installs:\n- package: a\n  chanel: b": `r:3: installs[0]: unknown field "chanel" (did you mean channel?)`,
		"{\n\"installs\": [{},\n{\"pakage\": 1}]}":    `r:3: installs[1]: unknown field "pakage" (did you mean package?)`,
		"policy:\n  dependencies: chek":               `r:2: policy.dependencies: unknown value "chek" (did you mean check?)`,
		"policy: {dependencies: 9}":                   `r:1: policy.dependencies: unknown value "9" (expected install, check or report)`,
		"policy: {intents: [{intent: INTENT_OPTNL}]}": `r:1: policy.intents[0].intent: unknown value "INTENT_OPTNL" (did you mean INTENT_OPTIONAL?)`,
		"policy: {maxHops: -1}":                       `r:1: policy.maxHops: "-1" is not a whole number from 0 to 4294967295`,
		"policy: {maxHops: 1.5}":                      `r:1: policy.maxHops: "1.5" is not a whole number from 0 to 4294967295`,
		"policy: {maxHops: 1, max_hops: 2}":           `r:1: policy: duplicate key "max_hops"`,
		"removes: [a]\nremoves: [b]":                  `r:2: duplicate key "removes"`,
		`{"cluster": {"labels": {"a": "", "a": ""}}}`: `r:1: cluster.labels: duplicate key "a"`,
		"sharedConfig: [{values: {a: {b: 1, b: 2}}}]": `r:1: sharedConfig[0].values.a: duplicate key "b"`,
		"removes: loom":                               "r:1: removes: expected a list, found text",
		"removes: [a, ~]":                             "r:1: removes[1]: expected text, found nothing",
		"installs: [kiln]":                            "r:1: installs[0]: expected a map with package, catalog, channel, versionRange, bundle, config, via, edges or constraints, found text",
		`"\e[31m": 1`:                                 `r:1: unknown field "\x1b[31m" (expected catalogs, installs, removes, cluster, policy, sharedConfig, bundles, explain or view)`,
		"{\"removes\": [\n\"a\"\n":                    "r:3: invalid JSON: the text ends in the middle of a value",
		"removes:\n- a\n\t- b":                        "r:3: invalid YAML: found a tab character that violates indentation (indent with spaces, not tabs)",
		"removes:\n- caf\xe9":                         "r:2: this is not UTF-8 text: save the file as UTF-8",
		"removes:\n- a\n- \x01":                       "r:3: invalid YAML: control characters are not allowed",
	} {
		if err := decode.Message("r", []byte(text), new(tenonv1.ResolveRequest)); err == nil || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestErrorsNeverQuoteConfiguration(t *testing.T) {
	const secret = "9007199254740993"
	for _, values := range []string{
		"%s", "[%s]", "{a: %s}", "{a: *%s}", "{a: [-%s]}", "{a: !!binary '%s?'}", `{a: "\q%s"}`, "{a: [%s}", "{[%s]: a}", "{<<: %s}",
	} {
		text := "sharedConfig: [{values: " + fmt.Sprintf(values, secret) + "}]"
		if err := decode.Message("r", []byte(text), new(tenonv1.ResolveRequest)); err == nil || strings.Contains(err.Error(), secret[:8]) {
			t.Errorf("%s: got the error %v", text, err)
		}
	}
}

func TestLimits(t *testing.T) {
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for name, text := range map[string]string{
		"size":             strings.Repeat(" ", limits.RequestBytes+1),
		"JSON depth":       nested(limits.Nesting + 1),
		"YAML depth":       "a: " + nested(limits.Nesting),
		"great YAML depth": "a: " + nested(50_000),
		"block depth":      strings.Repeat("- ", 50_000) + "a",
		"many aliases":     laughs,
		"long aliases":     "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]",
		"alias in itself":  "a: &a [*a]",
		"merge in itself":  "a: &a {<<: *a}",
	} {
		if err := decode.Message("r", []byte(text), new(tenonv1.ResolveRequest)); !errors.Is(err, decode.ErrLimit) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
	for _, text := range []string{nested(limits.Nesting), "a: " + nested(limits.Nesting-1)} {
		if _, err := decode.Parse("r", []byte(text)); err != nil {
			t.Errorf("at the limit: %v", err)
		}
	}
}

func TestOneOf(t *testing.T) {
	got := new(tenonv1.Variable)
	if err := decode.Message("p", []byte("constraints:\n- mandatory:\n- atMost: {count: 1}"), got); err != nil {
		t.Fatal(err)
	}
	wantMessage(t, got, `{"constraints": [{"mandatory": {}}, {"atMost": {"count": 1}}]}`)
	err := decode.Message("p", []byte("constraints: [{mandatory: {}, prohibited: {}}]"), got)
	if want := "p:1: constraints[0].prohibited: it cannot be given together with mandatory"; err == nil || err.Error() != want {
		t.Errorf("got the error %v, want %s", err, want)
	}
}

func TestMessageLenientReadsALaterRelease(t *testing.T) {
	got := new(tenonv1.CheckCatalogResponse)
	later := `{"score": {"a": 1}, "uninstallable": [{"bundle": "a", "novelty": "NOVELTY_WAIVED", "since": 3}]}`
	if err := decode.MessageLenient("b.json", []byte(later), got); err != nil {
		t.Fatal(err)
	}
	wantMessage(t, got, `{"uninstallable": [{"bundle": "a"}]}`)
}

// FuzzMessage holds Message to protojson on what both accept, and checks that
// what it reads can be sent.
func FuzzMessage(f *testing.F) {
	for _, c := range readable {
		f.Add([]byte(c[0]))
		f.Add([]byte(c[1]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, want := new(tenonv1.ResolveRequest), new(tenonv1.ResolveRequest)
		if decode.Message("r", data, got) != nil {
			return
		}
		if _, err := proto.Marshal(got); err != nil {
			t.Fatal(err)
		}
		// In the values of properties, Message makes text of versions.
		if protojson.Unmarshal(data, want) == nil && len(want.GetBundles())+len(want.GetCluster().GetInstalled()) == 0 && !proto.Equal(got, want) {
			t.Fatalf("got %v, but protojson has %v", got, want)
		}
	})
}

func BenchmarkMessage(b *testing.B) {
	request := &tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{KubernetesVersion: "v1.31.2"}}
	for i := range 100 {
		request.Cluster.Apis = append(request.Cluster.Apis, fmt.Sprintf("example.com/v1/Kind%d", i))
	}
	for i := range 10 {
		name := fmt.Sprint("package-", i)
		request.Installs = append(request.Installs, &tenonv1.Install{Package: name})
		request.Cluster.Installed = append(request.Cluster.Installed, &tenonv1.InstalledPackage{Package: name, Version: "1.0.0", Origin: 1})
	}
	data, _ := protojson.Marshal(request)
	run := func(name string, read func([]byte, proto.Message) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := read(data, new(tenonv1.ResolveRequest)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("decode", func(data []byte, m proto.Message) error { return decode.Message("r", data, m) })
	run("protojson", protojson.Unmarshal)
}
