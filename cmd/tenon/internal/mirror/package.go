package mirror

import (
	"maps"
	"slices"

	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// extent is how much of a package is kept beyond what the plans use.
type extent int

const (
	onlyUsed  extent = iota
	withHeads        // the default channel too, and the head of each kept channel
	whole
)

// part is what the mirror keeps of one package.
type part struct {
	*tenonv1.GetPackageResponse
	// needed has the entries that plans use, by channel. An empty set keeps a channel
	// that a request only names.
	needed    map[string]entrySet
	extent    extent
	documents map[string][]string // by bundle, once fetched
}

func (p *part) channel(name string) *tenonv1.Channel {
	if i := slices.IndexFunc(p.Channels, func(c *tenonv1.Channel) bool { return c.Name == name }); i >= 0 {
		return p.Channels[i]
	}
	return nil
}

// loose reports whether it is a chart or an add-on, which opm cannot hold.
func (p *part) loose() bool { return p.channel("") != nil }

// keepChannel keeps a channel, if there is one of that name.
func (p *part) keepChannel(name string) {
	if p.needed[name] == nil && p.channel(name) != nil {
		p.needed[name] = entrySet{}
	}
}

// leadingTo returns the channels in which bundle has an edge from another. Under
// OLM v1, a step may name no channel.
func (p *part) leadingTo(bundle, from string) (channels []string) {
	at := slices.IndexFunc(p.Bundles, func(b *tenonv1.Bundle) bool { return b.Name == from })
	if at < 0 {
		return nil
	}
	version, _ := versions.Parse(p.Bundles[at].Version)
	for _, c := range p.Channels {
		if slices.ContainsFunc(c.Entries, func(e *tenonv1.ChannelEntry) bool {
			if e.Bundle != bundle {
				return false
			}
			covered, _ := versions.ParseRange(e.SkipRange) // a catalog keeps none that is unreadable
			return e.Replaces == from || slices.Contains(e.Skips, from) || e.SkipRange != "" && covered.Contains(version)
		}) {
			channels = append(channels, c.Name)
		}
	}
	return channels
}

// keep keeps a bundle in the first of channels that lists it, or else in any.
// It reports whether one does.
func (p *part) keep(bundle string, channels []string) bool {
	for _, name := range slices.Concat(channels, p.Package.Channels) {
		if i := slices.IndexFunc(p.channel(name).GetEntries(), func(e *tenonv1.ChannelEntry) bool { return e.Bundle == bundle }); i >= 0 {
			p.keepChannel(name)
			p.needed[name][i] = true
			return true
		}
	}
	return false
}

// cut returns the channels as the mirror has them, the default first, and the names
// of those that opm would refuse.
func (p *part) cut() (channels []*tenonv1.Channel, refused []string) {
	used := map[string]bool{}
	for name, needed := range p.needed {
		for i := range needed {
			used[p.channel(name).Entries[i].Bundle] = true
		}
	}
	for at, c := range p.Channels {
		if p.needed[c.Name] == nil && p.extent != whole && (p.extent != withHeads || at > 0) {
			continue
		}
		needed := entrySet{}
		for i := range c.Entries {
			if p.needed[c.Name][i] || p.extent == whole || p.extent == withHeads && i == 0 {
				needed[i] = true
			}
		}
		if len(needed) == 0 { // a bundle that is kept anyway, or else the head
			needed[max(0, slices.IndexFunc(c.Entries, func(e *tenonv1.ChannelEntry) bool { return used[e.Bundle] }))] = true
		}
		kept, accepted := newChannelGraph(c.Entries).join(needed)
		if !accepted {
			refused = append(refused, c.Name)
		}
		cut := &tenonv1.Channel{Name: c.Name, Deprecation: c.Deprecation}
		for _, i := range slices.Backward(slices.Sorted(maps.Keys(kept))) {
			cut.Entries = append(cut.Entries, c.Entries[i])
		}
		channels = append(channels, cut)
	}
	return channels, refused
}
