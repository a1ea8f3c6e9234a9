package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
)

func tidySpec() *Spec {
	spec := &Spec{Bundles: []*BundleSpec{bundleSpec("kiln", "2.0.0", "olm.gvk "+gvk("A"), `{`+needsLoom+`}`)}}
	spec.Bundles[0].Loose = false
	addChannel(spec, "kiln", "stable", "1.0.0", "2.0.0 <1.0.0")
	addChannel(spec, "kiln", "beta", "3.0.0")
	return spec
}

func findings(c *model.Catalog) string {
	var lines []string
	for _, f := range c.Findings() {
		lines = append(lines, f.Reason+": "+f.Message)
	}
	return strings.Join(lines, "\n")
}

// snapshot is all that a catalog shows.
func snapshot(c *model.Catalog) string {
	s := fmt.Sprintln(c.Digest(), c.Findings())
	for _, p := range c.Packages() {
		whole, _ := model.PackageTarget(p.Name, "")
		preferred, _ := c.Matching(context.Background(), whole)
		s += fmt.Sprintln(p.Name, p.Deprecation, p.Provides, names(preferred))
		for _, channel := range p.Channels {
			s += fmt.Sprintln(channel.Name, layout(channel), channel.Deprecation)
		}
		for _, b := range p.Bundles {
			s += fmt.Sprintln(b.Name, b.Image, b.File, b.Invalid, b.Deprecation, describe(b))
		}
	}
	return s
}

func shuffle[T any](r *rand.Rand, items []T) {
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func TestFaultyCatalogs(t *testing.T) {
	elsewhere := Source{"other.json", 9}
	again := func(s *Spec, image string) {
		b := new(*s.Bundles[0])
		b.Source, b.Image = elsewhere, image
		s.Bundles = append(s.Bundles, b)
	}
	for _, tt := range []struct {
		spoil                     func(*Spec)
		finding, channel, invalid string // channel is the default; invalid is about kiln 2.0.0
	}{
		{func(*Spec) {}, "", "stable", ""},
		{func(s *Spec) { s.Packages = nil }, `ChannelGraph: the package has no olm.package document; the default is "beta"`, "beta", ""},
		{func(s *Spec) { s.Packages[0].DefaultChannel = "" }, "names no default channel", "beta", ""},
		{func(s *Spec) { s.Packages[0].DefaultChannel = "gone" }, "the default channel gone does not exist", "beta", ""},
		{func(s *Spec) { s.Packages = append(s.Packages, PackageSpec{elsewhere, "kiln", "beta"}) }, "with different content, in kiln.json:1 and other.json:9", "beta", ""},
		{func(s *Spec) { s.Packages = append(s.Packages, PackageSpec{elsewhere, "bare", "x"}) }, "the package has no bundle", "stable", ""},
		{func(s *Spec) { addChannel(s, "kiln", "void", "7.0.0 ?") }, "BundleNotFound: channel void lists kiln.v7.0.0", "stable", ""},
		{func(s *Spec) { addChannel(s, "kiln", "stable", "2.0.0 <1.0.0") }, "channel stable is defined twice", "stable", ""},
		{func(s *Spec) { addChannel(s, "kiln", "stable", "2.0.0") }, "lists kiln.v2.0.0 twice, with different edges", "stable", ""},
		{func(s *Spec) { s.Channels = s.Channels[:1] }, "kiln.v3.0.0 is in no channel", "stable", ""},
		{func(s *Spec) { s.Channels[0].Entries[1].SkipRange = "<2.0" }, "InvalidSkipRange: in channel stable, the skipRange of kiln.v2.0.0", "stable", ""},
		{func(s *Spec) { again(s, "") }, "DuplicateBundle: kiln.v2.0.0 is defined twice, with the same content", "stable", ""},
		{func(s *Spec) { again(s, "rebuilt") }, "DuplicateBundle", "stable", "with different content, in kiln.json:7 and other.json:9"},
		{func(s *Spec) { s.Bundles[0].Properties[0].Type = "olm.gvk.requried" }, "SuspiciousProperty", "stable", ""},
		{func(s *Spec) { s.Deprecations = []DeprecationSpec{{Package: "kiln", Channel: "gone"}} }, "olm.deprecations names gone", "stable", ""},
		{func(s *Spec) { s.Findings = []model.Finding{{Reason: "Loader", Message: "saw it"}} }, "Loader: saw it", "stable", ""},
	} {
		spec := tidySpec()
		tt.spoil(spec)
		c := mustBuild(t, spec)
		p := c.Package("kiln")
		mentions(t, "findings", findings(c), tt.finding)
		same(t, tt.finding, fmt.Sprintln(p.Channels[0].Name, layout(p.Channel("stable")), c.BundleCount(), len(c.Packages())), tt.channel+" 2< 1 3 1\n")
		mentions(t, tt.finding, p.Bundle("kiln.v2.0.0").Invalid, tt.invalid)
		for seed := range uint64(8) {
			r := rand.New(rand.NewPCG(seed, 0))
			shuffle(r, spec.Packages)
			shuffle(r, spec.Channels)
			shuffle(r, spec.Bundles)
			same(t, tt.finding+", shuffled", snapshot(mustBuild(t, spec)), snapshot(c))
		}
	}
}

func TestUnusableCatalogs(t *testing.T) {
	schema := func(file, value string) SchemaSpec {
		return SchemaSpec{Source{file, 1}, "urn:a", json.RawMessage(value)}
	}
	c := mustBuild(t, &Spec{Schemas: []SchemaSpec{schema("a", `{"type": "object"}`), schema("b", `{"type":"object"}`)}})
	same(t, "equal schemas", string(c.Schema("urn:a")), `{"type":"object"}`)
	same(t, "no catalog", (*model.Catalog)(nil).Schema("urn:a"), nil)
	_, err := Catalog("main", &Spec{Schemas: []SchemaSpec{schema("b", `{}`), schema("a", `true`)}}, constraint.Builtin())
	mentions(t, "rival schemas", fmt.Sprint(err), "in a:1 and b:1")

	spec := &Spec{}
	for i := range (512<<10)/16_000 + 1 {
		spec.Bundles = append(spec.Bundles, bundleSpec("kiln", fmt.Sprint(i, ".0.0"), "olm.constraint "+ruleLeaf(fmt.Sprintf("%16000d > 0", i))))
	}
	if _, err = Catalog("main", spec, constraint.Builtin()); !errors.Is(err, model.ErrTooCostly) {
		t.Errorf("too many rules gave %v", err)
	}
}

func TestDigest(t *testing.T) {
	digestAfter := func(change func(*Spec)) string {
		spec := tidySpec()
		change(spec)
		return mustBuild(t, spec).Digest()
	}
	base := digestAfter(func(*Spec) {})
	mentions(t, "form", base, "sha256:")
	same(t, "respelt and moved", digestAfter(func(s *Spec) {
		s.Bundles[0].Properties[0].Value = json.RawMessage("{ \"kind\": \"\\u0041\",\n \"version\":\"v1\", \"group\":\"g\" }")
		s.Bundles[0].Source, s.Channels[0].Source, s.Packages[0].Source = Source{"x", 1}, Source{"y", 2}, Source{"z", 3}
		slices.Reverse(s.Channels[0].Entries)
	}), base)
	seen := []string{base}
	for i, change := range []func(*Spec){
		func(s *Spec) { s.Packages[0].DefaultChannel = "beta" },
		func(s *Spec) { s.Channels[1].Name = "edge" },
		func(s *Spec) { s.Channels[0].Entries[0].Replaces = "old" },
		func(s *Spec) { s.Channels[0].Entries[0].Skips = []string{"old"} },
		func(s *Spec) { s.Channels[0].Entries[0].SkipRange = "old" },
		func(s *Spec) { s.Bundles[0].Image = "other" },
		func(s *Spec) { s.Bundles[0].Version = "2.0.1" },
		func(s *Spec) { s.Bundles[0].Invalid = "torn" },
		func(s *Spec) { s.Bundles[0].Properties[0].Type = "other" },
		func(s *Spec) { s.Bundles[0].Properties[0].Value = json.RawMessage(gvk("B")) },
		func(s *Spec) { s.Bundles[0].Constraints = nil },
		func(s *Spec) { s.Bundles[0].Manifests = heldManifests{} },
		func(s *Spec) { s.Bundles[0].Manifests, s.Bundles[0].ManifestsDigest = heldManifests{}, []byte{1} },
		func(s *Spec) {
			s.Bundles[0].Manifests, s.Bundles[0].Resources = heldManifests{}, []ResourceSpec{{API: "v1/Pod"}}
		},
		func(s *Spec) { s.Deprecations = []DeprecationSpec{{Package: "kiln"}} },
		func(s *Spec) { s.ConstraintTypes = []ConstraintTypeSpec{{Name: "a", Match: "true"}} },
		func(s *Spec) { s.Schemas = []SchemaSpec{{ID: "a", Value: json.RawMessage("true")}} },
	} {
		got := digestAfter(change)
		if slices.Contains(seen, got) {
			t.Errorf("change %d gives a digest seen before", i)
		}
		seen = append(seen, got)
	}
}

// Callers store digests, so this one, from the first release, must never change.
func TestDigestIsStable(t *testing.T) {
	spec := tidySpec()
	spec.Bundles = append(spec.Bundles, bundleSpec("loom", "v1.0.0-rc.1+b", `olm.package {"version":"1.0.0-rc.1+b"}`, `olm.maxOpenShiftVersion 4.10`,
		`acme.text {"a":"\t\r\n\u00e9\/\ud800", "a b":[1.0,1E2,-0], "c":1, "c":2, "\uffff":0, "\ud83d\ude00":0}`, `acme.torn {`))
	spec.ConstraintTypes = []ConstraintTypeSpec{{Name: "acme.any", Match: "true"}}
	spec.Schemas = []SchemaSpec{{ID: "a", Value: json.RawMessage(`{"type": "number", "maximum": 1.50}`)}}
	same(t, "digest", mustBuild(t, spec).Digest(), "sha256:115d350e2ef40ffdfcfeb96d3bbf5d25854642361db3606bc434791178fd34b5")
}

func TestDeprecations(t *testing.T) {
	spec := tidySpec()
	spec.Deprecations = []DeprecationSpec{
		{Package: "kiln", Message: "Use oven.\n"}, {Package: "kiln", Channel: "beta"},
		{Package: "kiln", Bundle: "kiln.v1.0.0", Message: "Slow."}, {Package: "kiln", Bundle: "kiln.v1.0.0", Message: "Leaks."},
	}
	p := mustBuild(t, spec).Package("kiln")
	same(t, "messages", []string{p.Deprecation, p.Channel("beta").Deprecation, p.Channel("stable").Deprecation, p.Bundle("kiln.v1.0.0").Deprecation},
		[]string{"Use oven.", "no reason is given", "", "Leaks. Slow."})
}

// Enough bundles for several goroutines, which must share what is equal.
func TestEqualConstraintsAreOnePointer(t *testing.T) {
	spec := &Spec{}
	for i := range 3 * bundlesPerWorker {
		b := bundleSpec(fmt.Sprint("p", i), "1.0.0", `olm.package.required {"packageName":`+strings.Repeat(" ", i%3)+`"loom"}`,
			`olm.constraint {"package":{"packageName":"loom"}}`, `olm.csv.metadata {"nativeAPIs":[`+gvk("N")+`]}`)
		b.Manifests, b.Resources = heldManifests{}, []ResourceSpec{{API: "v1/Pod"}, {API: "operators.coreos.com/v1alpha1/ClusterServiceVersion"}}
		spec.Bundles = append(spec.Bundles, b)
	}
	packages := mustBuild(t, spec).Packages()
	for _, p := range packages {
		if !slices.Equal(p.Bundles[0].Constraints, packages[0].Bundles[0].Constraints) || len(p.Targets) != 1 {
			t.Fatalf("%s has constraints or targets of its own", p.Name)
		}
		same(t, "resource APIs", p.ResourceAPIs, []model.API{"g/v1/N", "v1/Pod"})
	}
}
