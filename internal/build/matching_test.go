package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
)

func compound(form string, members ...string) string {
	return fmt.Sprintf(`{%q:{"constraints":[%s]}}`, form, strings.Join(members, ","))
}

func apiLeaf(kind string) string { return `{"gvk":` + gvk(kind) + `}` }

func ruleLeaf(rule string) string { return fmt.Sprintf(`{"cel":{"rule":%q}}`, rule) }

func targetOf(t testing.TB, value string) *model.Target {
	return only(t, newBundle("olm.constraint "+value)).Target
}

func providers(t testing.TB) *model.Catalog {
	a, b := "olm.gvk "+gvk("A"), "olm.gvk "+gvk("B")
	spec := &Spec{Bundles: []*BundleSpec{
		bundleSpec("open", "1.0.0", b), bundleSpec("open", "2.0.0", a), bundleSpec("open", "3.0.0", a, b),
		bundleSpec("pro", "1.0.0", a), bundleSpec("pro", "2.0.0", a), bundleSpec("pro", "3.0.0", a, `olm.label {"label":"fast"}`),
	}}
	addChannel(spec, "open", "stable", "1.0.0")
	addChannel(spec, "open", "edge", "3.0.0 <2.0.0", "2.0.0")
	addChannel(spec, "open", "beta", "2.0.0")
	addChannel(spec, "pro", "stable", "1.0.0", "2.0.0 <1.0.0", "3.0.0 <2.0.0 ~2.0.0")
	addChannel(spec, "plain", "stable", "1.0.0")
	return mustBuild(t, spec)
}

func TestMatchingOrder(t *testing.T) {
	c := providers(t)
	const everyA = "pro.v3.0.0 pro.v1.0.0 open.v2.0.0 open.v3.0.0 pro.v2.0.0"
	for target, want := range map[*model.Target]string{
		model.APITarget("g/v1/A"): everyA, model.APITarget("g/*/A"): everyA, model.APITarget("g/v2/A"): "", model.LabelTarget("fast"): "pro.v3.0.0",
		targetOf(t, `{"package":{"packageName":"pro"}}`):                                         "pro.v3.0.0 pro.v1.0.0 pro.v2.0.0",
		targetOf(t, `{"package":{"packageName":"pro","versionRange":"<3.0.0"}}`):                 "pro.v1.0.0 pro.v2.0.0",
		targetOf(t, compound("all", apiLeaf("B"), compound("not", apiLeaf("A"), apiLeaf("C")))):  "open.v1.0.0",
		targetOf(t, compound("not", apiLeaf("B"), `{"package":{"packageName":"plain"}}`)):        "open.v1.0.0 plain.v1.0.0 open.v3.0.0",
		targetOf(t, ruleLeaf(`properties.exists(p, p.value.version == "3.0.0")`)):                "pro.v3.0.0 open.v3.0.0",
		targetOf(t, ruleLeaf(`properties.exists(p, p.type == "olm.label") || properties[9].no`)): "pro.v3.0.0",
	} {
		got, err := c.Matching(t.Context(), target)
		same(t, target.Text, names(got), want)
		same(t, target.Text, err, nil)
	}
	same(t, "channel", c.Package("open").Bundle("open.v2.0.0").Channel.Name, "beta")
	same(t, "skipped", c.Package("pro").Bundle("pro.v2.0.0").Channel, nil)
}

// The indexes never change what matches.
func TestMatchingAgreesWithMatches(t *testing.T) {
	c := providers(t)
	leaves := []string{apiLeaf("A"), apiLeaf("B"), apiLeaf("C"), `{"package":{"packageName":"pro","versionRange":">1.0.0"}}`,
		`{"package":{"packageName":"plain"}}`, ruleLeaf("size(properties) == 3")}
	var draw func(rt *rapid.T, depth int) string
	draw = func(rt *rapid.T, depth int) string {
		if depth == 0 || rapid.Bool().Draw(rt, "leaf") {
			return rapid.SampledFrom(leaves).Draw(rt, "which")
		}
		return compound(rapid.SampledFrom([]string{"all", "any", "not"}).Draw(rt, "form"), draw(rt, depth-1), draw(rt, depth-1))
	}
	rapid.Check(t, func(rt *rapid.T) {
		target := targetOf(t, draw(rt, 3))
		bundles, _ := c.Matching(t.Context(), target)
		packages, _ := c.Holding(t.Context(), target)
		for _, p := range c.Packages() {
			for _, b := range p.Bundles {
				if want := target.Matches(b); slices.Contains(bundles, b) != want || want && !slices.Contains(packages, p) {
					rt.Fatalf("%s: %s should be %v", target.Text, b.Name, want)
				}
			}
		}
		if !slices.IsSortedFunc(packages, func(a, b *model.Package) int { return strings.Compare(a.Name, b.Name) }) || target.MetBy(func(model.API) bool { return false }) {
			rt.Fatalf("%s: unsorted, or met by nothing", target.Text)
		}
	})
}

func TestMetBy(t *testing.T) {
	const loom = `{"package":{"packageName":"loom"}}`
	for value, want := range map[string]bool{
		apiLeaf("A"): true, apiLeaf("C"): false, loom: false,
		compound("any", loom, apiLeaf("A")):                             true,
		compound("all", loom, apiLeaf("A")):                             false,
		compound("all", apiLeaf("A"), apiLeaf("B")):                     true,
		compound("all", apiLeaf("A"), compound("not", apiLeaf("C"))):    true,
		compound("all", apiLeaf("A"), compound("not", apiLeaf("B"))):    false,
		compound("any", apiLeaf("C"), compound("not", loom)):            false,
		compound("all", compound("not", compound("not", apiLeaf("A")))): true,
	} {
		same(t, value, targetOf(t, value).MetBy(func(api model.API) bool { return api == "g/v1/A" || api == "g/v1/B" }), want)
	}
}

func TestMatchingIsBounded(t *testing.T) {
	spec := &Spec{}
	for i := range 20 {
		spec.Bundles = append(spec.Bundles, bundleSpec("kiln", fmt.Sprint(i, ".0.0"), `text "`+strings.Repeat("a", 100_000)+`"`))
	}
	c := mustBuild(t, spec)
	b := c.Package("kiln").Bundles[0]
	dear := ruleLeaf(`properties[0].value.matches("^a")`) // within the limit on one bundle
	same(t, "one bundle", targetOf(t, dear).Matches(b), true)
	same(t, "rules share a limit", targetOf(t, compound("all", dear, dear, dear)).Matches(b), false)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Matching(cancelled, targetOf(t, dear))
	same(t, "cancelled", err, context.Canceled)
	for range 2 {
		if _, err := c.Holding(t.Context(), targetOf(t, dear)); !errors.Is(err, model.ErrTooCostly) {
			t.Errorf("got %v, want ErrTooCostly", err)
		}
	}
}

func TestDefinedTypes(t *testing.T) {
	user := func(pkg, typ string) *BundleSpec {
		return bundleSpec(pkg, "1.0.0", `{"type":"`+typ+`","value":{"tier":"ssd"}}`)
	}
	c := mustBuild(t, &Spec{
		ConstraintTypes: []ConstraintTypeSpec{
			{Source{"a.yaml", 1}, "acme.storage", `properties.exists(p, p.type == "acme.class" && p.value == value.tier)`},
			{Source{"a.yaml", 2}, "acme.broken", `value.`},
			{Source{"a.yaml", 3}, "acme.twice", `true`}, {Source{"b.yaml", 4}, "acme.twice", `false`},
			{Source{"a.yaml", 5}, "olm.package.required", `true`}, {Source{"a.yaml", 6}, "tenon.mine", `true`},
		},
		Bundles: []*BundleSpec{
			user("db", "acme.storage"), user("typo", "acme.storge"), user("broken", "acme.broken"), user("twice", "acme.twice"), user("mine", "tenon.mine"),
			bundleSpec("disk", "1.0.0", `acme.class "hdd"`), bundleSpec("flash", "1.0.0", `acme.class "ssd"`, `{`+needsLoom+`}`),
		},
	})
	of := func(pkg string) *model.Bundle { return c.Package(pkg).Bundles[0] }
	for _, b := range []*model.Bundle{of("db"), Bundle(user("installed", "acme.storage"), c)} {
		got, _ := c.Matching(t.Context(), only(t, b).Target)
		same(t, b.Name, names(got), "flash.v1.0.0")
	}
	same(t, "without its catalog", only(t, Bundle(user("db", "acme.storage"), nil)).Kind, model.Unknown)
	same(t, "a built-in stays", only(t, of("flash")).Target.Package, "loom")
	same(t, "a reserved name", only(t, of("mine")).Kind, model.Unknown)
	mentions(t, "typo", only(t, of("typo")).Text, "did you mean acme.storage?")
	mentions(t, "broken", of("broken").Invalid, "its definition is broken")
	mentions(t, "twice", of("twice").Invalid, "b.yaml:4 and a.yaml:3")
	same(t, "findings", len(c.Findings()), 4)
}

func TestMatchingAllocatesNothing(t *testing.T) {
	target := only(t, newBundle(`olm.package.required {"packageName":"kiln","versionRange":"<1.0.0-rc.2 || >=1.0.0-rc.10 <2.0.0"}`)).Target
	b := Bundle(bundleSpec("kiln", "1.0.0-rc.11"), nil)
	matches := false
	same(t, "allocations", testing.AllocsPerRun(10, func() { matches = target.Matches(b) && b.Version.Compare(b.Version) == 0 }), 0)
	same(t, "matches", matches, true)
}

func TestTypesBelongToOneCatalog(t *testing.T) {
	types := constraint.Builtin()
	types["acme.fast"] = model.ConstraintType{Read: func(json.RawMessage, model.Compiler) (*model.Constraint, error) {
		return &model.Constraint{Kind: model.Requires, Target: model.LabelTarget("fast"), Text: "needs speed"}, nil
	}}
	user := bundleSpec("kiln", "1.0.0", `{"type":"acme.fast"}`)
	spec := &Spec{Bundles: []*BundleSpec{user}, ConstraintTypes: []ConstraintTypeSpec{{Name: "acme.fast", Match: "true"}, {Name: "acme.own", Match: "true"}}}
	c, err := Catalog("main", spec, types)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "in the catalog", only(t, c.Package("kiln").Bundles[0]).Text, "needs speed")
	same(t, "in stored facts", only(t, Bundle(user, c)).Text, "needs speed")
	mentions(t, "a document of the same name", fmt.Sprint(c.Findings()), "defines it too")
	same(t, "the set that was given", len(types), len(constraint.Builtin())+1)
	other := mustBuild(t, &Spec{Bundles: []*BundleSpec{user}})
	same(t, "in another catalog", only(t, other.Package("kiln").Bundles[0]).Kind, model.Unknown)
}
