package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
)

func TestEqualFilesKeepTheirOwnNames(t *testing.T) {
	const flow = "{apiVersion: v1, kind: Service, metadata: {name: web}}" // YAML, and not JSON
	c := load(t,
		bundleDir("a", "1.0.0", "", files{"manifests/one.yaml": flow}),
		bundleDir("b", "1.0.0", "", files{"manifests/two.yaml": flow}),
		bundleDir("c", "1.0.0", "", files{"manifests/bad.json": flow}),
		bundleDir("d", "1.0.0", "", files{"manifests/bad.json": flow}),
		bundleDir("e", "1.0.0", "", files{"manifests/csv.yaml": "kind: ClusterServiceVersion"}),
		bundleDir("f", "1.0.0", "", files{"manifests/csv.yaml": "kind: ClusterServiceVersion"}),
	)
	checkManifests(t, c)
	for _, name := range []string{"a", "b"} {
		if b := newest(t, c, name); b.Invalid != "" || len(b.Resources) != 2 {
			t.Errorf("%s has the resources %v and the fault %q", name, b.Resources, b.Invalid)
		}
	}
	for _, name := range []string{"c", "d", "e", "f"} {
		if got := newest(t, c, name).Invalid; !strings.HasPrefix(got, name+"/1.0.0/manifests/") {
			t.Errorf("%s has the fault %q", name, got)
		}
	}
}

func TestEqualFilesAreParsedOnce(t *testing.T) {
	crd := files{"manifests/crd.yaml": "kind: ConfigMap\nmetadata: {name: a}\ndata:\n" + strings.Repeat("- key: value\n", 5000)}
	allocations := func(copies int) float64 {
		var sets []files
		for i := range copies {
			sets = append(sets, bundleDir("kiln", fmt.Sprintf("1.%d.0", i), "", crd))
		}
		dir := folder(t, sets...)
		return testing.AllocsPerRun(1, func() {
			if _, err := catalog.Load(t.Context(), "main", dir); err != nil {
				t.Fatal(err)
			}
		})
	}
	if one, ten := allocations(1), allocations(10); ten > 2*one {
		t.Errorf("one copy takes %.0f allocations, and ten take %.0f", one, ten)
	}
}
