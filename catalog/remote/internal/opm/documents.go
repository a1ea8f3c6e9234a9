package opm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
)

type packageDoc struct {
	Schema         string `json:"schema"`
	Name           string `json:"name"`
	DefaultChannel string `json:"defaultChannel,omitempty"`
}

type channelDoc struct {
	Schema  string  `json:"schema"`
	Package string  `json:"package"`
	Name    string  `json:"name"`
	Entries []entry `json:"entries"`
}

// channelDocs groups a package's entries, which are sorted by bundle.
func channelDocs(pkg string, entries []entry) []channelDoc {
	byChannel := map[string][]entry{}
	for _, e := range entries {
		byChannel[e.channel] = append(byChannel[e.channel], e)
	}
	var docs []channelDoc
	for _, name := range slices.Sorted(maps.Keys(byChannel)) {
		docs = append(docs, channelDoc{Schema: "olm.channel", Package: pkg, Name: name, Entries: byChannel[name]})
	}
	return docs
}

type deprecationsDoc struct {
	Schema  string        `json:"schema"`
	Package string        `json:"package"`
	Entries []deprecation `json:"entries"`
}

type deprecation struct {
	Reference reference `json:"reference"`
	Message   string    `json:"message"`
}

type reference struct {
	Schema string `json:"schema"`
	Name   string `json:"name,omitempty"`
}

// packageDeprecations holds those of a package and its channels.
func packageDeprecations(name string, pkg *api.Package) deprecationsDoc {
	doc := deprecationsDoc{Schema: "olm.deprecations", Package: name}
	doc.add("olm.package", "", pkg.GetDeprecation())
	byName := func(a, b *api.Channel) int { return cmp.Compare(a.GetName(), b.GetName()) }
	for _, channel := range slices.SortedFunc(slices.Values(pkg.GetChannels()), byName) {
		doc.add("olm.channel", channel.GetName(), channel.GetDeprecation())
	}
	return doc
}

func (d *deprecationsDoc) add(schema, name string, notice *api.Deprecation) {
	if notice != nil {
		d.Entries = append(d.Entries, deprecation{reference{schema, name}, notice.GetMessage()})
	}
}
