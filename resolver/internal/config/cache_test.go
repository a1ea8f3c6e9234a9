package config_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

const sizeOne = `{"defaults": {"size": 1}}`

// sizeAfterChange merges b, changes its defaults, and merges it again in the
// next request. A size of 1 shows that it was not compiled again.
func sizeAfterChange(t *testing.T, b *model.Bundle, first, next *config.Shared) float64 {
	in := input(b, request(nil))
	must(first.Merge(t.Context(), in))
	b.Config.Defaults = []byte(`{"size": 2}`)
	return valuesOf(must(next.Merge(t.Context(), in)).Config).GetValues().GetFields()["size"].GetNumberValue()
}

func TestBundlesCompileOnce(t *testing.T) {
	served, copied := kiln(sizeOne), kiln(sizeOne)
	cache := config.NewCache([]*model.Catalog{served.Catalog, copied.Catalog})
	compile := func(req *tenonv1.ResolveRequest) *config.Shared { return must(config.Compile(req, cache)) }
	properties := []*tenonv1.Property{{Type: "tenon.config"}}
	inline := compile(&tenonv1.ResolveRequest{Bundles: []*tenonv1.Bundle{{Properties: properties}}})
	stored := compile(&tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Properties: properties}}}})
	for name, size := range map[string]float64{
		"served, in two requests": sizeAfterChange(t, served, compile(request(nil)), inline),
		"a copy of a served one":  sizeAfterChange(t, new(*copied), stored, inline),
		"inline":                  sizeAfterChange(t, kiln(sizeOne), inline, inline),
		"stored":                  sizeAfterChange(t, kiln(sizeOne), stored, stored),
	} {
		if size != 1 {
			t.Errorf("%s: compiled twice", name)
		}
	}
}

func TestCacheKeepsNothingOfARequest(t *testing.T) {
	served := kiln(sizeOne)
	cache := config.NewCache([]*model.Catalog{served.Catalog})
	b := kiln(sizeOne)
	b.Catalog = served.Catalog // as stored facts have it
	kept := weak.Make(b.Config)
	must(must(config.Compile(request(nil), cache)).Merge(t.Context(), input(b, request(nil))))
	if runtime.GC(); kept.Value() != nil {
		t.Error("the request's bundle is still held")
	}
	runtime.KeepAlive(cache)
}

func TestReaching(t *testing.T) {
	req := parseRequest(t, `
installs: [{package: kiln, config: [{name: mine}]}]
sharedConfig:
- {name: other, packages: [loom]}
- {name: all}
- {name: never, when: 'bundle.package == "loom"'}
- {name: broken, when: 'int(bundle.package) == 1'}
- {name: holds, when: 'bundle.package == "kiln"'}`)
	got := must(must(config.Compile(req, noCatalogs)).Reaching(t.Context(), input(kiln(""), req)))
	if want := []int{1, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReadsAPIs(t *testing.T) {
	for rule, want := range map[string]bool{"": false, `bundle.package == "apis"`: false, "size(cluster.apis) > 0": true} {
		req := request([]*tenonv1.ConfigLayer{{Name: "always"}, {Name: "sometimes", When: rule}})
		if got := must(config.Compile(req, noCatalogs)).ReadsAPIs(); got != want {
			t.Errorf("%q: got %v", rule, got)
		}
	}
}

func TestWhatIsReadFromDiskIsKeptWithinALimit(t *testing.T) {
	shared, reads, gone := compile(request(nil)), 0, errors.New("it is gone")
	onDisk := func(size int, faults ...error) config.Input {
		b, whole := kiln("{}"), kiln(toJSON(object{"defaults": object{"text": strings.Repeat("x", size)}}))
		b.Config.Reread = func() (*model.Bundle, error) {
			if reads++; reads <= len(faults) {
				return nil, faults[reads-1]
			}
			return whole, nil
		}
		return input(b, request(nil))
	}
	small, large := onDisk(1, gone), onDisk(8<<20)
	for i, step := range []struct {
		in    config.Input
		err   error
		reads int
	}{{small, gone, 1}, {small, nil, 2}, {small, nil, 2}, {large, nil, 3}, {large, nil, 3}, {small, nil, 4}} {
		if _, err := shared.Merge(t.Context(), step.in); !errors.Is(err, step.err) || reads != step.reads {
			t.Fatalf("step %d: got the error %v after %d reads, want %v after %d", i, err, reads, step.err, step.reads)
		}
	}
}
