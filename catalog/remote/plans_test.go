package remote

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// plan leaves out the digest, which tells a registry's rendering from the files.
func plan(t *testing.T, c *catalog.Catalog, request string) *tenonv1.ResolveResponse {
	t.Helper()
	r, err := resolver.New([]*catalog.Catalog{c}, resolver.Options{})
	must(err)
	req := &tenonv1.ResolveRequest{}
	must(protojson.Unmarshal([]byte(request), req))
	resp, err := r.Resolve(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	resp.Catalogs = nil
	return resp
}

func wantSamePlan(t *testing.T, got, want *catalog.Catalog, request string) {
	t.Helper()
	if got, want := plan(t, got, request), plan(t, want, request); !proto.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", request, got, want)
	}
}

func TestEveryKindPlansAsTheFolderDoes(t *testing.T) {
	folder := load(t, catalog.NewSource("main", "testdata/catalog"))
	requests := map[string][]string{
		`{"installs":[{"package":"kiln"}],"cluster":{"kubernetesVersion":"1.32.0"}}`:                                                         {"glaze.v0.1.0", "kiln.v2.0.0", "loom.v1.1.0"},
		`{"installs":[{"package":"kiln"}],"cluster":{"kubernetesVersion":"1.28.0"}}`:                                                         {"kiln.v1.1.0", "loom.v1.1.0"},
		`{"installs":[{"package":"kiln"}],"cluster":{"kubernetesVersion":"1.24.0"}}`:                                                         {"kiln.v1.1.0", "loom.v1.0.0"},
		`{"installs":[{"package":"loom","channel":"alpha"}]}`:                                                                                {"loom.v2.0.0"},
		`{"installs":[{"package":"loom","channel":"alpha"}],"cluster":{"apis":["apiextensions.k8s.io/v1/CustomResourceDefinition"]}}`:        {"loom.v1.1.0"},
		`{"installs":[{"package":"kiln"}],"cluster":{"kubernetesVersion":"1.28.0","installed":[{"package":"kiln","bundle":"kiln.v1.0.1"}]}}`: {"kiln.v1.1.0", "loom.v1.1.0"},
	}
	for request, want := range requests {
		var got []string
		for _, step := range plan(t, folder, request).GetSteps() {
			got = append(got, step.GetBundle())
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s: the folder gives %v, want %v", request, got, want)
		}
	}
	forEachKind(t, func(t *testing.T, p *publisher) {
		loaded := load(t, open(t, p.ref, Options{}))
		for request := range requests {
			wantSamePlan(t, loaded, folder, request)
		}
	})
}

func TestPublishedCatalogsThroughGRPC(t *testing.T) {
	data := testfiles.Real(t, "")
	for _, name := range []string{"v4.16", "v4.20"} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(data, "catalogs", name)
			p := startRegistry(t, false)
			p.publish(os.DirFS(dir))
			folder, served := load(t, catalog.NewSource("main", dir)), load(t, open(t, p.ref, Options{}))
			wantSameLines(t, contents(t, served), contents(t, folder))
			for pkg := range strings.FieldsSeq(packageNames(folder)) {
				wantSamePlan(t, served, folder, `{"installs":[{"package":"`+pkg+`"}],"cluster":{"kubernetesVersion":"1.25.0"}}`)
			}
		})
	}
}
