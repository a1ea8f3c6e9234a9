package catalog_test

import (
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
)

func TestTemplateIsNamedWhereNothingLoads(t *testing.T) {
	for name, all := range map[string]files{
		"basic.json":                {"basic.json": `{"schema": "olm.template.basic", "entries": []}`},
		"semver.yaml":               {"semver.yaml": "Schema: olm.semver\nStable: {Bundles: [{Image: example.com/kiln}]}"},
		"stream.yaml":               {"stream.yaml": "schema: olm.package\nname: kiln\n---\nschema: olm.bundle\nimage: example.com/kiln"},
		"catalog-templates/v4.yaml": {"ci.yaml": "fbc: {enabled: true}", "catalog-templates/v4.yaml": "schema: olm.template.basic"},
	} {
		_, err := catalog.Load(t.Context(), "main", folder(t, all))
		wantError(t, err, name, "opm alpha render-template")
	}
	newest(t, load(t, files{"basic.yaml": "schema: olm.template.basic", "kiln.yaml": fbc("kiln", "")}), "kiln")
}

func TestWhereABundleIsPublishedReachesTheDigest(t *testing.T) {
	digest := func(where string) string {
		return load(t, bundleDir("kiln", "1.0.0", "", files{
			"metadata/annotations.yaml": annotations("kiln", "stable", "") + "  com.redhat.openshift.versions: " + where,
		})).Digest()
	}
	if digest("v4.12") == digest("v4.13") {
		t.Error("two annotations give one digest")
	}
}
