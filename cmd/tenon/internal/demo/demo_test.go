package demo

import (
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// People copy from the demo, so its one fault must be the one that it is there to show.
func TestOnlyInsightsIsAtFault(t *testing.T) {
	c, err := Source().Load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	r, err := resolver.New([]*catalog.Catalog{c}, resolver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := r.CheckCatalog(t.Context(), &tenonv1.CheckCatalogRequest{})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Findings) > 0 || len(result.Uninstallable) != 1 || result.Uninstallable[0].Package != "insights" {
		t.Errorf("the check gives %v", result)
	}
}
