package resolver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// lookupManifests is a source of two manifests, or of an error.
type lookupManifests struct{ err error }

func (m lookupManifests) Read(context.Context) ([]json.RawMessage, error) {
	return []json.RawMessage{json.RawMessage(`"service"`), json.RawMessage(`"crd"`)}, m.err
}

func lookupResolver(t *testing.T) *Resolver {
	held := func(pkg, version string, err error) *build.BundleSpec {
		return &build.BundleSpec{
			Name: pkg + ".v" + version, Package: pkg, Version: version, Loose: pkg != "kiln", Manifests: lookupManifests{err},
			Resources: []build.ResourceSpec{{API: "v1/Service", Name: "web", Namespace: "east"}, {API: "apiextensions.k8s.io/v1/CustomResourceDefinition", Name: "ovens"}},
		}
	}
	var catalogs []*catalog.Catalog
	for i, spec := range []*build.Spec{{
		Packages: []build.PackageSpec{{Name: "kiln", DefaultChannel: "stable"}},
		Channels: []build.ChannelSpec{
			{Package: "kiln", Name: "old", Entries: []build.EntrySpec{{Name: "kiln.v1.0.0"}}},
			{Package: "kiln", Name: "stable", Entries: []build.EntrySpec{{Name: "kiln.v1.0.0"}, {Name: "kiln.v2.0.0", Replaces: "kiln.v1.0.0"}}},
		},
		Bundles: []*build.BundleSpec{{Name: "kiln.v1.0.0", Package: "kiln", Version: "1.0.0", Image: "example.com/kiln"}, held("kiln", "2.0.0", nil)},
	}, {
		Bundles: []*build.BundleSpec{
			{Name: "kiln", Package: "kiln", Loose: true},
			held("moved", "1.0.0", fmt.Errorf("a.yaml: %w", model.ErrSourceChanged)), held("torn", "1.0.0", errors.New("disk failure")),
		},
	}} {
		c, err := build.Catalog([]string{"main", "extra"}[i], spec, constraint.Builtin())
		if err != nil {
			t.Fatal(err)
		}
		catalogs = append(catalogs, (*catalog.Catalog)(c))
	}
	r, err := New(catalogs, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLookups(t *testing.T) {
	r, ctx := lookupResolver(t), t.Context()
	var got []string
	catalogs, _ := r.ListCatalogs(ctx, &tenonv1.ListCatalogsRequest{})
	for _, c := range catalogs.GetCatalogs() {
		got = append(got, fmt.Sprint(c.GetName(), " ", c.GetPackageCount(), c.GetBundleCount()))
	}
	for _, name := range []string{"", "main"} {
		packages, _ := r.ListPackages(ctx, &tenonv1.ListPackagesRequest{Catalog: name})
		for _, p := range packages.GetPackages() {
			got = append(got, fmt.Sprint(p.GetCatalog(), "/", p.GetHeadBundle(), p.GetChannels()))
		}
	}
	for _, req := range []*tenonv1.GetPackageRequest{{Package: "kiln"}, {Package: "kiln", Bundle: "kiln.v1.0.0"}, {Package: "kiln", Catalog: "extra"}} {
		p, err := r.GetPackage(ctx, req)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(p.GetBundles()[0].GetName(), " ", len(p.GetBundles()), " ", p.GetChannels()[0].GetEntries()[0].GetReplaces()))
	}
	req := &tenonv1.GetManifestsRequest{Package: "kiln", Bundle: "kiln.v2.0.0", Digest: catalogs.GetCatalogs()[0].GetDigest()}
	if err := r.GetManifests(ctx, req, func(m *tenonv1.GetManifestsResponse) error {
		got = append(got, m.GetNamespace()+"/"+m.GetName()+" "+m.GetJson())
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	const want = `main 1 2
extra 3 3
main/kiln.v2.0.0[stable old]
extra/kiln[]
extra/moved.v1.0.0[]
extra/torn.v1.0.0[]
main/kiln.v2.0.0[stable old]
kiln.v2.0.0 2 kiln.v1.0.0
kiln.v1.0.0 1 kiln.v1.0.0
kiln 1 
/ovens "crd"
east/web "service"`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLookupErrors(t *testing.T) {
	r := lookupResolver(t)
	type request = tenonv1.GetManifestsRequest
	for _, tt := range []struct {
		req  *request
		code codes.Code
		want string
	}{
		{&request{}, codes.InvalidArgument, "package"},
		{&request{Package: "kiln"}, codes.InvalidArgument, "bundle"},
		{&request{Catalog: "nope", Package: "kiln"}, codes.NotFound, `"nope"`},
		{&request{Package: "tron"}, codes.NotFound, `no catalog has the package "tron"; did you mean "torn"?`},
		{&request{Catalog: "main", Package: "torn"}, codes.NotFound, `catalog main has no package "torn"`},
		{&request{Package: "kiln", Bundle: "kiln.2.0.0"}, codes.NotFound, `did you mean "kiln.v2.0.0"?`},
		{&request{Catalog: "main", Digest: "sha256:old", Package: "gone", Bundle: "gone"}, codes.FailedPrecondition, "no longer served"},
		{&request{Package: "kiln", Bundle: "kiln.v1.0.0"}, codes.FailedPrecondition, "they are in its image, example.com/kiln"},
		{&request{Package: "moved", Bundle: "moved.v1.0.0"}, codes.FailedPrecondition, "has changed"},
		{&request{Package: "torn", Bundle: "torn.v1.0.0"}, codes.Unavailable, "disk failure"},
		{&request{Package: "kiln", Bundle: "kiln.v2.0.0"}, codes.Aborted, "from send"},
	} {
		err := r.GetManifests(t.Context(), tt.req, func(*tenonv1.GetManifestsResponse) error { return status.Error(codes.Aborted, "from send") })
		if status.Code(err) != tt.code || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%v: got %v, want %s with %q", tt.req, err, tt.code, tt.want)
		}
	}
}
