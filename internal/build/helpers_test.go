package build

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// bundleSpec returns a loose bundle "PACKAGE.vVERSION". Each item is a property,
// as "type value", or an entry of the constraints list, as a JSON object.
func bundleSpec(pkg, version string, items ...string) *BundleSpec {
	spec := &BundleSpec{Source: Source{pkg + ".json", 7}, Name: pkg + ".v" + version, Package: pkg, Version: version, Loose: true}
	for _, item := range items {
		if item[0] == '{' {
			spec.Constraints = append(spec.Constraints, json.RawMessage(item))
		} else {
			typ, value, _ := strings.Cut(item, " ")
			spec.Properties = append(spec.Properties, model.Property{Type: typ, Value: json.RawMessage(value)})
		}
	}
	return spec
}

func newBundle(items ...string) *model.Bundle {
	return Bundle(bundleSpec("kiln", "1.0.0", items...), nil)
}

func gvk(kind string) string { return fmt.Sprintf(`{"group":"g","version":"v1","kind":%q}`, kind) }

// addChannel adds a channel and those of its bundles that spec lacks. The first
// channel of a package is its default. An entry is a version, then any of
// "<REPLACED", "~SKIPPED", "?" for one with no bundle, and "@SKIPRANGE" last.
func addChannel(spec *Spec, pkg, name string, entries ...string) {
	known := map[string]bool{}
	for _, b := range spec.Bundles {
		known[b.Name] = true
	}
	for _, p := range spec.Packages {
		known[p.Name] = true
	}
	if !known[pkg] {
		spec.Packages = append(spec.Packages, PackageSpec{Source{pkg + ".json", 1}, pkg, name})
	}
	channel := ChannelSpec{Source: Source{pkg + ".json", 3}, Package: pkg, Name: name}
	for _, written := range entries {
		edges, skipRange, _ := strings.Cut(written, "@")
		words := strings.Fields(edges)
		e := EntrySpec{Name: pkg + ".v" + words[0], SkipRange: skipRange}
		for _, word := range words[1:] {
			switch word[0] {
			case '<':
				e.Replaces = pkg + ".v" + word[1:]
			case '~':
				e.Skips = append(e.Skips, pkg+".v"+word[1:])
			case '?':
				known[e.Name] = true
			}
		}
		channel.Entries = append(channel.Entries, e)
		if !known[e.Name] {
			known[e.Name] = true
			b := bundleSpec(pkg, words[0])
			b.Loose = false
			spec.Bundles = append(spec.Bundles, b)
		}
	}
	spec.Channels = append(spec.Channels, channel)
}

func mustBuild(t testing.TB, spec *Spec) *model.Catalog {
	t.Helper()
	c, err := Catalog("main", spec, constraint.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func cluster(t testing.TB, facts *tenonv1.Cluster) *model.Cluster {
	t.Helper()
	c, err := model.NewCluster(facts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// only returns the one constraint of a valid bundle.
func only(t testing.TB, b *model.Bundle) *model.Constraint {
	t.Helper()
	if b.Invalid != "" || len(b.Constraints) != 1 {
		t.Fatalf("got %d constraints and the fault %q, want one and none", len(b.Constraints), b.Invalid)
	}
	return b.Constraints[0]
}

func names(bundles []*model.Bundle) string {
	all := make([]string, len(bundles))
	for i, b := range bundles {
		all[i] = b.Name
	}
	return strings.Join(all, " ")
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func mentions(t testing.TB, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

type heldManifests struct{}

func (heldManifests) Read(context.Context) ([]json.RawMessage, error) {
	return nil, model.ErrSourceChanged
}

// layout shows a channel's versions in order, with "|" where its chain ends.
func layout(c *model.Channel) string {
	var words []string
	for i, e := range c.Entries {
		if i == c.Chain {
			words = append(words, "|")
		}
		words = append(words, strings.TrimSuffix(e.Bundle.Version.String(), ".0.0")+strings.Repeat("<", min(len(e.Replaces), 1)))
	}
	return strings.Join(words, " ")
}
