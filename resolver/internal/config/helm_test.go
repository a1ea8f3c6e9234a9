package config_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var helmChanges = flag.Int("helm.changes", 6, "generated layers to compare with Helm, for each chart")

// awsValues is the least that cluster-aws accepts.
const awsValues = `
global:
  release: {version: 31.0.0}
  metadata: {name: north, organization: example}
  connectivity: {baseDomain: example.org}
  providerSpecific: {region: eu-north-1}
  managementCluster: hub
`

type helmCase struct {
	valid bool
	files []string
}

func accepted(files ...string) helmCase { return helmCase{true, files} }
func refused(files ...string) helmCase  { return helmCase{false, files} }

// The first case of each chart is the base of its generated ones.
var helmCases = map[string][]helmCase{
	"cert-manager": {
		accepted(),
		accepted("replicaCount: 2\ncrds: {enabled: yes}\nextraArgs: [--v=2]", "extraArgs: [--v=4]\nwebhook: {timeoutSeconds: 010}"),
		accepted("nodeSelector: null\nsecurityContext: {seccompProfile: null, runAsUser: 1000}"),
		refused("replicaCuont: 2"),
		refused("webhook: {image: {tag: 1.10}}"),
	},
	"cluster-aws": {
		accepted(awsValues),
		accepted(awsValues, "global: {nodePools: {pool0: {instanceType: m6i.xlarge, minSize: 1, maxSize: 3}}}", "global: {nodePools: {pool0: {maxSize: 9}}}"),
		refused(),
		refused(awsValues, "globl: {}"),
		refused(awsValues, "global: {metadata: {servicePriority: urgent}}"),
		refused(awsValues, "global: {nodePools: {pool0: {minSize: few}}}"),
	},
	"nginx-ingress": {
		accepted(),
		accepted("controller: {kind: daemonset, affinity: 7, unheardOf: 0.50}", "unheardOf: [1, {a: b}]"),
		refused("controller: {kind: cronjob}"),
		refused("rbac: null"),
	},
	"traefik": {
		accepted(),
		accepted("deployment: {replicas: 3}\nports: {websecure: null, extra: {port: 9200}}", "additionalArguments: [--ping]\nlog: {level: DEBUG}"),
		refused("deploymnet: {replicas: 3}"),
		refused("log: {level: LOUD}"),
	},
}

func needHelm(t *testing.T) {
	if _, err := exec.LookPath("helm"); err != nil {
		if os.Getenv("TENON_REQUIRE_TOOLS") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
}

// TestHelmAgrees gives Helm the same files, and then the overrides alone.
func TestHelmAgrees(t *testing.T) {
	needHelm(t)
	charts := (*model.Catalog)(must(catalog.Load(t.Context(), "charts", testfiles.Real(t, "charts"))))
	for name, cases := range helmCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, chart := charts.Package(name).Bundles[0], printingCopy(t, testfiles.Real(t, "charts/"+name))
			compare := func(files []string) bool {
				var layers []*tenonv1.ConfigLayer
				for i, file := range files {
					layers = append(layers, &tenonv1.ConfigLayer{Name: fmt.Sprint(i), Values: must(decode.Values("values.yaml", []byte(file)))})
				}
				got := configure(t, b, request(nil, layers...))
				values, complaint := helmValues(t, chart, files)
				if (values != nil) != (len(got.Problems) == 0) {
					t.Errorf("%q: tenon finds %q, and Helm %q", files, got.Problems, complaint)
				} else if d := valuesOf(got.Config); values != nil {
					values, complaint = helmValues(t, chart, []string{toJSON(d.GetOverrides().AsMap())})
					if want := d.GetValues().AsMap(); !reflect.DeepEqual(values, want) {
						t.Errorf("%q: Helm gets other values: %s%s", files, difference(values, want), complaint)
					}
				}
				return len(got.Problems) == 0
			}
			for _, c := range cases {
				if compare(c.files) != c.valid {
					t.Errorf("%q: valid should be %v", c.files, c.valid)
				}
			}
			defaults := valuesOf(configure(t, b, request(nil)).Config).GetValues().AsMap()
			random := rand.New(rand.NewPCG(1, 1))
			for range *helmChanges {
				compare(append(slices.Clone(cases[0].files), toJSON(changeOne(random, defaults))))
			}
		})
	}
}

// changeOne returns a layer that deletes, replaces or adds a sibling to one default.
func changeOne(random *rand.Rand, defaults object) object {
	names := slices.Sorted(maps.Keys(defaults))
	name := names[random.IntN(len(names))]
	if inner, ok := defaults[name].(object); ok && len(inner) > 0 && random.IntN(5) > 0 {
		return object{name: changeOne(random, inner)}
	}
	changes := []object{{name: nil}, {name: "text"}, {name: 3}, {name: false}, {name: object{"key": "text"}}, {name: []any{"text"}}, {name + "s": 1}}
	return changes[random.IntN(len(changes))]
}

func difference(got, want object) string {
	gotLeaves, wantLeaves := leavesOf("", got), leavesOf("", want)
	for path, leaf := range gotLeaves {
		if other, ok := wantLeaves[path]; ok && reflect.DeepEqual(leaf, other) {
			delete(gotLeaves, path)
			delete(wantLeaves, path)
		}
	}
	return fmt.Sprintf("%v for %v", gotLeaves, wantLeaves)
}

const printingTemplate = "printed: {{ toJson .Values }}\n"

var remoteRef = regexp.MustCompile(`"\$ref":\s*"[^#"][^"]*"`)

// printingCopy copies a chart, with one template that prints its values, no
// dependencies, and no remote $ref for Helm to fetch.
func printingCopy(t *testing.T, chart string) string {
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(chart, name)))) }
	dir := t.TempDir()
	for name, content := range map[string]string{
		"Chart.yaml":            "apiVersion: v2\nname: copy\nversion: 1.0.0\n",
		"values.yaml":           read("values.yaml"),
		"values.schema.json":    remoteRef.ReplaceAllLiteralString(read("values.schema.json"), `"allOf": [{}]`),
		"templates/values.yaml": printingTemplate,
	} {
		writeFile(t, filepath.Join(dir, name), content)
	}
	return dir
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

var refusal = regexp.MustCompile("don't meet the specifications|type mismatch on")

// helmValues returns the values that Helm computes, or why it refuses them.
func helmValues(t *testing.T, chart string, files []string, flags ...string) (values object, complaint string) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.CommandContext(t.Context(), "helm", append([]string{"template", chart}, flags...)...)
	cmd.Env = []string{"HOME=" + dir}
	for i, file := range files {
		path := filepath.Join(dir, fmt.Sprint(i, ".yaml"))
		writeFile(t, path, file)
		cmd.Args = append(cmd.Args, "--values", path)
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && refusal.MatchString(stderr.String()) {
		return nil, stderr.String()
	}
	_, printed, _ := strings.Cut(string(out), "printed: ")
	if err != nil || json.Unmarshal([]byte(printed), &values) != nil {
		t.Fatalf("helm: %v: %s%s", err, out, &stderr)
	}
	return values, ""
}
