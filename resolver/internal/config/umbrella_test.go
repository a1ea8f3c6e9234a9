package config_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/helm"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

var (
	helmCharts = flag.Int("helm.charts", 40, "generated umbrella charts to compare with Helm")
	helmSeed   = flag.Uint64("helm.seed", 1, "the seed of those, and of the values for real ones")
)

// umbrella is a chart with subcharts, for both tenon and Helm.
type umbrella struct {
	dir    string
	bundle *model.Bundle
}

// loadUmbrella gives the chart in dir a template that prints its values.
func loadUmbrella(t *testing.T, dir string) umbrella {
	writeFile(t, filepath.Join(dir, "templates/values.yaml"), printingTemplate)
	b := (*model.Catalog)(must(catalog.Load(t.Context(), "charts", dir))).Packages()[0].Bundles[0]
	if b.Invalid != "" {
		t.Fatal(b.Invalid)
	}
	return umbrella{dir, b}
}

// release returns the values that the schemas get, or nil if Helm would not get that far.
func (u umbrella) release(overrides object) object {
	release, err := helm.NewUmbrella(must(helm.Read(u.bundle.Config.Defaults, u.bundle.Config.Subcharts))).Release(schema.NewBudget(context.Background()), overrides)
	if err != nil {
		return nil
	}
	return release.Values
}

// compare has Helm judge the overrides that tenon makes of some layers, and returns the verdict.
func (u umbrella) compare(t *testing.T, shared object, own ...object) (valid bool) {
	t.Helper()
	const unchecked = "--skip-schema-validation"
	var layers []*tenonv1.ConfigLayer
	var files []string
	for i, values := range own {
		layers, files = append(layers, layer(fmt.Sprint(i), values)), append(files, toJSON(values))
	}
	got := configure(t, u.bundle, request([]*tenonv1.ConfigLayer{layer("shared", shared)}, layers...))
	overrides := valuesOf(got.Config).GetOverrides().AsMap()
	given := fmt.Sprintf("shared %s, own %s, overrides %s", toJSON(shared), files, toJSON(overrides))

	values, complaint := helmValues(t, u.dir, []string{toJSON(overrides)})
	if valid = values != nil; valid != (len(got.Problems) == 0) {
		t.Errorf("%s: tenon finds %q, and Helm %q", given, got.Problems, complaint)
	}
	if !valid {
		values, _ = helmValues(t, u.dir, []string{toJSON(overrides)}, unchecked)
	}
	if ours := u.release(overrides); !reflect.DeepEqual(values, ours) {
		t.Errorf("%s: Helm computes %s", given, difference(values, ours))
	}
	if len(shared) > 0 {
		return valid
	}
	// Where a null deletes nothing Helm keeps it, or fails if it stands for a section.
	if direct, _ := helmValues(t, u.dir, files, unchecked); direct != nil && !reflect.DeepEqual(withoutNulls(direct), withoutNulls(values)) {
		t.Errorf("%s: from the files, Helm computes %s", given, difference(withoutNulls(direct), withoutNulls(values)))
	}
	return valid
}

func withoutNulls(values object) object {
	rest := object{}
	for name, value := range values {
		if inner, ok := value.(object); ok {
			rest[name] = withoutNulls(inner)
		} else if value != nil {
			rest[name] = value
		}
	}
	return rest
}

func TestHelmAgreesOnRealUmbrellas(t *testing.T) {
	needHelm(t)
	for name, base := range map[string]string{"cluster-aws": awsValues, "prometheus": "{}"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(testfiles.Real(t, "umbrella/"+name))); err != nil {
				t.Fatal(err)
			}
			u, least := loadUmbrella(t, dir), must(decode.Values("base", []byte(base))).AsMap()
			if !u.compare(t, nil, least) || !u.compare(t, object{"global": object{"fleet": "eu"}}, least) {
				t.Error("the least values are refused")
			}
			random, all := rand.New(rand.NewPCG(*helmSeed, 1)), u.release(least)
			for range 2 * *helmChanges {
				u.compare(t, nil, least, changeOne(random, all))
			}
		})
	}
}

func TestHelmAgreesOnGeneratedUmbrellas(t *testing.T) {
	needHelm(t)
	for i := range uint64(*helmCharts) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			g := generator{rand.New(rand.NewPCG(*helmSeed, i)), map[string]string{}}
			shape := g.chart("", "top", 0)
			u := loadUmbrella(t, testfiles.Write(t, t.TempDir(), g.files))
			u.compare(t, nil, g.values(shape))
			u.compare(t, g.values(shape), g.values(shape))
			if t.Failed() {
				for _, name := range slices.Sorted(maps.Keys(g.files)) {
					t.Logf("%s: %s", name, g.files[name])
				}
			}
		})
	}
}

// generator makes charts and values from so few keys that they meet.
type generator struct {
	*rand.Rand
	files map[string]string
}

// sections has the shape of each subchart, by alias.
type sections map[string]sections

func pick[T any](g generator, among ...T) T { return among[g.IntN(len(among))] }

// chart writes a chart's files. JSON is YAML.
func (g generator) chart(dir, name string, depth int) sections {
	shape, dependencies := sections{}, []object{}
	for i := range []int{1 + g.IntN(2), g.IntN(3), 0}[depth] {
		sub := fmt.Sprintf("%c%d", 's'+depth, i)
		below := g.chart(dir+"charts/"+sub+"/", sub, depth+1)
		for _, alias := range pick(g, []string{""}, []string{""}, []string{sub + "x"}, []string{"", sub + "x"}, nil) {
			section := cmp.Or(alias, sub)
			shape[section] = below
			dependencies = append(dependencies, object{
				"name": sub, "version": "1.x", "alias": alias,
				"condition":     pick(g, "", section+".use", "a.use,"+section+".use", "global.use"),
				"tags":          pick(g, nil, []string{"a"}, []string{"a", "b"}),
				"import-values": pick(g, nil, nil, []any{"a"}, []any{object{"child": "a", "parent": pick(g, "b", "a.b", ".", "global")}}),
			})
		}
		if shape[sub] == nil && shape[sub+"x"] == nil {
			shape[sub] = below // it is not declared
		}
	}
	metadata, defaults := object{"apiVersion": "v2", "name": name, "version": "1.0.0"}, g.values(shape)
	if len(dependencies) > 0 {
		metadata["dependencies"] = dependencies
	}
	if depth > 0 {
		defaults["exports"] = object{"a": g.plain(1)}
	}
	g.files[dir+"Chart.yaml"], g.files[dir+"values.yaml"] = toJSON(metadata), toJSON(defaults)
	if g.IntN(3) == 0 {
		g.files[dir+"values.schema.json"] = pick(g,
			`{"properties": {"b": {"type": ["object", "number"]}}}`,
			`{"properties": {"global": {"properties": {"b": false}}}}`,
			`{"properties": {"a": {"properties": {"b": false}}}}`,
			`{"required": ["a"]}`)
	}
	return shape
}

func (g generator) values(shape sections) object {
	values := g.plain(2)
	if g.IntN(2) == 0 {
		values["global"] = g.plain(2)
	}
	if g.IntN(4) == 0 {
		values["tags"] = object{pick(g, "a", "b"): pick[any](g, true, false, nil)}
	}
	for _, name := range slices.Sorted(maps.Keys(shape)) {
		if g.IntN(60) == 0 {
			values[name] = pick[any](g, nil, "text")
		} else if g.IntN(3) > 0 {
			values[name] = g.values(shape[name])
		}
	}
	return values
}

func (g generator) plain(depth int) object {
	values := object{}
	for _, name := range []string{"a", "b"} {
		if n := g.IntN(4); n < 2 && depth > 0 {
			values[name] = g.plain(depth - 1)
		} else if n == 2 {
			values[name] = pick[any](g, nil, nil, 1.0, 2.0, "text", []any{3.0})
		}
	}
	if g.IntN(4) == 0 {
		values["use"] = pick[any](g, true, true, false, nil, "text")
	}
	return values
}
