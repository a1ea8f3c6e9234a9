package resolver_test

import (
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// BenchmarkCheckArchive loads and checks all of Debian.
func BenchmarkCheckArchive(b *testing.B) {
	packed, err := os.Open(testfiles.Real(b, "large/debian/catalog.json.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer packed.Close()
	content, err := gzip.NewReader(packed)
	if err != nil {
		b.Fatal(err)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		b.Fatal(err)
	}
	dir := testfiles.Write(b, b.TempDir(), map[string]string{"catalog.json": string(data)})
	for b.Loop() {
		c, err := catalog.Load(b.Context(), "debian", dir)
		if err != nil {
			b.Fatal(err)
		}
		resp, err := over(b, c).CheckCatalog(b.Context(), &tenonv1.CheckCatalogRequest{})
		if err != nil || len(resp.Uninstallable) != 16 {
			b.Fatalf("got %d uninstallable, %v; want 16", len(resp.GetUninstallable()), err)
		}
	}
}
