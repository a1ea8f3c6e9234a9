package model

import (
	"slices"
	"strings"
)

// Package is all the versions of one thing in one catalog.
type Package struct {
	Name        string
	Catalog     *Catalog
	Channels    []*Channel // the default first, then by name; empty only if no bundle is in a channel
	Bundles     []*Bundle  // highest version and release first, then by name
	Deprecation string

	// What any of its bundles has, each once, for grouping packages.
	Provides     []API
	Targets      []*Target // of its Requires and Excludes constraints
	ResourceAPIs []API     // of resources that are not exempt, and of nativeAPIs
	ReadsAPIs    bool      // a rule may look at the cluster's APIs

	// NewestFirst is all that a dependency may take, where it prefers them in that
	// order and none is a chart. Otherwise it is nil.
	NewestFirst []*Bundle

	byName map[string]*Bundle
	// preferred is Bundles in the order in which a dependency tries them. tiers splits
	// it into those of the default channel, of other channels, and on no chain.
	preferred []*Bundle
	tiers     [3][]*Bundle
}

// NewPackage indexes bundles and channels, which are in the order of their fields.
func NewPackage(name string, bundles []*Bundle, channels []*Channel) *Package {
	p := &Package{Name: name, Bundles: bundles, Channels: channels, byName: make(map[string]*Bundle, len(bundles))}
	released := slices.ContainsFunc(bundles, func(b *Bundle) bool { return !b.Version.IsZero() && !b.Version.IsPrerelease() })
	for i, b := range bundles {
		p.byName[b.Name], b.Preview = b, released && b.IsChart() && b.Version.IsPrerelease()
		if i > 0 { // a hop reads these of every version, and most are the same as the last
			share(&b.Provides, bundles[i-1].Provides)
			share(&b.Constraints, bundles[i-1].Constraints)
		}
	}
	p.orderByPreference()
	p.summarize()
	return p
}

// share puts other in the place of own, if the two are equal.
func share[T comparable](own *[]T, other []T) {
	if slices.Equal(*own, other) {
		*own = slices.Clip(other)
	}
}

// Channel returns the channel of that name, or nil.
func (p *Package) Channel(name string) *Channel {
	if len(p.Channels) == 0 {
		return nil
	}
	if p.Channels[0].Name == name {
		return p.Channels[0]
	}
	others := p.Channels[1:]
	if i, ok := slices.BinarySearchFunc(others, name, func(c *Channel, name string) int { return strings.Compare(c.Name, name) }); ok {
		return others[i]
	}
	return nil
}

// Bundle returns the bundle of that name, or nil.
func (p *Package) Bundle(name string) *Bundle { return p.byName[name] }

// orderByPreference fills in preferred and tiers, each bundle's Channel and each channel's Offers.
func (p *Package) orderByPreference() {
	p.preferred = make([]*Bundle, 0, len(p.Bundles))
	inDefault := 0
	for i, c := range p.Channels {
		c.Offers = make([]Offer, 0, c.Chain)
		for _, e := range c.Entries[:c.Chain] {
			if !e.Bundle.Preview {
				c.Offers = append(c.Offers, Offer{e.Bundle, c})
			}
			if e.Bundle.Channel == nil {
				e.Bundle.Channel = c
				p.preferred = append(p.preferred, e.Bundle)
			}
		}
		if i == 0 {
			inDefault = len(p.preferred)
		}
	}
	offered := len(p.preferred)
	if !slices.ContainsFunc(p.preferred, func(b *Bundle) bool { return b.IsChart() || b.Version.IsZero() }) &&
		slices.IsSortedFunc(p.preferred, func(a, b *Bundle) int { return b.Version.Compare(a.Version) }) {
		p.NewestFirst = p.preferred[:offered:offered]
	}
	for _, b := range p.Bundles {
		if b.Channel == nil {
			p.preferred = append(p.preferred, b)
		}
	}
	p.tiers = [3][]*Bundle{p.preferred[:inDefault], p.preferred[inDefault:offered], p.preferred[offered:]}
}

// summarize gathers what any of the bundles has.
func (p *Package) summarize() {
	var last []API
	for _, b := range p.Bundles {
		if !slices.Equal(b.Provides, last) {
			p.Provides, last = append(p.Provides, b.Provides...), b.Provides
		}
		for _, c := range b.Constraints {
			p.ReadsAPIs = p.ReadsAPIs || c.ReadsAPIs()
			if c.Target != nil {
				p.Targets = append(p.Targets, c.Target)
			} else if c.API != "" {
				p.ResourceAPIs = append(p.ResourceAPIs, c.API)
			}
		}
		for _, r := range b.Resources {
			if !r.Exempt {
				p.ResourceAPIs = append(p.ResourceAPIs, r.API)
			}
		}
	}
	p.Provides = slices.Sorted(slices.Values(Distinct(p.Provides)))
	p.ResourceAPIs = slices.Sorted(slices.Values(Distinct(p.ResourceAPIs)))
	p.Targets = slices.Clone(Distinct(p.Targets))
}

// Summarize returns what a package would say of b, were that its only bundle.
func Summarize(b *Bundle) *Package {
	p := &Package{Name: b.Package, Bundles: []*Bundle{b}}
	p.summarize()
	return p
}
