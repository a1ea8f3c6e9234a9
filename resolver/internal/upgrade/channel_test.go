package upgrade

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/model"
)

// layout shows a channel as "HEAD ... | SKIPPED ...", each with ">" and its successors.
func layout(c *Channel) string {
	var words []string
	for i, e := range c.Entries {
		if i == c.Chain {
			words = append(words, "|")
		}
		words = append(words, e.Bundle.Version.String()+successors(c, e.Bundle))
	}
	return strings.ReplaceAll(strings.Join(words, " "), ".0.0", "")
}

func successors(c *Channel, from *model.Bundle) (list string) {
	for _, i := range c.Successors(from) {
		list += ">" + c.Entries[i].Bundle.Version.String()
	}
	return strings.ReplaceAll(list, ".0.0", "")
}

// shortChannel builds a channel of entries. Each is a major version, then any of
// "<REPLACED", "~SKIPPED", "?" for one with no bundle, and "@SKIPRANGE" last.
func shortChannel(t testing.TB, entries string) (*Channel, *Graph) {
	spec := &build.Spec{Packages: []build.PackageSpec{{Name: "kiln", DefaultChannel: "stable"}}}
	channel := build.ChannelSpec{Package: "kiln", Name: "stable"}
	for written := range strings.SplitSeq(entries, ",") {
		edges, skipRange, _ := strings.Cut(written, "@")
		words := strings.Fields(edges)
		bundle := bundleSpec(words[0] + ".0.0")
		entry := build.EntrySpec{Name: bundle.Name, SkipRange: skipRange}
		for _, word := range words[1:] {
			switch name := "kiln.v" + word[1:] + ".0.0"; word[0] {
			case '<':
				entry.Replaces = name
			case '~':
				entry.Skips = append(entry.Skips, name)
			}
		}
		if channel.Entries = append(channel.Entries, entry); !slices.Contains(words, "?") {
			spec.Bundles = append(spec.Bundles, bundle)
		}
	}
	spec.Channels = append(spec.Channels, channel)
	g := graphOf(t, spec)
	return g.Channel("stable"), g
}

func bundleSpec(version string) *build.BundleSpec {
	return &build.BundleSpec{Name: "kiln.v" + version, Package: "kiln", Version: version, Loose: true}
}

func graphOf(t testing.TB, spec *build.Spec) *Graph {
	t.Helper()
	c, err := build.Catalog("main", spec, nil)
	if err != nil {
		t.Fatal(err)
	}
	return NewGraph(c.Package("kiln"))
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestChannels(t *testing.T) {
	for _, tt := range []struct{ name, entries, layout, broken, stranded string }{
		{"chain", "1 <0, 2 <1, 3 <2", "3 2>3 1>2", "", ""},
		{"the chain says what is newer", "2, 1 <2", "1 2>1", "", ""},
		{"through a skipped entry", "1, 2 <1, 3 <2 ~2", "3 1>2 | 2>3", "", "1"},
		{"off the chain", "1, 2 <1, 3 ~2", "3 | 2>3 1>2", "", "1"},
		{"a self-skip is no edge", "1, 2 <1 ~2", "2 1>2", "", ""},
		{"skipRange never leads away from the head", "1 @>=1.0.0, 2 <1 @>=1.0.0, 3 <2 @>=1.0.0", "3 2>3 1>3>2", "", ""},
		{"nor down from off the chain", "1 @>=1.0.0, 2, 3 <1 ~2", "3 1>3 | 2>3", "", ""},
		{"an off-chain entry has a depth", "1, 2 <1, 3 <2, 4 <3 ~8, 8 ~9 @<4.0.0, 9 @<4.0.0", "4 3>4>8 2>3>9>8 1>2>9>8 | 9>8 8>4", "", "9"},
		{"an entry with no bundle still links", "1, 2 <1 ?, 3 <2", "3 1", "", "1"},
		{"two heads", "1, 2 <1 @>=1.0.0, 3 @<2.0.0", "3 2 1>3>2", "it has 2 heads, kiln.v2.0.0 and kiln.v3.0.0", "2"},
		{"two heads and a skipped entry", "1, 2 ~3, 3", "2 1 | 3", "2 heads", "1 3"},
		{"cycle", "1 <3, 2 <1, 3 <2", "3 2>3 1>2", "a cycle among kiln.v1.0.0, kiln.v2.0.0 and kiln.v3.0.0", ""},
		{"cycle below the head", "1 <2, 2 <1, 3 <2", "3 2>3 1>2", "a cycle among kiln.v1.0.0 and kiln.v2.0.0", ""},
		{"self-replace", "1 <1", "1", "a cycle among kiln.v1.0.0", ""},
		{"all skipped", "1 ~2, 2 ~1", "2 1>2", "a cycle", ""},
		{"no bundle on the chain", "1, 2 ~1 ?", "1", "no entry on its chain has a bundle", ""},
	} {
		c, g := shortChannel(t, tt.entries)
		same(t, tt.name, layout(c), tt.layout)
		same(t, tt.name+", again", layout(c), tt.layout)
		same(t, tt.name+", broken because "+c.Broken, strings.Contains(c.Broken, tt.broken) && (c.Broken == "") == (tt.broken == ""), true)
		var stranded []string
		for _, f := range g.Findings() {
			if f.Reason == "Stranded" {
				stranded = append(stranded, f.Bundle[len("kiln.v"):][:1])
			}
		}
		same(t, tt.name+", stranded", strings.Join(stranded, " "), tt.stranded)
	}
}

func TestSuccessorsOfAStranger(t *testing.T) {
	c, _ := shortChannel(t, "2 <1 @>=0.1.0, 4 <2 ~9 @>=2.0.0")
	for _, tt := range []struct{ name, version, want string }{
		{"kiln.v1.0.0", "", ">2"}, {"kiln.v9.0.0", "9.0.0", ">4"}, {"other", "3.0.0", ">4"}, {"other", "5.0.0", ""}, {"", "", ""},
	} {
		same(t, tt.name+" "+tt.version, successors(c, build.Bundle(&build.BundleSpec{Name: tt.name, Version: tt.version}, nil)), tt.want)
	}
}

func TestNewer(t *testing.T) {
	c, _ := shortChannel(t, "5, 9, 1 <5 ~9")
	same(t, "layout", layout(c), "1 5>1 | 9>1")
	stranger := build.Bundle(bundleSpec("3.0.0"), nil)
	same(t, "newer", []bool{c.Newer(0, c.Entries[1].Bundle), c.Newer(0, c.Entries[2].Bundle), c.Newer(1, c.Entries[0].Bundle), c.Newer(0, stranger), c.Newer(1, stranger)},
		[]bool{true, true, false, false, true})
}

func TestLooseBundles(t *testing.T) {
	c := graphOf(t, &build.Spec{Bundles: []*build.BundleSpec{bundleSpec("2.0.0"), bundleSpec("10.0.0"), bundleSpec(""), bundleSpec("9.0.0")}})
	channel := c.Channel("")
	same(t, "layout", layout(channel), "10 9>10 2>10>9 >10>9>2")
	same(t, "a stranger", successors(channel, build.Bundle(bundleSpec("3.0.0"), nil)), ">10>9")
	same(t, "findings", c.Findings(), nil)
}

// Whatever its graph, a channel offers something, and upgrades along it end.
func TestAnyGraph(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var entries []string
		n := rapid.IntRange(1, 6).Draw(rt, "entries")
		for i := 1; i <= n; i++ {
			e := fmt.Sprint(i, " <", rapid.SampledFrom([]int{i - 1, i - 1, i - 1, 0, i - 2, i + 1}).Filter(func(j int) bool { return j >= 0 }).Draw(rt, "replaces"))
			for _, j := range rapid.SliceOfN(rapid.IntRange(1, n), 0, 1).Draw(rt, "skips") {
				e += fmt.Sprint(" ~", j)
			}
			entries = append(entries, e+rapid.SampledFrom([]string{"", "@>=1.0.0", "@<3.0.0"}).Draw(rt, "range"))
		}
		c, g := shortChannel(t, strings.Join(entries, ","))
		shuffled, _ := shortChannel(t, strings.Join(rapid.Permutation(entries).Draw(rt, "order"), ","))
		if len(c.Entries) != n || c.Chain < 1 || layout(c) != layout(shuffled) || c.Broken != shuffled.Broken {
			rt.Fatalf("%s, but shuffled %s", layout(c), layout(shuffled))
		}
		stranded := func(i int) bool {
			return slices.ContainsFunc(g.Findings(), func(f model.Finding) bool { return f.Reason == "Stranded" && f.Bundle == c.Entries[i].Bundle.Name })
		}
		for i, e := range c.Entries {
			next := c.Successors(e.Bundle)
			leadsOn := slices.ContainsFunc(next, func(j int) bool { return j < c.Chain && !stranded(j) })
			backwards := i < c.Chain && slices.ContainsFunc(next, func(j int) bool { return i <= j && j < c.Chain })
			if backwards || c.Index(e.Bundle.Name) != i || !slices.IsSorted(next) || stranded(i) != (i > 0 && !leadsOn) {
				rt.Fatalf("entry %d of %s", i, layout(c))
			}
		}
	})
}
