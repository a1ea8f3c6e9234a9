package catalog_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

type files = map[string]string

// fbc returns a catalog of one bundle, whose document ends with more.
func fbc(name, more string) string {
	return fmt.Sprintf(`schema: olm.package
name: %s
defaultChannel: stable
---
schema: olm.channel
package: %[1]s
name: stable
entries: [{name: %[1]s.v1.0.0}]
---
schema: olm.bundle
name: %[1]s.v1.0.0
package: %[1]s
properties:
- {type: olm.package, value: {packageName: %[1]s, version: 1.0.0}}
`, name) + more
}

func annotations(name, channels, defaultChannel string) string {
	const prefix = "  operators.operatorframework.io.bundle."
	return "annotations:\n" + prefix + "package.v1: " + name + "\n" + prefix + "channels.v1: " + channels + "\n" +
		prefix + "channel.default.v1: " + defaultChannel + "\n"
}

// bundleDir returns a bundle directory whose CSV ends with spec, and more files.
func bundleDir(name, version, spec string, more files) files {
	own := files{
		"metadata/annotations.yaml": annotations(name, "stable", ""),
		"manifests/csv.yaml": fmt.Sprintf("apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\n"+
			"metadata:\n  name: %s.v%s\nspec:\n  version: %[2]s\n", name, version) + spec,
	}
	maps.Copy(own, more)
	all := files{}
	for path, content := range own {
		all[name+"/"+version+"/"+path] = content
	}
	return all
}

func folder(t testing.TB, sets ...files) string {
	t.Helper()
	dir := t.TempDir()
	for _, set := range sets {
		testfiles.Write(t, dir, set)
	}
	return dir
}

func loadPath(t testing.TB, path string) *model.Catalog {
	t.Helper()
	c, err := catalog.Load(t.Context(), "main", path)
	if err != nil {
		t.Fatal(err)
	}
	return (*model.Catalog)(c)
}

func load(t testing.TB, sets ...files) *model.Catalog {
	t.Helper()
	return loadPath(t, folder(t, sets...))
}

// newest returns the highest version of a package.
func newest(t testing.TB, c *model.Catalog, name string) *model.Bundle {
	t.Helper()
	if c.Package(name) == nil {
		t.Fatalf("no package %s in %s", name, describe(c))
	}
	return c.Package(name).Bundles[0]
}

// describe writes out what a catalog means.
func describe(c *model.Catalog) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	given := func(label, value string) {
		if value != "" {
			line("    %s: %s", label, value)
		}
	}
	for _, p := range c.Packages() {
		line("package %s", p.Name)
		given("deprecated", p.Deprecation)
		for _, channel := range p.Channels {
			var entries []string
			for _, e := range channel.Entries {
				entry := e.Bundle.Name
				if edges := strings.Fields(strings.Join(e.Skips, " ") + " " + e.SkipRange); len(edges) > 0 {
					entry += fmt.Sprintf(" skips%s", edges)
				}
				entries = append(entries, entry)
			}
			line("  channel %q: %s", channel.Name, strings.Join(entries, ", "))
			given("broken", channel.Broken)
			given("deprecated", channel.Deprecation)
		}
		for _, b := range p.Bundles {
			line("  %s", strings.TrimSpace("bundle "+b.Name+" "+b.Version.String()))
			given("invalid", b.Invalid)
			given("deprecated", b.Deprecation)
			if b.Invalid != "" {
				continue
			}
			given("published for", cmp.Or(b.Published, &model.Published{}).Text)
			given("does not support", b.UnsupportedModes.String())
			if b.OwnsAPIService {
				given("owns", "an APIService")
			}
			for _, crd := range b.CRDs {
				given("defines", fmt.Sprintf("%s, stored as %q", crd.Versions, crd.Storage))
			}
			for _, image := range b.RelatedImages {
				given("runs", strings.TrimSpace(image.Image+" "+image.Name))
			}
			for _, api := range b.Provides {
				given("provides", string(api))
			}
			for _, need := range b.Constraints {
				given(strings.ToLower(strings.TrimPrefix(need.Intent.String(), "INTENT_")), need.Text)
				given("  message", need.Message)
			}
			for _, r := range b.Resources {
				if !r.Exempt {
					given(map[bool]string{false: "ships", true: "may ship"}[r.Optional], strings.TrimSpace(string(r.API)+" "+r.Name+" "+r.Namespace))
				}
			}
			if b.Config != nil {
				given("defaults", string(b.Config.Defaults))
				given("schema", string(b.Config.Schema))
				given("subcharts", string(b.Config.Subcharts))
				given("shared layers", map[bool]string{true: "refused"}[b.Config.RefuseShared])
			}
		}
	}
	for _, f := range c.Findings() {
		if f.Reason != "InvalidBundle" {
			line("finding %s: %s", f.Reason, f.Message)
		}
	}
	return out.String()
}

func wantError(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one with %q", err, word)
		}
	}
}
