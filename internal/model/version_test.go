package model

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
)

func TestVersionOrder(t *testing.T) {
	rising := []Version{{}}
	for s := range strings.FieldsSeq("0.0.0-0 0.0.0 1.0.0-2 1.0.0-10 1.0.0-1a 1.0.0-a 1.0.0-a.1 1.0.0-a.b 1.0.0-a-b v1.0.0 1.2.0+x-y 1.10.0") {
		rising = append(rising, version(t, s))
	}
	for i, v := range rising {
		for j, w := range rising {
			same(t, v.String()+" against "+w.String(), v.Compare(w), cmp.Compare(i, j))
		}
	}
	same(t, "build metadata", version(t, "1.0.0+a").Compare(version(t, "1.0.0+bb")), 0)
	same(t, "prefix", version(t, "v1.0.0"), version(t, "1.0.0"))
	for _, s := range []string{"", "v", "1.0", "01.0.0", "1.0.0-", "1.0.0-01", "vv1.0.0", " 1.0.0"} {
		if v, err := ParseVersion(s); err == nil || !v.IsZero() {
			t.Errorf("%q gave %v, %v", s, v, err)
		}
	}
}

func TestCatalogRanges(t *testing.T) {
	const probes = "1.0.0-rc.1 1.0.0 1.0.5 1.5.0-hotfix 1.5.0 2.0.0-0 2.0.0"
	for written, want := range map[string]string{
		">= 1.0.0 < 1.5.0":      "1.0.0 1.0.5 1.5.0-hotfix",
		">=v1.5.0\t<v2.0.0":     "1.5.0 2.0.0-0",
		"1.x":                   "1.0.0 1.0.5 1.5.0-hotfix 1.5.0 2.0.0-0",
		"1.x.x":                 "1.0.0 1.0.5",
		">1.0.x <=v1.5.x":       "1.5.0-hotfix 1.5.0",
		"<1.0.0||>=2.0.0":       "1.0.0-rc.1 2.0.0",
		">1.0.5 ! 1.5.0 !2.0.0": "1.5.0-hotfix 2.0.0-0",
		"1.5.0-hotfix":          "1.5.0-hotfix",
	} {
		r, err := parseCatalogRange(written)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for s := range strings.FieldsSeq(probes) {
			if r.contains(new(version(t, s))) {
				got = append(got, s)
			}
		}
		same(t, written, strings.Join(got, " "), want)
		same(t, written+" on no version", r.contains(&Version{}), false)
	}
	for _, s := range []string{"", "x", ".x", ">=", ">>1.0.0", "1.0", "^1.x", "~1.2.x", "1.0.0 - 2.0.0", ">1.0.0 2", "1.0.0 || || 2.0.0", "1.2.3.x", ">=1.0.0, <2.0.0", "18446744073709551615.x"} {
		if _, err := parseCatalogRange(s); err == nil {
			t.Errorf("%q was accepted", s)
		}
	}
}

func TestMatchingAllocatesNothing(t *testing.T) {
	target := only(t, newBundle(`olm.package.required {"packageName":"kiln","versionRange":"<1.0.0-rc.2 || >=1.0.0-rc.10 <2.0.0"}`)).Target
	b := NewBundle(new(bundleSpec("kiln", "1.0.0-rc.11")), nil)
	matches := false
	same(t, "allocations", testing.AllocsPerRun(10, func() { matches = target.Matches(b) && b.Version.Compare(b.Version) == 0 }), 0)
	same(t, "matches", matches, true)
}

func TestRequestRanges(t *testing.T) {
	r, err := ParseRequestRange(">=1.2, <2")
	if err != nil {
		t.Fatal(err)
	}
	for s, want := range map[string]bool{"1.2.0": true, "1.9.9+build": true, "1.5.0-rc.1": false, "2.0.0": false} {
		same(t, s, r.Contains(version(t, s)), want)
	}
	anyVersion, _ := ParseRequestRange("*")
	same(t, "no version", anyVersion.Contains(Version{}), false)
	_, err = ParseRequestRange(">>1")
	mentions(t, "error", err.Error(), `">>1"`)
}

func FuzzVersion(f *testing.F) {
	f.Add("1.0.0-a.10+x", "v1.0.0-a.9")
	f.Add("1.0.0-0", "1.0.0--")
	f.Fuzz(func(t *testing.T, a, b string) {
		v, errV := ParseVersion(a)
		w, errW := ParseVersion(b)
		_, theirErr := semver.Parse(strings.TrimPrefix(a, "v"))
		same(t, "valid", errV == nil, theirErr == nil)
		if errV == nil && errW == nil {
			same(t, "order", v.Compare(w), semver.MustParse(v.String()).Compare(semver.MustParse(w.String())))
		}
	})
}

// plainRange matches the ranges of which blang/semver drops or mangles nothing.
var plainRange = func() *regexp.Regexp {
	const comparison = `((<|<=|>|>=|=|==|!=) *|!?)\d+\.(x|x\.x|\d+\.(x|\d+([-+][-+.0-9a-w]+)?))`
	return regexp.MustCompile(`^` + comparison + `( +(\|\| +)?` + comparison + `)*$`)
}()

func FuzzCatalogRange(f *testing.F) {
	for _, s := range []string{">= 1.0.0 <2.0.0-rc.1 || 3.x", "<=1.2.x !1.1.0", "!=1.x", ">1.x.x", "1.0.0 || || 2.0.0"} {
		f.Add(s, "1.2.3")
	}
	huge := regexp.MustCompile(`\d{19}`) // blang/semver adds to a signed number
	f.Fuzz(func(t *testing.T, written, probe string) {
		r, err := parseCatalogRange(written)
		v, _ := ParseVersion(probe)
		got := r.contains(&v)
		if !plainRange.MatchString(written) || huge.MatchString(written) || v.IsZero() {
			return
		}
		theirs, theirErr := semver.ParseRange(written)
		if theirErr == nil && (err != nil || got != theirs(semver.MustParse(v.String()))) {
			t.Errorf("got %v, %v; blang/semver differs", got, err)
		}
	})
}

func FuzzRequestRange(f *testing.F) {
	f.Add(">=1.2, <2 || ~3.x", "1.2.3-rc.1")
	f.Fuzz(func(t *testing.T, written, probe string) {
		r, err := ParseRequestRange(written)
		v, _ := ParseVersion(probe)
		if err == nil && r.Contains(v) && v.IsZero() {
			t.Error("the zero Version is in a range")
		}
	})
}
