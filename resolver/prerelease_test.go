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
	for name, versions := range map[string]string{"shop": "1.4.0 1.5.0-rc.1 1.5.0 2.0.0-rc.1", "young": "0.1.0-alpha 0.1.0-beta", "app": "1.0.0"} {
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
	needing := func(versions string) string {
		return `installs: [{package: app, constraints: [{type: olm.package.required, value: {packageName: shop, versionRange: "` + versions + `"}}]}]`
	}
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
