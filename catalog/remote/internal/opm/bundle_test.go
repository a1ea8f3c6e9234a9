package opm

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
)

func TestBundleProperties(t *testing.T) {
	const (
		version = `olm.package {"packageName":"kiln","version":"1.0.0"}`
		gvk     = `{"group":"g","kind":"K","version":"v1"}`
	)
	apis := []*api.GroupVersionKind{{Group: "g", Version: "v1", Kind: "K", Plural: "ks"}}
	for name, c := range map[string]struct {
		bundle *api.Bundle
		want   []string
	}{
		"what is repeated is kept once": {
			&api.Bundle{
				Properties: []*api.Property{
					{Type: "olm.package.required", Value: `{"versionRange":"\u003e1.0.0","packageName":"loom"}`},
					{Type: "olm.gvk.required", Value: gvk},
					{Type: "olm.constraint", Value: `{"failureMessage":"m","gvk":` + gvk + `}`},
				},
				Dependencies: []*api.Dependency{
					{Type: "olm.gvk", Value: gvk},
					{Type: "olm.package", Value: `{"packageName":"loom","version":">1.0.0"}`},
					{Type: "olm.constraint", Value: `{"gvk":` + gvk + `,"failureMessage":"m"}`},
				},
				RequiredApis: apis,
			},
			[]string{
				`olm.package.required {"versionRange":"\u003e1.0.0","packageName":"loom"}`,
				"olm.gvk.required " + gvk,
				`olm.constraint {"failureMessage":"m","gvk":` + gvk + `}`,
				version,
			},
		},
		"what is only in the older fields is added": {
			&api.Bundle{
				Dependencies: []*api.Dependency{
					{Type: "olm.package", Value: `{"packageName":"loom","version":">1.0.0"}`},
					{Type: "olm.label", Value: `{"label":"hot"}`},
					{Type: "example.other", Value: `{"a":1}`},
				},
				RequiredApis: apis,
				ProvidedApis: apis,
			},
			[]string{
				version,
				`olm.package.required {"packageName":"loom","versionRange":"\u003e1.0.0"}`,
				`olm.label.required {"label":"hot"}`,
				`tenon.constraint {"type":"example.other","value":{"a":1}}`,
				"olm.gvk.required " + gvk,
				"olm.gvk " + gvk,
			},
		},
		"a value that is not JSON spoils only its bundle": {
			&api.Bundle{Properties: []*api.Property{{Type: "olm.gvk.required", Value: "{"}}},
			[]string{`olm.gvk.required "{"`, version},
		},
		"a CSV without manifests is metadata": {
			&api.Bundle{CsvJson: `{"spec":{"minKubeVersion":"1.30.0","install":{"spec":{"deployments":[]}}}}`},
			[]string{version, `olm.csv.metadata {"minKubeVersion":"1.30.0"}`},
		},
	} {
		c.bundle.Version = "1.0.0"
		var got []string
		for _, p := range newBundleDoc("kiln", "kiln.v1", c.bundle).Properties {
			got = append(got, p.Type+" "+string(p.Value))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", name, strings.Join(got, "\n     "), strings.Join(c.want, "\n     "))
		}
	}
}

func TestFileNamesStayInTheFolder(t *testing.T) {
	for _, pkg := range []string{"../x", "a/b", `a\b`, "", "Kiln", strings.Repeat("a", 300)} {
		if name := fileName(pkg); strings.ContainsAny(name, `/\`) || len(name) > 200 || name != strings.ToLower(name) {
			t.Errorf("%q is written to %q", pkg, name)
		}
	}
}

func FuzzBundleIsAlwaysJSON(f *testing.F) {
	f.Add("olm.package", `{"packageName":"loom","version":"1.0.0"}`, `{"spec":{"install":{"spec":{"deployments":null}}}}`)
	f.Add("olm.constraint", `[`, `null`)
	f.Fuzz(func(t *testing.T, kind, value, csv string) {
		doc := newBundleDoc("kiln", "kiln.v1", &api.Bundle{
			Properties:   []*api.Property{{Type: kind, Value: value}},
			Dependencies: []*api.Dependency{{Type: kind, Value: value}},
			CsvJson:      csv,
			Object:       []string{value},
		})
		for _, p := range doc.Properties {
			if !json.Valid(p.Value) {
				t.Errorf("%s has the value %q", p.Type, p.Value)
			}
		}
	})
}
