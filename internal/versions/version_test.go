package versions

import (
	"cmp"
	"reflect"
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
	same(t, "Equal", version(t, "1.0.0+a").Equal(version(t, "1.0.0+bb")), false)
	same(t, "prefix", version(t, "v1.0.0"), version(t, "1.0.0"))
	for _, s := range []string{"", "v", "1.0", "01.0.0", "1.0.0-", "1.0.0-01", "vv1.0.0", " 1.0.0"} {
		if v, err := Parse(s); err == nil || !v.IsZero() {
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
		r, err := ParseRange(written)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for s := range strings.FieldsSeq(probes) {
			if r.Contains(version(t, s)) {
				got = append(got, s)
			}
		}
		same(t, written, strings.Join(got, " "), want)
		same(t, written+" on no version", r.Contains(Version{}), false)
	}
	for _, s := range []string{"", "x", ".x", ">=", ">>1.0.0", "1.0", "^1.x", "~1.2.x", "1.0.0 - 2.0.0", ">1.0.0 2", "1.0.0 || || 2.0.0", "1.2.3.x", ">=1.0.0, <2.0.0", "18446744073709551615.x"} {
		if _, err := ParseRange(s); err == nil {
			t.Errorf("%q was accepted", s)
		}
	}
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
	same(t, "the error has the range", strings.Contains(err.Error(), `">>1"`), true)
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
		r, err := ParseRange(written)
		v, _ := Parse(probe)
		got := r.Contains(v)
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
		v, _ := Parse(probe)
		if err == nil && r.Contains(v) && v.IsZero() {
			t.Error("the zero Version is in a range")
		}
	})
}

func FuzzPlatform(f *testing.F) {
	for _, s := range []string{"v1.31.2-eks-7f9249a", "1.28+", "4.18", "1..2"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if v, err := ParsePlatform(s, 2); err == nil {
			same(t, "as a semantic version", v, version(t, v.String()))
			suffixed, _ := ParsePlatform(v.String()+"-"+s, 2)
			same(t, "with a suffix", suffixed, v)
		}
	})
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func version(t testing.TB, s string) Version {
	t.Helper()
	v, err := Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return v
}
