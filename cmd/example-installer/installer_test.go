package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// These tests need no cluster. internal/e2e runs the installer against one.

func parse[M proto.Message](t *testing.T, m M, text string) M {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = protojson.Unmarshal(data, m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestRequestJoinsRecordsAndCluster(t *testing.T) {
	kiln := parse(t, &tenonv1.InstalledPackage{}, `{package: kiln, bundle: kiln.v2, catalog: main, origin: ORIGIN_DEPENDENCY}`)
	rs := records{
		"kiln": {Installed: &release{Package: stored[*tenonv1.InstalledPackage]{kiln}, APIs: []string{"a.io/v1/TakenOver"}}},
		"gone": {LeftBehind: []string{"a.io/v1/Left", "a.io/v1/Deleted", "a.io/v1/TakenOver", "a.io/v1/ByOLM"}},
	}
	const loom = `{package: loom, properties: [{type: olm.gvk, value: {group: a.io, version: v1, kind: ByOLM}}]}`
	facts := parse(t, &tenonv1.Cluster{}, `
apis: [a.io/v1/ByOLM, a.io/v1/Left, a.io/v1/TakenOver]
installed: [{package: kiln, health: HEALTH_UNAVAILABLE}, `+loom+`]`)
	wanted := parse(t, &tenonv1.ResolveRequest{}, `{installs: [{package: shop}], cluster: {labels: {tier: edge}}}`)
	want := parse(t, &tenonv1.ResolveRequest{}, `
installs: [{package: shop}]
cluster:
  labels: {tier: edge}
  apis: [a.io/v1/ByOLM, a.io/v1/Left, a.io/v1/TakenOver]
  unbackedApis: [a.io/v1/Left]
  installed:
  - {package: kiln, bundle: kiln.v2, catalog: main, origin: ORIGIN_DEPENDENCY, health: HEALTH_UNAVAILABLE}
  - `+loom)
	for range 2 { // asking changes none of its inputs
		if got := rs.request(wanted, facts); !proto.Equal(got, want) {
			t.Errorf("got  %v\nwant %v", got, want)
		}
	}
	if foreign := rs.foreign(facts); len(foreign) != 1 || !foreign["loom"] {
		t.Errorf("foreign = %v, want only loom", foreign)
	}
}

func TestCheckPlan(t *testing.T) {
	for step, want := range map[string]string{
		`{action: ACTION_UPGRADE, package: loom, resourceList: RESOURCE_LIST_COMPLETE}`:               "only OLM may change it",
		`{action: ACTION_REMOVE, package: loom}`:                                                      "only OLM may change it",
		`{action: ACTION_INSTALL, package: kiln, catalog: main, resourceList: RESOURCE_LIST_UNKNOWN}`: "catalog main does not hold its manifests",
	} {
		plan := parse(t, &tenonv1.ResolveResponse{}, "steps: ["+step+"]")
		if err := checkPlan(plan, map[string]bool{"loom": true}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", step, err, want)
		}
	}
}

func TestRequestThatWouldGoUnheededIsRefused(t *testing.T) {
	for request, want := range map[string]string{
		`installs: [{package: kiln, config: [{name: mine}]}]`: "take no configuration",
		`sharedConfig: [{name: ours}]`:                        "take no configuration",
		`cluster: {installed: [{package: kiln}]}`:             "read from the cluster",
		`cluster: {installModes: [OwnNamespace]}`:             "read from the cluster",
		`instals: []`: "instals",
	} {
		file := filepath.Join(t.TempDir(), "request.yaml")
		if err := os.WriteFile(file, []byte(request), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readRequest(file); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("%s: got %v, want the file and %q", request, err, want)
		}
	}
}

func TestParseManifest(t *testing.T) {
	m, err := parseManifest(&tenonv1.GetManifestsResponse{Api: crdAPI, Name: "pots.a.io", Json: `{
		"metadata": {"name": "pots.a.io", "creationTimestamp": null, "resourceVersion": "7"}, "status": {},
		"spec": {"group": "a.io", "max": 9007199254740993, "names": {"kind": "Pot"},
			"versions": [{"name": "v1", "served": true}, {"name": "v0", "served": false}]}}`})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(m.defines, []string{"a.io/v1/Pot"}) {
		t.Errorf("defines %v, want only the served version", m.defines)
	}
	got, err := json.Marshal(m.body)
	const want = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"pots.a.io"},"spec":{"group":"a.io","max":9007199254740993,`
	if err != nil || !strings.HasPrefix(string(got), want) || strings.Contains(string(got), "status") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestDamagedRecordIsRefused(t *testing.T) {
	for _, text := range []string{``, `{"installed": {}}`, `{"pending": {}}`, `{"installed": {"package": {"bundel": "x"}}}`,
		`{"pending": {"step": {"resources": [{"name": "x"}]}}}`} {
		if err := (&record{saved: text}).decode(); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
