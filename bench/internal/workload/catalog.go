// Package workload makes the catalogs, requests and bare problems that are
// timed. The same seed always gives the same work.
package workload

import (
	"fmt"
	"math/rand/v2"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// A stream keeps one kind of work the same whichever others are made.
type stream uint64

const (
	catalogStream stream = iota
	singleStream
	severalStream
	largeStream
	upgradeStream
	fleetStream
)

func (s stream) random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(s))) }

// Catalog generates a file-based catalog. Packages have about 20 versions, a few
// many more. One in four needs earlier packages, by version or by API, and the
// newest versions of one in twenty need an API that nothing provides.
func Catalog(seed uint64, packages int) declcfg.DeclarativeConfig {
	random := catalogStream.random(seed)
	var cfg declcfg.DeclarativeConfig
	versions := make([]int, packages)
	for p := range packages {
		versions[p] = 1 + int(random.ExpFloat64()*20)
		var needs []int
		if random.IntN(4) == 0 {
			// As in real catalogs, a few packages are what most others need.
			needs = random.Perm(p / 8)
			needs = needs[:min(len(needs), 1+random.IntN(3))]
		}
		firstBroken := versions[p]
		if random.IntN(20) == 0 {
			firstBroken -= 1 + random.IntN(3)
		}
		apis := 1 + random.IntN(12)

		var entries []declcfg.ChannelEntry
		for v := range versions[p] {
			b := bundle(p, v, apis)
			for i, need := range needs {
				if i%2 == 0 {
					oldest := v * versions[need] / versions[p]
					b.Properties = append(b.Properties, property.MustBuildPackageRequired(packageName(need), ">="+version(oldest)))
				} else {
					b.Properties = append(b.Properties, property.MustBuildGVKRequired(group(need), "v1", "Kind0"))
				}
			}
			if v >= firstBroken {
				b.Properties = append(b.Properties, property.MustBuildGVKRequired("absent.example.com", "v1", "Absent"))
			}
			cfg.Bundles = append(cfg.Bundles, b)

			entry := declcfg.ChannelEntry{Name: b.Name}
			if v > 0 {
				entry.Replaces = entries[v-1].Name
			}
			if v > 0 && v%5 == 0 {
				entry.SkipRange = fmt.Sprintf(">=%s <%s", version(v-5), version(v))
			}
			entries = append(entries, entry)
		}

		name := packageName(p)
		cfg.Packages = append(cfg.Packages, declcfg.Package{Schema: declcfg.SchemaPackage, Name: name, DefaultChannel: "stable"})
		cfg.Channels = append(cfg.Channels, declcfg.Channel{Schema: declcfg.SchemaChannel, Package: name, Name: "stable", Entries: entries})
		if random.IntN(3) == 0 {
			older := entries[:(len(entries)+1)/2]
			cfg.Channels = append(cfg.Channels, declcfg.Channel{Schema: declcfg.SchemaChannel, Package: name, Name: "lts", Entries: older})
		}
	}
	return cfg
}

// bundle returns version v of package p, with what it provides.
func bundle(p, v, apis int) declcfg.Bundle {
	name := packageName(p)
	properties := []property.Property{property.MustBuildPackage(name, version(v))}
	for k := range apis {
		properties = append(properties, property.MustBuildGVK(group(p), "v1", fmt.Sprint("Kind", k)))
	}
	properties = append(properties, property.MustBuildCSVMetadata(v1alpha1.ClusterServiceVersion{
		Spec: v1alpha1.ClusterServiceVersionSpec{
			MinKubeVersion: "1.25.0",
			InstallModes:   []v1alpha1.InstallMode{{Type: v1alpha1.InstallModeTypeAllNamespaces, Supported: true}},
		},
	}))
	return declcfg.Bundle{
		Schema:     declcfg.SchemaBundle,
		Package:    name,
		Name:       name + ".v" + version(v),
		Image:      "registry.example.com/" + name + ":v" + version(v),
		Properties: properties,
	}
}

func packageName(p int) string { return fmt.Sprintf("operator-%03d", p) }
func group(p int) string       { return packageName(p) + ".example.com" }
func version(v int) string     { return fmt.Sprintf("1.%d.0", v) }
