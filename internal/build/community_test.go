package build

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

// communitySpec reads a real catalog without the loaders, which import this package.
func communitySpec(t testing.TB) *Spec {
	root := testfiles.Real(t, "")
	files, _ := filepath.Glob(filepath.Join(root, "community", "*", "*.json"))
	if len(files) == 0 {
		t.Fatalf("%s has no community catalog", root)
	}
	spec := &Spec{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for d := json.NewDecoder(bytes.NewReader(data)); d.More(); {
			var doc struct {
				Schema, Name, Package, Image, DefaultChannel string
				Entries                                      []EntrySpec
				Properties                                   []model.Property
			}
			if err := d.Decode(&doc); err != nil {
				t.Fatal(err)
			}
			switch at := (Source{File: file}); doc.Schema {
			case "olm.package":
				spec.Packages = append(spec.Packages, PackageSpec{at, doc.Name, doc.DefaultChannel})
			case "olm.channel":
				spec.Channels = append(spec.Channels, ChannelSpec{at, doc.Package, doc.Name, doc.Entries})
			case "olm.bundle":
				spec.Bundles = append(spec.Bundles, &BundleSpec{Source: at, Name: doc.Name, Package: doc.Package, Image: doc.Image, Properties: doc.Properties})
			}
		}
	}
	return spec
}

// opm accepts this catalog, so nothing in it is invalid or broken, and each
// skipRange covers the versions that blang/semver says it does.
func TestCommunityCatalog(t *testing.T) {
	spec := communitySpec(t)
	c := mustBuild(t, spec)
	same(t, "bundles", c.BundleCount(), len(spec.Bundles))
	same(t, "findings", c.Findings(), nil)
	for _, p := range c.Packages() {
		versions := make([]semver.Version, len(p.Bundles))
		for i, b := range p.Bundles {
			same(t, b.Name, b.Invalid, "")
			versions[i] = semver.MustParse(b.Version.String())
		}
		for _, channel := range p.Channels {
			for _, e := range channel.Entries {
				for j := 0; e.SkipRange != "" && j < len(versions); j++ {
					if e.Range.Contains(p.Bundles[j].Version) != semver.MustParseRange(e.SkipRange)(versions[j]) {
						t.Errorf("%s on %s", e.SkipRange, versions[j])
					}
				}
			}
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	spec := communitySpec(b)
	for b.Loop() {
		mustBuild(b, spec)
	}
}

func BenchmarkMatchRule(b *testing.B) {
	c := mustBuild(b, communitySpec(b))
	for i := 0; b.Loop(); i++ { // a new rule each time, since a catalog remembers its matches
		target := targetOf(b, ruleLeaf(fmt.Sprint(`properties.exists(p, p.type == "olm.gvk" && p.value.kind == "Certificate") // `, i)))
		if found, err := c.Matching(b.Context(), target); err != nil || len(found) == 0 {
			b.Fatalf("%d matches, %v", len(found), err)
		}
	}
}
