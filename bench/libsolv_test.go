package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// tinyCatalog has app, which needs lib, and stuck, which needs the package given.
func tinyCatalog(stuckNeeds string) string {
	var b strings.Builder
	for name, needs := range map[string]string{"app": "lib", "lib": "", "stuck": stuckNeeds} {
		if needs != "" {
			needs = fmt.Sprintf(`,{"type":"olm.package.required","value":{"packageName":%q,"versionRange":">=1.0.0"}}`, needs)
		}
		fmt.Fprintf(&b, `{"schema":"olm.package","name":%[1]q,"defaultChannel":"main"}
{"schema":"olm.channel","package":%[1]q,"name":"main","entries":[{"name":"%[1]s.v1"}]}
{"schema":"olm.bundle","package":%[1]q,"name":"%[1]s.v1","image":"x","properties":[{"type":"olm.package","value":{"packageName":%[1]q,"version":"1.0.0"}}%[2]s]}
`, name, needs)
	}
	return b.String()
}

// tinyArchives mean the same as tinyCatalog("absent").
var tinyArchives = map[string]string{
	"Packages": "Package: app\nVersion: 1-1\nArchitecture: amd64\nDepends: lib\n\n" +
		"Package: lib\nVersion: 1:1-1\nArchitecture: all\n\n" +
		"Package: stuck\nVersion: 1-1\nArchitecture: amd64\nDepends: absent\n",
	"repodata.json": `{"packages":{
		"app-1-0.conda":{"name":"app","version":"1","build":"0","depends":["lib >=1"]},
		"lib-1-0.conda":{"name":"lib","version":"1","build":"0"},
		"stuck-1-0.conda":{"name":"stuck","version":"1","build":"0","depends":["absent"]}}}`,
	"requests.tsv": "app@>=1.0.0 lib\tapp=1.* lib\nstuck\tstuck\n",
}

// runRow runs one row on the tiny archives and a catalog, and returns the results.
func runRow(t *testing.T, row, catalog string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	tinyArchives["catalog.json"] = catalog
	for name, content := range tinyArchives {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	err := run([]string{"-small", "-rows=" + row, "-debian=" + dir, "-conda=" + dir, "-desktops=app,stuck", "-out=" + dir})
	results, _ := os.ReadFile(filepath.Join(dir, "performance.md"))
	return string(results), err
}

func TestRowsAgainstLibsolv(t *testing.T) {
	for _, c := range []struct {
		row, want string
		debian    bool // few builds of libsolv read that format
	}{
		{"conda", "2 verdicts checked against libsolv's; for 1 there is no solution", false},
		{"conda-worst", "2 verdicts checked against libsolv's; for 1 there is no solution", false},
		{"debian", "of 3 packages, tenon and `installcheck` find the same 1 uninstallable", true},
		{"desktops", "2 verdicts checked against libsolv's; for 1 there is no solution", true},
		{"broken", "1 verdict checked against libsolv's; for 1 there is no solution", true},
	} {
		t.Run(c.row, func(t *testing.T) {
			results, err := runRow(t, c.row, tinyCatalog("absent"))
			if strings.Contains(results, "was skipped") && (c.debian || os.Getenv("TENON_REQUIRE_TOOLS") == "") {
				t.Skip(results)
			}
			if err != nil || !strings.Contains(results, c.want) || !strings.Contains(results, "| libsolv ") {
				t.Fatalf("got %v and\n%s\nwant a row against libsolv, and %q", err, results, c.want)
			}
			if _, err := runRow(t, c.row, tinyCatalog("lib")); err == nil || !strings.Contains(err.Error(), "stuck") {
				t.Errorf("a catalog that means something else gave %v; want an error that names stuck", err)
			}
		})
	}
}

func TestARowIsSkippedWithoutLibsolv(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	results, err := runRow(t, "operators", "")
	if want := "The row `operators` was skipped: libsolv is not installed"; err != nil || !strings.Contains(results, want) {
		t.Errorf("got %v and\n%s\nwant %q", err, results, want)
	}
}
