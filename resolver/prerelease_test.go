package resolver_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/resolver"
)

func TestPrereleasesOfCharts(t *testing.T) {
	charts := fstest.MapFS{}
	for name, versions := range map[string]string{"shop": "1.4.0 1.5.0-rc.1 1.5.0 2.0.0-rc.1", "young": "latest 0.1.0-alpha 0.1.0-beta", "app": "1.0.0"} {
		for version := range strings.FieldsSeq(versions) {
			charts[name+"-"+version+"/Chart.yaml"] = &fstest.MapFile{Data: []byte("apiVersion: v2\nname: " + name + "\nversion: " + version + "\n")}
		}
	}
	c, err := catalog.LoadFS(t.Context(), "main", charts)
	if err != nil {
		t.Fatal(err)
	}
	r, err := resolver.New([]*catalog.Catalog{c}, resolver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const old, oldDependency = "\ncluster: {installed: [{package: shop, version: 1.4.0}]}", "\ncluster: {installed: [{package: shop, version: 1.4.0, origin: dependency}]}"
	needs := func(versions string) string {
		return `constraints: [{type: olm.package.required, value: {packageName: shop, versionRange: "` + versions + `"}}]`
	}
	needing := func(versions string) string { return "installs: [{package: app, " + needs(versions) + "}]" }
	needingAfter := func(first, versions string) string { return strings.Replace(needing(versions), "[", "["+first+", ", 1) }
	for _, test := range []struct{ request, want string }{
		{"installs: [{package: shop}, {package: young}]", "1.5.0 0.1.0-beta"},
		{"installs: [{package: shop, versionRange: '>=1.0.0-0'}]", "2.0.0-rc.1"},
		{"installs: [{package: shop, bundle: shop.v1.5.0-rc.1}]", "1.5.0-rc.1"},
		{"installs: [{package: shop}]" + old, "1.5.0"},
		{"installs: [{package: shop}]\npolicy: {via: ['*']}" + old, "1.5.0"},
		{"installs: [{package: shop}]\npolicy: {installer: INSTALLER_OLM_V1}" + old, "1.5.0"},
		{"installs: [{package: shop}]\ncluster: {installed: [{package: shop, version: 1.5.0}]}", ""},
		{"installs: [{package: young}]\ncluster: {installed: [{package: young, version: 0.1.0-alpha}]}", "0.1.0-beta"},
		{needing(">=1.0.0"), "1.5.0 1.0.0"},
		{needing(">1.5.0"), "2.0.0-rc.1 1.0.0"},
		{needing(">1.4.0") + oldDependency, "1.5.0 1.0.0"},
		{needing(">1.5.0") + oldDependency, "2.0.0-rc.1 1.0.0"},
		// What one dependency has no other match for also suits the others, and the chart's own install.
		{needingAfter("{package: shop}", ">1.5.0"), "2.0.0-rc.1 1.0.0"},
		{needingAfter("{package: shop}", ">1.5.0") + old, "2.0.0-rc.1 1.0.0"},
		{needingAfter("{package: shop}", ">=1.0.0") + old, "1.5.0 1.0.0"},
		{needingAfter("{package: young, "+needs(">=1.0.0")+"}", ">1.5.0"), "2.0.0-rc.1 0.1.0-beta 1.0.0"},
		// It is only a last resort.
		{needingAfter("{package: young, "+needs(">=1.0.0")+"}", ">1.5.0") + "\npolicy: {intents: [{package: shop, intent: INTENT_RECOMMENDED}]}", "1.5.0 0.1.0-beta 1.0.0"},
	} {
		req, err := resolver.ReadRequest("request", []byte(test.request))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := r.Resolve(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, step := range plan.Steps {
			got = append(got, step.Version)
		}
		if strings.Join(got, " ") != test.want || plan.Packages[0].Reason != "" {
			t.Errorf("%s\ngives %q and the reason %q, want %q", test.request, got, plan.Packages[0].Reason, test.want)
		}
	}
}
