package build

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// addChannels makes the package's channels, by name. Documents of one name make
// one channel.
func (pb *packageBuilder) addChannels() {
	slices.SortFunc(pb.channelSpecs, func(a, b *ChannelSpec) int { return cmp.Or(cmp.Compare(a.Name, b.Name), a.compare(b.Source)) })
	for rest := pb.channelSpecs; len(rest) > 0; {
		n := 1
		for ; n < len(rest) && rest[n].Name == rest[0].Name; n++ {
			pb.report(tenonv1.ReasonChannelGraph, "", rest[n].Source, "channel %s is defined twice, in %s and %s; their entries are merged",
				rest[0].Name, rest[0].place(), rest[n].place())
		}
		if c := pb.newChannel(rest[0], pb.channelEntries(rest[:n])); c != nil {
			pb.channels = append(pb.channels, c)
		}
		rest = rest[n:]
	}
	pb.hash.flag(false)
}

// channelEntries returns the entries of a channel's documents by name, each once.
func (pb *packageBuilder) channelEntries(docs []*ChannelSpec) []*EntrySpec {
	all := make([]*EntrySpec, 0, len(docs[0].Entries))
	for _, doc := range docs {
		for i := range doc.Entries {
			all = append(all, &doc.Entries[i])
		}
	}
	// Of two entries of one name, one that has an edge comes first.
	compare := func(a, b *EntrySpec) int {
		if order := strings.Compare(a.Name, b.Name); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(b.Replaces, a.Replaces), slices.Compare(b.Skips, a.Skips), cmp.Compare(b.SkipRange, a.SkipRange))
	}
	slices.SortFunc(all, compare)
	doc := docs[0]
	pb.hash.flag(true)
	pb.hash.text(doc.Name)
	pb.hash.number(len(docs))
	pb.hash.number(len(all))
	kept := all[:0]
	for _, e := range all {
		pb.hash.text(e.Name, e.Replaces, e.SkipRange)
		pb.hash.texts(e.Skips)
		switch last := len(kept) - 1; {
		case last < 0 || kept[last].Name != e.Name:
			kept = append(kept, e)
		case compare(kept[last], e) != 0:
			pb.report(tenonv1.ReasonChannelGraph, e.Name, doc.Source, "channel %s lists %s twice, with different edges; only one entry counts", doc.Name, e.Name)
		case len(docs) == 1:
			pb.report(tenonv1.ReasonChannelGraph, e.Name, doc.Source, "channel %s lists %s twice", doc.Name, e.Name)
		}
	}
	return kept
}

// newChannel returns nil for a channel that offers nothing.
func (pb *packageBuilder) newChannel(doc *ChannelSpec, entries []*EntrySpec) *model.Channel {
	g := newGraph(entries, pb.bundles)
	for _, name := range g.names(func(n *node) bool { return n.bundle == nil }) {
		pb.report(tenonv1.ReasonBundleNotFound, name, doc.Source, "channel %s lists %s, but the package has no such bundle", doc.Name, name)
	}
	nodes, chain, broken := g.order()
	if len(nodes) == 0 {
		pb.report(tenonv1.ReasonChannelGraph, "", doc.Source, "channel %s has no bundle, and is left out", doc.Name)
		return nil
	}
	if broken != "" {
		pb.report(tenonv1.ReasonChannelGraph, "", doc.Source, "channel %s is ordered by version, because %s", doc.Name, broken)
	}
	ordered := make([]model.Entry, len(nodes))
	for i, n := range nodes {
		e := &ordered[i]
		*e = model.Entry{Bundle: n.bundle, Replaces: n.Replaces, Skips: n.Skips, Depth: n.depth, Branch: n.branch, OnChain: n.onChain, Skipped: n.skipped}
		if strings.TrimSpace(n.SkipRange) == "" {
			continue
		}
		var err error
		if e.Range, err = versions.ParseRange(n.SkipRange); err != nil {
			pb.report(tenonv1.ReasonInvalidSkipRange, n.Name, doc.Source, "in channel %s, the skipRange of %s gives no edge: %v", doc.Name, n.Name, err)
		} else {
			e.SkipRange = n.SkipRange
		}
	}
	c := model.NewChannel(doc.Name, ordered, chain)
	c.Broken, c.File = broken, doc.File
	return c
}
