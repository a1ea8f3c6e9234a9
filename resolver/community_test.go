package resolver_test

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestCommunityExplanationsAreShort(t *testing.T) {
	r := community(t)
	file, err := os.Open(testfiles.Real(t, "community-answers.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	texts, mostLines, mostBytes := 0, 0, 0
	for lines := json.NewDecoder(bufio.NewReader(unzipped)); lines.More(); {
		var c struct {
			ID      string
			Request json.RawMessage
		}
		if err := lines.Decode(&c); err != nil {
			t.Fatal(err)
		}
		for _, p := range mustResolve(t, r, parse(t, string(c.Request))).Packages {
			if p.Reason == "" {
				continue
			}
			e := p.Explanation
			if e.Minimality != tenonv1.Minimality_MINIMALITY_MINIMAL || strings.Contains(e.Text, "The facts hold") {
				t.Errorf("%s: %s is %s, or its text was cut:\n%s", c.ID, p.Package, e.Minimality, e.Text)
			}
			texts, mostLines, mostBytes = texts+1, max(mostLines, strings.Count(e.Text, "\n")+1), max(mostBytes, len(e.Text))
		}
	}
	t.Logf("%d texts; the longest have %d lines and %d bytes", texts, mostLines, mostBytes)
	if texts == 0 || mostLines > 15 || mostBytes > 2048 {
		t.Error("want at most 15 lines and 2 KB")
	}
}

// OLM cannot install 102 of these by name either.
func TestCommunityCheck(t *testing.T) {
	resp, err := community(t).CheckCatalog(context.Background(), new(tenonv1.CheckCatalogRequest))
	if err != nil || resp.BundleCount != 7024 || len(resp.Uninstallable) != 102 {
		t.Errorf("%d of %d are uninstallable, %v", len(resp.GetUninstallable()), resp.GetBundleCount(), err)
	}
}
