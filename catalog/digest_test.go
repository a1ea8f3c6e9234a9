package catalog_test

import (
	"testing"

	"github.com/tenon-resolver/tenon/internal/testfiles"
)

// Users store digests, so a catalog must keep its digest from release to release.
func TestDigestIsStable(t *testing.T) {
	const notes = `"\t\r\b\f\u001b<&>\u2028é"`
	c := load(t,
		files{
			"kiln.yaml": fbc("kiln", "- {type: acme.notes, value: {text: "+notes+", size: 4.10, on: yes}}\n"+
				"- {type: tenon.config, value: {defaults: {mode: 0644, text: "+notes+"}, schema: {title: "+notes+"}}}\n"+ships(service("web"))),
			"schema.json":       `/* c */ {"schema": "tenon.schema", "id": "https://example.com/a", "value": {"title": ` + notes + `, "$comment": "\ud800"}}`,
			"addon.yaml":        "kind: ClusterManagementAddOn\nmetadata: {name: fan}\nspec: {dependencies: [{name: kiln, message: " + notes + "}]}",
			"chart/Chart.yaml":  "name: glaze\nversion: 1.2",
			"chart/values.yaml": "fast: yes\ntext: " + notes,
		},
		bundleDir("loom", "1.0.0", "  displayName: "+notes+"\n  minKubeVersion: 1.30\n  nativeAPIs: [{version: v1, kind: Pod}]\n"+
			"  apiservicedefinitions: {owned: [{group: example.com, version: v1, kind: Yarn}]}\n"+
			"  customresourcedefinitions: {required: [{name: fans.example.com, version: v1, kind: Fan}]}\n", files{"manifests/web.yaml": service("web")}),
	)
	if want := "sha256:77618578c9609379903fa2c5db33cde210984bb5aa9c3877be5679da3654c140"; c.Digest() != want {
		t.Errorf("got the digest %s, want %s, for\n%s", c.Digest(), want, describe(c))
	}
}

func TestRealDigestsAreStable(t *testing.T) {
	for name, want := range map[string]string{
		"community":      "sha256:a1a060bc7c40d2052dbc0cb45f56b2054a9808c23fbf684fa77714335d7a3733",
		"catalogs/v4.16": "sha256:a77e5a0e4124775826b797e320ba3a97f3ed339a7b105ae26e33deceeff25bf2",
		"bundles":        "sha256:860b75985a0c97c2208adc216ec095730698a7a6b75ec8644bc8e035a62c7dcf",
	} {
		if got := loadPath(t, testfiles.Real(t, name)).Digest(); got != want {
			t.Errorf("%s has the digest %s, want %s", name, got, want)
		}
	}
}
