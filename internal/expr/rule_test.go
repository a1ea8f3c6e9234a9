package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func testInput() Input {
	properties := [][2]string{
		{"olm.package", `{"packageName":"kiln","version":"1.2.0"}`},
		{"acme.cores", `4`},
		{"acme.none", `null`},
	}
	apis := make([]string, 2000)
	for i := range apis {
		apis[i] = fmt.Sprintf("group%d.example.io/v1/Kind", i)
	}
	return Input{
		Properties: new(PropertyReader).Read(len(properties), func(i int) (string, json.RawMessage) { return properties[i][0], json.RawMessage(properties[i][1]) }),
		Value:      JSON(json.RawMessage(`{"least":3,"tags":{"c":1,"a":2,"b":3}}`)),
		Bundle:     Bundle("kiln", "", "main"),
		Cluster: NewCluster(ClusterFacts{
			Kubernetes: Platform{"v1.31.0-eks-7f9249a", "1.31.0"},
			Labels:     map[string]string{"zone": "east", "gpu": "yes", "a": "", "m": ""},
			APIs:       apis,
		}),
	}
}

func TestVerdicts(t *testing.T) {
	for _, tt := range []struct {
		scope      Scope
		rule, want string // want is a verdict, or part of an error
	}{
		{OverBundle, `properties.exists(p, p.type == "olm.package" && semver_compare(p.value.version, "v1.1") > 0)`, "true"},
		{OverBundle, `properties.exists(p, p.value.packageName == "kiln")`, "true"},
		{OverBundle, `properties.exists(p, p["type"] == "acme.cores" && p.value == 4 && p.value > 3)`, "true"},
		{OverBundle, `properties.exists_one(p, p.value == null)`, "true"},
		{OverBundle, `{"type": "acme.cores", "value": 4} in properties`, "true"},
		{OverBundle, `properties[1] == {"type": "acme.cores", "value": 4} && has(properties[0].value) && "type" in properties[0]`, "true"},
		{OverBundle, `properties[0].map(k, k) == ["type", "value"] && size(properties[0]) == 2`, "true"},
		{OverBundle, `properties.filter(p, p.type.matches("^acme\\.")).size() == 3`, "false"},
		{OverBundle, `semver_compare(properties[0].value, "1.0.0") == 0`, "a map is not a version"},
		{OverBundle, `semver_compare("soon", "1.0.0") == 0`, `"soon" is not a version`},
		{OverBundle, `properties[1].value`, "of type double, not bool"},
		{OverValue, `properties.exists(p, p.type == "acme.cores" && p.value >= value.least)`, "true"},
		{OverCluster, `cluster.labels["gpu"] == "yes"`, "true"},
		{OverCluster, `cluster.labels["vendor"] == "x"`, "no such key: vendor"},
		{OverCluster, `cluster.openshiftVersion == "4.18"`, "no such key: openshiftVersion"},
		{OverCluster, `has(cluster.openshiftVersion)`, "false"},
		{OverCluster, `(has(cluster.labels) ? cluster.labels : {}).zone == "east"`, "true"},
		{OverCluster, `size(cluster.unbackedApis) == 0`, "true"},
		{OverCluster, `"group1999.example.io/v1/Kind" in cluster.apis`, "true"},
		{OverCluster, `cluster.apis.map(a, a + "s").exists(a, a.matches("^nothing"))`, "false"},
		{OverCluster, `cluster.kubernetesVersion.contains("eks") && semver_compare(cluster.kubernetesVersion, "1.31") == 0`, "true"},
		{OverCluster, `semver_compare("1.31.0-rc.1", "1.31.0") < 0`, "true"},
		{OverLayer, `bundle.package == "kiln" && bundle.catalog == "main" && cluster.labels.zone == "east"`, "true"},
		{OverLayer, `bundle.version == ""`, "no such key: version"},

		// Maps are walked in the order of their keys.
		{OverCluster, `cluster.labels.map(k, k) == ["a", "gpu", "m", "zone"]`, "true"},
		{OverValue, `value.tags.filter(k, true) == ["a", "b", "c"]`, "true"},
		{OverValue, `{3: 0, 1: 0, value.tags.size() - 1: 0}.map(k, k) == [1, 2, 3]`, "true"},
		{OverValue, `value.tags.all(k, {}[k])`, "no such key: a"},
	} {
		rule, err := Compile(tt.scope, tt.rule)
		if err != nil {
			t.Errorf("Compile: %v", err)
			continue
		}
		var firstCost int64
		for run := range 5 {
			verdict, cost, err := rule.Eval(testInput())
			got := fmt.Sprint(verdict)
			if err != nil {
				got = err.Error()
			}
			if run == 0 {
				firstCost = cost
			}
			if !strings.Contains(got, tt.want) || cost != firstCost {
				t.Errorf("%s: got %s at cost %d, want %s at cost %d", tt.rule, got, cost, tt.want, firstCost)
				break
			}
		}
	}
}

func TestRefusedAtCompileTime(t *testing.T) {
	nested := "true"
	for i := range 10 {
		nested = fmt.Sprintf("[0,1,2,3,4,5,6,7,8,9].all(v%d, %s)", i, nested)
	}
	for rule, want := range map[string]string{
		" ":                             "empty",
		"properties.exists(":            "not valid CEL: at 1:19",
		"cluster.labels.a == 'b'":       "undeclared reference to 'cluster'",
		"size(properties)":              "of type int, not bool",
		"`@evaluation` == 1":            "not valid CEL",
		nested:                          "too costly",
		strings.Repeat("(", 5000):       "not valid CEL",
		strings.Repeat("true && ", 3e3): "longer than 16384 bytes",
	} {
		_, err := Compile(OverBundle, rule)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 400 {
			t.Errorf("%s: got %v, want a short error with %q", Quote(rule), err, want)
		}
		if errors.Is(err, ErrTooCostly) != (want == "too costly") {
			t.Errorf("%s: wrong kind of error: %v", Quote(rule), err)
		}
	}
}

// Each of these would take hours, or all memory, if it ran to its end.
func TestCutOffAtRunTime(t *testing.T) {
	doubling := func(seed, step string) string {
		return "[" + seed + "]" + strings.Repeat(".map(a, "+step+")", 40) + ".all(a, a == a)"
	}
	for name, source := range map[string]string{
		"nested loops":   `cluster.apis.all(a, cluster.apis.all(b, cluster.apis.all(c, true)))`,
		"absorbed by or": `cluster.apis.all(a, cluster.apis.all(b, cluster.apis.all(c, true))) || true`,
		"scans":          `cluster.apis.all(a, !("x" in cluster.apis))`,
		"strings":        doubling("cluster.kubernetesVersion", "a + a"),
		"lists":          doubling("cluster.apis", "a + a"),
		"nesting":        doubling("cluster.labels", "[a, a]"),
		"maps":           doubling("cluster.labels", "{1: a, 2: a}"),
		"types":          doubling("1", "{a: a}"),
		"patterns":       `cluster.apis.all(a, cluster.apis.all(b, a.matches("a*")))`,
	} {
		rule, err := Compile(OverCluster, source)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if verdict, _, err := rule.Eval(testInput()); verdict || !errors.Is(err, ErrTooCostly) {
			t.Errorf("%s: got %v, %v; want ErrTooCostly", name, verdict, err)
		}
	}
}

// FuzzRule checks that meters change no verdict, against cel-go without them.
func FuzzRule(f *testing.F) {
	f.Add(`properties.exists(p, p.type == "acme.cores" && p.value >= value.least)`)
	f.Add(`[1, 2].map(a, a > 1, [a, {"k": a}])[0][1].k == 2 ? has(value.tags.a) : "a" in value.tags`)
	f.Add(`semver_compare(value.least, "3.0.0") == 0 && string(b"a" + b"b").matches("^a") && size(value) < 9`)
	f.Fuzz(func(t *testing.T, source string) {
		rule, err := Compile(OverValue, source)
		if err != nil {
			return
		}
		in := testInput()
		verdict, cost, err := rule.Eval(in)
		if again, againCost, againErr := rule.Eval(in); again != verdict || againCost != cost || fmt.Sprint(againErr) != fmt.Sprint(err) {
			t.Fatalf("first %v, %d, %v; then %v, %d, %v", verdict, cost, err, again, againCost, againErr)
		}
		if err != nil || strings.Contains(source, "map") && strings.ContainsAny(source, "{v") || strings.Contains(source, "filter") {
			return // without meters, these may depend on a map's order
		}
		env, _ := environments[OverValue]()
		tree, issues := env.Compile(source)
		if issues.Err() != nil {
			return
		}
		program, err := env.Program(tree)
		if err != nil {
			t.Fatal(err)
		}
		if out, _, err := program.Eval(&evaluation{Input: in}); err != nil || out.Value() != verdict {
			t.Fatalf("got %v with meters, and %v, %v without", verdict, out, err)
		}
	})
}

func TestReadsAPIs(t *testing.T) {
	for source, want := range map[string]bool{
		`"g/v1/K" in cluster.apis`:                                    true,
		`has(cluster.unbackedApis)`:                                   true,
		`size(cluster["ap\x69s"]) > 0`:                                true,
		`size(cluster["ap" + "is"]) > 0`:                              true,
		`size(cluster[cluster.labels.field]) > 0`:                     true,
		`cluster.exists(k, size(cluster[k]) > 3)`:                     true,
		`[cluster].exists(c, size(c.apis) > 0)`:                       true,
		`size(dyn(cluster).apis) > 0`:                                 true,
		`{"c": cluster}.c == {}`:                                      true,
		`[{}].all(cluster, has(cluster.a) || has(.cluster.apis))`:     true,
		`cluster.labels.a == "b" && size(cluster) > 1`:                true,
		`cluster.labels.apis == "therapist"`:                          false,
		`has(cluster.labels) && cluster["labels"]["apis"] == "yes"`:   false,
		`semver_compare(cluster.kubernetesVersion, "1.30") > 0`:       false,
		`cluster.labels.exists(k, k == bundle.package) // not "apis"`: false,
	} {
		rule, err := Compile(OverLayer, source)
		if err != nil {
			t.Error(err)
		} else if rule.ReadsAPIs != want {
			t.Errorf("%s: got %v, want %v", source, rule.ReadsAPIs, want)
		}
	}
}
