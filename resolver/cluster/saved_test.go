package cluster_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/tenon-resolver/tenon/internal/testfiles"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

var update = flag.Bool("update", false, "write what each scenario gives as its want files")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// releaseText stands in a scenario for the data of a release's Secret.
var releaseText = regexp.MustCompile(`RELEASE\((.*?)\)`)

func encodeRelease(plain string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	must(w.Write(must(yaml.YAMLToJSON([]byte(plain)))))
	w.Close()
	return base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString(zipped.Bytes())))
}

// A scenario's first file has objects. Each other says what they give: "scopes",
// "scope" for the whole cluster, or "scope NAMESPACE".
func TestScenarios(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive := must(txtar.ParseFile(path))
			text := releaseText.ReplaceAllStringFunc(string(archive.Files[0].Data), func(s string) string {
				return encodeRelease(releaseText.FindStringSubmatch(s)[1])
			})
			for how, read := range waysToRead(t, text) {
				for i, want := range archive.Files[1:] {
					what, namespace, _ := strings.Cut(want.Name, " ")
					snapshot, err := read(cluster.Options{Namespace: namespace, Catalogs: map[string]string{"olm/community": "main", "red": "vendor"}})
					if err != nil {
						t.Fatalf("%s: %v", how, err)
					}
					got := ""
					if what == "scope" {
						got = describe(snapshot.Scope())
					} else {
						for scope, err := range snapshot.Scopes() {
							got += describe(scope, err)
						}
					}
					if *update {
						archive.Files[1+i].Data = []byte(got)
					} else if got != string(want.Data) {
						t.Errorf("%s, %s: got\n%s\nwant\n%s", want.Name, how, got, want.Data)
					}
				}
			}
			if *update {
				testfiles.Write(t, ".", map[string]string{path: string(txtar.Format(archive))})
			}
		})
	}
}

type reader func(cluster.Options) (*cluster.Snapshot, error)

// waysToRead saves a YAML stream in the ways that people do.
func waysToRead(t *testing.T, text string) map[string]reader {
	var objects []runtime.Object
	folder := map[string]string{"notes.txt": "{", ".git/x.yaml": "{", "other.json": `[1, "a"]`}
	for i, doc := range strings.Split(text, "\n---\n") {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(doc), object); err != nil {
			t.Fatal(err)
		}
		objects = append(objects, object)
		folder[fmt.Sprintf("namespaces/%d/object.YAML", 1000-i)] = doc
	}
	list := must(json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": objects}))
	folder["all.yml"] = string(must(yaml.JSONToYAML(list)))
	dir := testfiles.Write(t, t.TempDir(), folder)
	stream := func(content string) reader {
		return func(opts cluster.Options) (*cluster.Snapshot, error) {
			return cluster.ReadStream(t.Context(), "objects", strings.NewReader(content), opts)
		}
	}
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return map[string]reader{
		"documents":     stream(text),
		"mark and CRLF": stream("\ufeff" + crlf),
		"UTF-16":        stream(must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf))),
		"JSON List":     stream(string(list)),
		"in memory":     func(opts cluster.Options) (*cluster.Snapshot, error) { return cluster.ReadObjects(objects, opts) },
		"folder, twice": func(opts cluster.Options) (*cluster.Snapshot, error) {
			return cluster.ReadFiles(t.Context(), dir, opts)
		},
	}
}

func describe(scope *cluster.Scope, err error) string {
	if err != nil {
		return "error: " + err.Error() + "\n"
	}
	var out strings.Builder
	line := func(label string, m proto.Message) {
		var compact bytes.Buffer
		if json.Compact(&compact, must(protojson.Marshal(m))); compact.Len() > len("{}") { //nolint:errcheck // it is JSON
			fmt.Fprintf(&out, "  %s %s\n", label, strings.NewReplacer(`":`, ": ", `,"`, ", ", `"`, "").Replace(compact.String()))
		}
	}
	fmt.Fprintf(&out, "namespace %q", scope.Namespace)
	if scope.NoNamespace {
		out.WriteString(", which does not exist")
	}
	if scope.NoOperatorGroup {
		out.WriteString(", with no OperatorGroup")
	}
	out.WriteString("\n")
	rest := proto.CloneOf(scope.Cluster)
	rest.Installed, rest.Requested, rest.Neighbors = nil, nil, nil
	line("policy", scope.Policy)
	line("facts", rest)
	for _, p := range scope.Cluster.Installed {
		line("installed", p)
	}
	for _, install := range scope.Cluster.Requested {
		line("requested", install)
	}
	for _, n := range scope.Cluster.Neighbors {
		fmt.Fprintf(&out, "  neighbour %s/%s\n", n.Namespace, n.Installed.Package)
	}
	for _, w := range scope.Warnings {
		fmt.Fprintf(&out, "  %s: %s\n", w.Reason, w.Message)
	}
	return out.String()
}

func TestBadFiles(t *testing.T) {
	const sub = "apiVersion: operators.coreos.com/v1alpha1\nkind: Subscription\n"
	for content, want := range map[string]string{
		"kind: Pod\nspec: a: b\n":                       "b.yaml:2: invalid YAML",
		"{\"kind\": \"List\",\n\"items\": [":            "b.yaml:2: invalid JSON",
		"kind: Secret\ndata:\n  password: \"hunter2\n":  "b.yaml:",
		"kind: Pod\n---\n" + sub + "spec: {name: [a]}":  "b.yaml:3: Subscription",
		sub + "metadata: {name: a}\nspec: {channel: 4}": "spec.channel: unexpected number",
		"replicas: 1\n": "has no Kubernetes object",
		"":              "has no Kubernetes object",
		sub + "metadata: {name: a, uid: one}\n---\n" + sub + "metadata: {name: a, uid: two}": "one cluster at a time",
	} {
		_, err := cluster.ReadFiles(t.Context(), testfiles.Write(t, t.TempDir(), map[string]string{"a/b.yaml": content}), cluster.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
	if _, err := cluster.ReadFiles(t.Context(), filepath.Join(t.TempDir(), "absent"), cluster.Options{}); !os.IsNotExist(err) {
		t.Errorf("a path that is not there: got %v", err)
	}
	if _, err := cluster.ReadObjects([]runtime.Object{&unstructured.Unstructured{}}, cluster.Options{}); err == nil {
		t.Error("an object without a kind was passed over")
	}
}

func TestItemsTakeTheKindOfTheirList(t *testing.T) {
	const list = `{"kind": "NamespaceList", "apiVersion": "v1", "items": [{"metadata": {"name": "shop"}}]}`
	if must(must(cluster.ReadStream(t.Context(), "list", strings.NewReader(list), cluster.Options{Namespace: "shop"})).Scope()).NoNamespace {
		t.Error("the namespace was not read")
	}
}
