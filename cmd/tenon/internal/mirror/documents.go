package mirror

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tenon-resolver/tenon/internal/fbcdoc"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Catalog is what a mirror keeps of one catalog.
type Catalog struct {
	Name      string
	Packages  []string          // sorted
	Documents []json.RawMessage // those of a file-based catalog, by package

	shared  []string // documents of no package
	refused []string // a note for each channel that opm would refuse
}

// add writes a package out. It fetches the bundles that it has not yet.
func (c *Catalog) add(ctx context.Context, source Source, p *part) error {
	name := p.Package.Name
	channels, refused := p.cut()
	for _, channel := range refused {
		c.refused = append(c.refused, fmt.Sprintf("opm will refuse channel %s of %s, as it would in catalog %s: its edges do not make one chain of the bundles that are needed",
			text.Printable(channel), text.Printable(name), c.Name))
	}
	c.Packages = append(c.Packages, name)
	c.Documents = append(c.Documents, fbcdoc.Package(name, channels[0].Name))
	var deprecations fbcdoc.Deprecations
	deprecations.Add("olm.package", "", p.Package.Deprecation)
	kept := map[string]*tenonv1.ChannelEntry{}
	for _, channel := range channels {
		var entries []fbcdoc.Entry
		for _, e := range channel.Entries {
			entries, kept[e.Bundle] = append(entries, fbcdoc.Entry{Name: e.Bundle, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange}), e
		}
		c.Documents = append(c.Documents, fbcdoc.Channel(name, channel.Name, entries))
		deprecations.Add("olm.channel", channel.Name, channel.Deprecation)
	}
	for _, b := range slices.Backward(p.Bundles) {
		if kept[b.Name] == nil {
			continue
		}
		fetched, err := p.fetch(ctx, source, b.Name)
		if err != nil {
			return err
		}
		c.Documents, c.shared = append(c.Documents, json.RawMessage(fetched[0])), append(c.shared, fetched[1:]...)
		deprecations.Add("olm.bundle", b.Name, kept[b.Name].Deprecation)
	}
	if deprecations = slices.DeleteFunc(deprecations, func(d fbcdoc.Deprecation) bool { return d.Message == "" }); len(deprecations) > 0 {
		c.Documents = append(c.Documents, deprecations.Document(name))
	}
	return nil
}

// finish adds the documents that bundles share.
func (c *Catalog) finish() {
	slices.Sort(c.shared)
	for _, doc := range slices.Compact(c.shared) {
		c.Documents = append(c.Documents, json.RawMessage(doc))
	}
}

// fetch returns a bundle's document, and then those that it may use.
func (p *part) fetch(ctx context.Context, source Source, bundle string) ([]string, error) {
	if p.documents[bundle] == nil {
		resp, err := source.GetPackage(ctx, &tenonv1.GetPackageRequest{Catalog: p.Package.Catalog, Package: p.Package.Name, Bundle: bundle, WithDocuments: true})
		if err != nil {
			return nil, err
		}
		if resp.Digest != p.Digest {
			return nil, changed(p.Package.Catalog)
		}
		p.documents[bundle] = resp.Documents
	}
	return p.documents[bundle], nil
}

// Images returns the images of the bundles in some documents, and those related
// to them, sorted.
func Images(documents []json.RawMessage) ([]string, error) {
	images := map[string]bool{}
	for _, raw := range documents {
		var doc struct {
			Image         string
			RelatedImages []struct{ Image string }
		}
		if err := json.Unmarshal(raw, &doc); err != nil {
			return nil, err
		}
		images[doc.Image] = true
		for _, related := range doc.RelatedImages {
			images[related.Image] = true
		}
	}
	delete(images, "")
	return slices.Sorted(maps.Keys(images)), nil
}
