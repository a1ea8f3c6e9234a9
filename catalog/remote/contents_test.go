package remote

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
)

// contents lists all that a plan can depend on, manifests included.
func contents(t *testing.T, c *catalog.Catalog) []string {
	t.Helper()
	var lines []string
	for _, pkg := range (*model.Catalog)(c).Packages() {
		lines = append(lines, fmt.Sprintf("package %s %q", pkg.Name, pkg.Deprecation))
		for _, channel := range pkg.Channels {
			lines = append(lines, fmt.Sprintf("channel %s %d %q", channel.Name, channel.Chain, channel.Deprecation))
			for _, e := range channel.Entries {
				lines = append(lines, fmt.Sprintf("entry %s %q %q %q", e.Bundle.Name, e.Replaces, e.Skips, e.SkipRange))
			}
		}
		for _, b := range pkg.Bundles {
			lines = append(lines, fmt.Sprintf("bundle %s %s %s %v %v %v %q %q", b.Name, b.Version, b.Image, b.Provides, b.Labels, b.Resources, b.Deprecation, b.Invalid))
			for _, constraint := range b.Constraints {
				lines = append(lines, fmt.Sprintf("%s %s, %v %q", b.Name, constraint.Text, constraint.Intent, constraint.Message))
			}
			if b.Manifests == nil {
				continue
			}
			manifests, err := b.Manifests.Read(t.Context())
			if err != nil {
				t.Fatalf("manifests of %s: %v", b.Name, err)
			}
			for _, manifest := range manifests {
				lines = append(lines, fmt.Sprintf("manifest of %s: %s", b.Name, manifest))
			}
		}
	}
	return lines
}

func wantSameLines(t *testing.T, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("line %d:\n got %.500s\nwant %.500s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d lines, want %d", len(got), len(want))
	}
}

func packageNames(c *catalog.Catalog) string {
	var names []string
	for _, pkg := range (*model.Catalog)(c).Packages() {
		names = append(names, pkg.Name)
	}
	return strings.Join(names, " ")
}

func TestEveryKindHoldsWhatTheFolderDoes(t *testing.T) {
	want := contents(t, load(t, catalog.NewSource("main", "testdata/catalog")))
	for _, part := range []string{"manifest of loom.v1.1.0", "kiln.v2.0.0 needs Kubernetes 1.31.0", "Alpha ends soon."} {
		if !strings.Contains(strings.Join(want, "\n"), part) {
			t.Fatalf("the folder lacks %q", part)
		}
	}
	forEachKind(t, func(t *testing.T, p *publisher) {
		wantSameLines(t, contents(t, load(t, open(t, p.ref, Options{}))), want)
	})
}
