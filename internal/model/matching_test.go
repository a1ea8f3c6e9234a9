package model

import (
	"fmt"
	"sync"
	"testing"

	"github.com/tenon-resolver/tenon/internal/versions"
)

func TestMatchCacheIsBounded(t *testing.T) {
	version, _ := versions.Parse("1.0.0")
	c := NewCatalog(CatalogParts{Packages: []*Package{NewPackage("plain", []*Bundle{{Name: "plain.v1", Package: "plain", Version: version}}, nil)}})
	const workers, each = 4, 6000
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			for i := range each {
				target, _ := PackageTarget("plain", fmt.Sprintf("<2.%d.%d", w, i))
				if got, _ := c.Matching(t.Context(), target); len(got) != 1 {
					t.Errorf("%s matches %d bundles", target.Text, len(got))
				}
			}
		})
	}
	group.Wait()
	kept := 0
	for range c.matches.byKey.Range {
		kept++
	}
	if kept > matchCacheBytes/512 {
		t.Errorf("the cache holds %d matches", kept)
	}
}
