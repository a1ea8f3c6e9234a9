package workload

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
)

var (
	// relating are the properties that tie one bundle to another.
	relating = []string{
		property.TypePackage, property.TypePackageRequired, property.TypeGVK, property.TypeGVKRequired,
		property.TypeConstraint, "olm.label", "olm.label.required",
	}
	// nameStart matches up to where a name begins in the JSON of such a property.
	nameStart = regexp.MustCompile(`"(packageName|name|group|label)"\s*:\s*"`)
)

// Multiply writes a catalog to dir as JSON, times over. The first copy keeps its
// names. The others have packages and APIs of their own, tied to each other as
// the originals are, so a request has the same answer whatever times is.
func Multiply(cfg declcfg.DeclarativeConfig, times int, dir string) error {
	for i := range times {
		part, name := cfg, fmt.Sprint("copy", i)
		if i > 0 {
			part = renamed(cfg, name+"-")
		}
		if err := declcfg.WriteFS(part, filepath.Join(dir, name), declcfg.WriteJSON, ".json"); err != nil {
			return err
		}
	}
	return nil
}

func renamed(cfg declcfg.DeclarativeConfig, prefix string) declcfg.DeclarativeConfig {
	var out declcfg.DeclarativeConfig
	for _, p := range cfg.Packages {
		p.Name = prefix + p.Name
		out.Packages = append(out.Packages, p)
	}
	for _, c := range cfg.Channels {
		c.Package, c.Entries = prefix+c.Package, slices.Clone(c.Entries)
		for i := range c.Entries {
			e := &c.Entries[i]
			e.Name, e.Skips = prefix+e.Name, slices.Clone(e.Skips)
			if e.Replaces != "" {
				e.Replaces = prefix + e.Replaces
			}
			for j := range e.Skips {
				e.Skips[j] = prefix + e.Skips[j]
			}
		}
		out.Channels = append(out.Channels, c)
	}
	for _, b := range cfg.Bundles {
		b.Package, b.Name, b.Properties = prefix+b.Package, prefix+b.Name, slices.Clone(b.Properties)
		for i, p := range b.Properties {
			if slices.Contains(relating, p.Type) {
				b.Properties[i].Value = nameStart.ReplaceAll(p.Value, []byte("${0}"+prefix))
			}
		}
		out.Bundles = append(out.Bundles, b)
	}
	return out
}
