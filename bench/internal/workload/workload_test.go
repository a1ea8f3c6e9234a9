package workload

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/tenon-resolver/tenon/bench/internal/answers"
	"github.com/tenon-resolver/tenon/bench/internal/deppy"
	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

const testPackages = 40

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// multiplied writes the generated catalog, which opm must accept, and loads it.
func multiplied(t *testing.T, times int) *resolver.Resolver {
	t.Helper()
	dir := t.TempDir()
	if err := Multiply(Catalog(1, testPackages), times, dir); err != nil {
		t.Fatal(err)
	}
	if packages := must(declcfg.ConvertToModel(*must(declcfg.LoadFS(t.Context(), os.DirFS(dir))))); len(packages) != times*testPackages {
		t.Fatalf("got %d packages, want %d", len(packages), times*testPackages)
	}
	return must(resolver.New([]*catalog.Catalog{must(catalog.Load(t.Context(), "test", dir))}, resolver.Options{}))
}

func TestTheSeedDecidesTheCatalog(t *testing.T) {
	if !reflect.DeepEqual(Catalog(1, testPackages), Catalog(1, testPackages)) {
		t.Error("one seed gave two catalogs")
	}
	if reflect.DeepEqual(Catalog(1, testPackages), Catalog(2, testPackages)) {
		t.Error("two seeds gave one catalog")
	}
}

func TestTheSeedDecidesTheRequests(t *testing.T) {
	ctx, r := t.Context(), multiplied(t, 1)
	draw := func(seed uint64) (texts []string) {
		w := must(NewRequests(ctx, r, seed))
		large := []*tenonv1.ResolveRequest{must(w.Large(ctx, 20))}
		for _, req := range slices.Concat(w.Single(), w.Several(5, 2, 20), large, must(w.Upgrades(ctx, 5)), must(w.Fleet(ctx, 50))) {
			texts = append(texts, req.String())
		}
		return texts
	}
	if !slices.Equal(draw(1), draw(1)) {
		t.Error("one seed gave two samples")
	}
	if slices.Equal(draw(1), draw(2)) {
		t.Error("two seeds gave one sample")
	}
}

func TestCopiesResolveAsTheOriginalDoes(t *testing.T) {
	const prefix = "copy1-"
	ctx, once, twice := t.Context(), multiplied(t, 1), multiplied(t, 2)
	withDependencies := 0
	for p := range testPackages {
		want := answers.Bundles(must(once.Resolve(ctx, install(packageName(p)))))
		if len(want) > 1 {
			withDependencies++
		}
		if got := answers.Bundles(must(twice.Resolve(ctx, install(packageName(p))))); !slices.Equal(got, want) {
			t.Errorf("beside a copy: got %v, want %v", got, want)
		}
		for i := range want {
			want[i] = prefix + want[i]
		}
		if got := answers.Bundles(must(twice.Resolve(ctx, install(prefix+packageName(p))))); !slices.Equal(got, want) {
			t.Errorf("in the copy: got %v, want %v", got, want)
		}
	}
	if withDependencies == 0 {
		t.Error("no generated package has a dependency")
	}
}

func TestFamiliesHaveTheirVerdictsAndDeadEnds(t *testing.T) {
	picks := map[string]string{
		"deep": "root.v1 free3.v3", "chain": "link0.v1 link3.v1", "wide": "wide.v4",
		"ranges": "a.v2 b.v2", "many": "package3.v5", "many-deep": "root0.v1 root3.v1",
	}
	r := must(resolver.New(nil, resolver.Options{}))
	for _, f := range Families {
		req := f.Problem(4)
		if got := must(deppy.NewProblem(req).Solve()); got != f.Satisfiable {
			t.Errorf("%s: deppy says satisfiable=%t", f.Name, got)
		}
		selected := must(r.Solve(t.Context(), req)).GetSelected()
		for _, id := range strings.Fields(picks[f.Name]) {
			if !slices.Contains(selected, id) {
				t.Errorf("%s: %s is not among %v", f.Name, id, selected)
			}
		}
	}
}
