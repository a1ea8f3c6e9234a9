package bundledir

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// fallbackChannel holds the bundles of a package that names no channel at all.
const fallbackChannel = "stable"

// AddPackages adds bundles to spec, with the packages and channels that they imply.
func AddPackages(spec *build.Spec, bundles []*Bundle) {
	neighbours := map[string]string{} // a package for each package folder
	for _, b := range bundles {
		if b.spec.Package != "" {
			neighbours[path.Dir(b.versionFolder())] = b.spec.Package
		}
	}
	packages := map[string][]*Bundle{}
	for _, b := range bundles {
		b.identify(neighbours)
		packages[b.spec.Package] = append(packages[b.spec.Package], b)
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		addPackage(spec, name, dropDuplicates(spec, packages[name]))
	}
}

// versionFolder returns the folder that is usually named for b's version.
func (b *Bundle) versionFolder() string {
	if path.Base(b.dir) == "bundle" {
		return path.Dir(b.dir)
	}
	return b.dir
}

// identify gives b its olm.package property. An invalid bundle that could not
// say what it is gets the package, version and name that its place suggests, so
// that asking for it finds the fault and not an older version.
func (b *Bundle) identify(neighbours map[string]string) {
	folder := b.versionFolder()
	if b.spec.Package == "" {
		b.spec.Package = cmp.Or(neighbours[path.Dir(folder)], path.Base(path.Dir(folder)))
		if b.spec.Package == "." {
			b.spec.Package = path.Base(b.dir)
		}
	}
	if b.version.IsZero() {
		b.version, _ = versions.Parse(path.Base(folder))
	}
	if b.spec.Name == "" {
		b.spec.Name = b.spec.Package + ".v" + strings.TrimPrefix(path.Base(folder), "v")
	}
	b.edges.Name = b.spec.Name
	if !b.version.IsZero() {
		own := property.OfPackage(b.spec.Package, b.version.String(), b.writtenRelease)
		b.spec.Properties = slices.DeleteFunc(b.spec.Properties, func(p model.Property) bool { return property.Equal(p, own) })
		b.spec.Properties = slices.Insert(b.spec.Properties, 0, own)
	}
}

// dropDuplicates keeps one bundle of each name: the one in a folder named for
// its version, else the first.
func dropDuplicates(spec *build.Spec, bundles []*Bundle) []*Bundle {
	var kept []*Bundle
	positions := map[string]int{}
	for _, b := range bundles {
		at, again := positions[b.spec.Name]
		if !again {
			positions[b.spec.Name] = len(kept)
			kept = append(kept, b)
			continue
		}
		if b.inOwnFolder() && !kept[at].inOwnFolder() {
			b, kept[at] = kept[at], b
		}
		spec.Findings = append(spec.Findings, model.Finding{
			Reason: tenonv1.ReasonDuplicateBundle, Package: b.spec.Package, Bundle: b.spec.Name, File: b.spec.File,
			Message: fmt.Sprintf("%s and %s both hold the bundle %s; the first is used", kept[at].dir, b.dir, b.spec.Name),
		})
	}
	return kept
}

func (b *Bundle) inOwnFolder() bool {
	return strings.TrimPrefix(path.Base(b.versionFolder()), "v") == b.version.String()
}

func addPackage(spec *build.Spec, name string, bundles []*Bundle) {
	slices.SortFunc(bundles, func(a, b *Bundle) int {
		return cmp.Or(a.version.Compare(b.version), a.release.Compare(b.release), cmp.Compare(a.spec.Name, b.spec.Name))
	})
	source := bundles[len(bundles)-1].spec.Source
	defaultChannel := defaultChannelOf(bundles)
	spec.Packages = append(spec.Packages, build.PackageSpec{Source: source, Name: name, DefaultChannel: defaultChannel})
	if templates := bundles[len(bundles)-1].settings.Templates; templates != "" {
		spec.Findings = append(spec.Findings, model.Finding{
			Reason: tenonv1.ReasonChannelGraph, Package: name, File: templates,
			Message: "its channels are a guess from its bundle directories: the published ones come from " + templates +
				", so check what 'opm alpha render-template' makes of those",
		})
	}

	hasEdges := slices.ContainsFunc(bundles, func(b *Bundle) bool {
		return b.edges.Replaces != "" || len(b.edges.Skips) > 0 || b.edges.SkipRange != ""
	})
	channels := map[string]build.ChannelSpec{}
	for i, b := range bundles {
		spec.Bundles = append(spec.Bundles, new(b.spec))
		for _, f := range b.findings {
			f.Package, f.Bundle = name, b.spec.Name
			spec.Findings = append(spec.Findings, f)
		}
		if len(b.channels) == 0 {
			b.channels = []string{defaultChannel}
		}
		for _, channel := range b.channels {
			entry, entries := b.edges, channels[channel].Entries
			switch {
			case hasEdges && !b.settings.byVersion:
			case len(entries) > 0:
				entry.Replaces = entries[len(entries)-1].Name
			case slices.ContainsFunc(bundles[i:], func(newer *Bundle) bool { return newer.spec.Name == entry.Replaces }):
				entry.Replaces = "" // the oldest keeps its own edge, unless that would close a cycle
			}
			channels[channel] = build.ChannelSpec{Source: b.spec.Source, Package: name, Name: channel, Entries: append(entries, entry)}
		}
	}
	for _, channel := range slices.Sorted(maps.Keys(channels)) {
		spec.Channels = append(spec.Channels, channels[channel])
	}
}

// defaultChannelOf takes the default of the newest bundle that names one that
// exists, else the newest bundle's first channel.
func defaultChannelOf(oldestFirst []*Bundle) string {
	exists := map[string]bool{}
	first := fallbackChannel
	for _, b := range oldestFirst {
		for _, channel := range b.channels {
			exists[channel], first = true, b.channels[0]
		}
		if len(b.channels) == 0 && b.defaultChannel != "" {
			exists[b.defaultChannel] = true
		}
	}
	for _, b := range slices.Backward(oldestFirst) {
		if exists[b.defaultChannel] {
			return b.defaultChannel
		}
	}
	return first
}
