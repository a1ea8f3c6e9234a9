package render

import (
	"fmt"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestCheckMergesBundlesThatFailForOneCause(t *testing.T) {
	resp := &tenonv1.CheckCatalogResponse{
		Catalogs:    []*tenonv1.CatalogRef{{Name: "main"}},
		BundleCount: 20,
		Findings:    []*tenonv1.Finding{{Reason: "ChannelGraph", Package: "loom", File: "loom.yaml", Message: "Channel stable has two heads."}},
	}
	for version := 9; version > 0; version-- {
		missing := "clay"
		if version == 1 {
			missing = "mud"
		}
		resp.Uninstallable = append(resp.Uninstallable, &tenonv1.UninstallableBundle{
			Catalog: "main", Package: "kiln", Bundle: fmt.Sprint("kiln.v", version), Reason: "Unmet", Message: fmt.Sprintf("kiln %d needs %s.", version, missing),
		})
	}
	const want = `Findings
  loom  ChannelGraph  loom.yaml
    Channel stable has two heads.

Cannot be installed
  kiln.v9  Unmet
    kiln 9 needs clay.
    So too kiln.v8, kiln.v7, kiln.v6, kiln.v5, kiln.v4 and 2 more.
  kiln.v1  Unmet
    kiln 1 needs mud.

Failed: of 20 bundles, 9 cannot be installed. 1 finding.
`
	var got Page
	if Check(&got, resp, isLost); got.out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", got.out.String(), want)
	}
}

func isLost(f *tenonv1.Finding) bool { return f.Reason == tenonv1.ReasonUpgradeLost }
