package catalog_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func service(name string) string {
	return "apiVersion: v1\nkind: Service\nmetadata:\n  name: " + name + "\n"
}

func ships(manifest string) string {
	return "- {type: olm.bundle.object, value: {data: " + base64.StdEncoding.EncodeToString([]byte(manifest)) + "}}\n"
}

// checkManifests fails unless each valid bundle's manifests are its resources.
func checkManifests(t *testing.T, c *model.Catalog) {
	t.Helper()
	for _, p := range c.Packages() {
		for _, b := range p.Bundles {
			if b.Manifests == nil || b.Invalid != "" {
				continue
			}
			manifests, err := b.Manifests.Read(t.Context())
			if err != nil || len(manifests) != len(b.Resources) {
				t.Fatalf("%s: got %d manifests for %d resources, and the error %v", b.Name, len(manifests), len(b.Resources), err)
			}
			for _, r := range b.Resources {
				docs, err := decode.Parse("m.json", manifests[r.Index])
				if err != nil || !strings.HasPrefix(string(r.API), docs[1:].Get("apiVersion").Text()+"/") {
					t.Errorf("%s: the manifest of %v is %.200s", b.Name, r, manifests[r.Index])
				}
			}
		}
	}
}

func TestManifestsAreWhatKubectlWouldSend(t *testing.T) {
	const written = "kind: ConfigMap\nmetadata: {name: a}\nmode: 0644\nimmutable: yes\nbig: 9007199254740993\n"
	const want = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"mode":420,"immutable":true,"big":9007199254740993}`
	for _, set := range []files{{"c.yaml": fbc("kiln", ships(written))}, bundleDir("kiln", "1.0.0", "", files{"manifests/a.yaml": written})} {
		got, err := newest(t, load(t, set), "kiln").Manifests.Read(t.Context())
		if err != nil || string(got[0]) != want {
			t.Errorf("got %s and the error %v", got, err)
		}
	}
}

func TestChangedManifestsAreNeverServed(t *testing.T) {
	for name, with := range map[string]func(manifest string) files{
		"data": func(m string) files { return files{"c.yaml": fbc("kiln", ships(m))} },
		"ref": func(m string) files {
			return files{"c.yaml": fbc("kiln", "- {type: olm.bundle.object, value: {ref: m}}"), "m": m}
		},
		"directory": func(m string) files { return bundleDir("kiln", "1.0.0", "", files{"manifests/m.yaml": m}) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := folder(t, with(service("web")+"port: 80"))
			before := loadPath(t, dir)
			read := newest(t, before, "kiln").Manifests.Read
			testfiles.Write(t, dir, with(service("web")+"port: 81"))
			if _, err := read(t.Context()); !errors.Is(err, model.ErrSourceChanged) {
				t.Errorf("after a change, got the error %v", err)
			}
			if loadPath(t, dir).Digest() == before.Digest() {
				t.Error("the digest did not change")
			}
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
			if _, err := read(t.Context()); !errors.Is(err, model.ErrSourceChanged) {
				t.Errorf("after a removal, got the error %v", err)
			}
		})
	}
}

func TestManifestsOutliveAChangeElsewhere(t *testing.T) {
	kiln := fbc("kiln", ships(service("web")))
	dir := folder(t, files{"c.yaml": kiln})
	t.Chdir(dir)
	c := loadPath(t, ".")
	t.Chdir(filepath.Dir(dir))
	testfiles.Write(t, dir, files{"c.yaml": strings.Join(append(manyPackages(), kiln), "---\n")})
	checkManifests(t, c)
}

func TestPropertiesOfABundleDirectory(t *testing.T) {
	spec := "  displayName: Kiln\n  description: Long.\n  icon: [{base64data: AAAA}]\n  minKubeVersion: 1.30\n" +
		"  customresourcedefinitions: {required: [{name: fans.example.com, version: v1, kind: Fan}]}\n"
	c := load(t, bundleDir("kiln", "1.0.0", spec, files{
		"metadata/dependencies.yaml": "dependencies: [{type: olm.gvk, value: {version: v1, kind: Fan, group: example.com}}]",
	}))
	got, _ := json.Marshal(newest(t, c, "kiln").Properties)
	want := `[{"Type":"olm.package","Value":{"packageName":"kiln","version":"1.0.0"}},` +
		`{"Type":"olm.gvk.required","Value":{"group":"example.com","kind":"Fan","version":"v1"}},` +
		`{"Type":"olm.csv.metadata","Value":{"displayName":"Kiln","minKubeVersion":"1.30"}}]`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}
