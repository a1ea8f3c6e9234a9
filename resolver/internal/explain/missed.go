package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// namedChannels is how many channels a message lists.
const namedChannels = 6

// missed tells of something that the catalogs do not have, and names near misses.
func (c *failure) missed() story {
	var said string
	switch s := c.slot; s.Choices.Miss {
	case tenonv1.ReasonPackageNotFound:
		said = c.missedPackage()
	case tenonv1.ReasonChannelNotFound:
		said = c.missedChannel()
	case tenonv1.ReasonVersionNotFound:
		said = c.missedVersion()
	default:
		from, matches := s.Installed.Bundle, c.matches(s.Choices.Package.Channels...)
		said = "no upgrade leads from " + version(from) + " to " + versions(matches) + "."
		if !slices.ContainsFunc(matches, func(b *model.Bundle) bool { return b.Version.Compare(from.Version) > 0 }) {
			said += " Nothing is ever downgraded: remove it first."
		}
	}
	return story{headline: c.headline() + ": " + said}
}

func (c *failure) missedPackage() string {
	s, r := c.slot, c.hop.Request
	catalog := s.Install.Catalog
	if s.Installed != nil {
		catalog = cmp.Or(catalog, s.Installed.Catalog)
	}
	said := "no catalog has it."
	if catalog != "" && r.Catalog(catalog) == nil {
		said = "its catalog, " + catalog + ", is not searched."
	} else if catalog != "" {
		said = "catalog " + catalog + " does not have it."
	}
	if p := r.Package(s.Package); p != nil {
		return said + " Catalog " + p.Catalog.Name() + " has a package of that name."
	}
	if *c.budget <= 0 {
		return said
	}
	*c.budget -= callsPerSearch
	var names []string
	for _, catalog := range r.Catalogs {
		for _, p := range catalog.Packages() {
			names = append(names, p.Name)
		}
	}
	return said + didYouMean(s.Package, names)
}

func (c *failure) missedChannel() string {
	s := c.slot
	names := channelNames(s.Choices.Package.Channels)
	if len(names) == 0 {
		return "it has no channels."
	}
	wanted := s.Install.Channel
	if wanted == "" {
		wanted = s.Installed.Channel
	}
	return "it has no channel " + wanted + "." + didYouMean(wanted, names) + " It has " + text.List(names, "and", namedChannels) + "."
}

func (c *failure) missedVersion() string {
	s := c.slot
	pkg, channel := s.Choices.Package, s.Choices.Channel
	said := "no version matches " + s.Install.Range
	if s.Install.Bundle != "" {
		said = "it has no bundle " + s.Install.Bundle
	}
	having := slices.DeleteFunc(slices.Clone(pkg.Channels), func(ch *model.Channel) bool { return len(c.matches(ch)) == 0 })
	head := version(channel.Entries[0].Bundle)
	switch {
	case len(having) > 0:
		return said + " in channel " + channel.Name + ", whose head is " + head + ". There is a match in " +
			text.List(channelNames(having), "and", namedChannels) + "."
	case slices.ContainsFunc(pkg.Bundles, s.Install.Accepts):
		said += " in any channel."
	case s.Install.Bundle != "":
		var names []string
		for _, b := range pkg.Bundles {
			names = append(names, b.Name)
		}
		said += "." + didYouMean(s.Install.Bundle, names)
	default:
		said += ". There is " + span(pkg.Bundles) + "."
	}
	if channel.Name == "" {
		return said + " The newest is " + head + "."
	}
	return said + " The head of channel " + channel.Name + " is " + head + "."
}

func (c *failure) stranded() story {
	choices, at := c.Fate.Choices, version(c.Plan.End().Find(c.slot.Package).Bundle)
	return story{headline: c.slot.Package + " is stranded at " + at + ": channel " + choices.Channel.Name + " has " +
		version(choices.Best) + ", but no replaces, skips or skipRange leads there from " + at + "."}
}

// matches returns the entries of channels that the install accepts, each once.
func (c *failure) matches(channels ...*model.Channel) []*model.Bundle {
	return slices.DeleteFunc(slices.Clone(c.slot.Choices.Package.Bundles), func(b *model.Bundle) bool {
		return !c.slot.Install.Accepts(b) || !slices.ContainsFunc(channels, func(ch *model.Channel) bool { return ch.Index(b.Name) >= 0 })
	})
}

func channelNames(channels []*model.Channel) []string {
	var names []string
	for _, channel := range channels {
		if channel.Name != "" {
			names = append(names, channel.Name)
		}
	}
	return names
}

func didYouMean(typed string, names []string) string {
	if name := nearest(typed, names); name != "" {
		return " Did you mean " + name + "?"
	}
	return ""
}

// nearest returns the name that typed is a slip for, or else the shortest that holds it.
func nearest(typed string, names []string) string {
	const shortestPart = 3
	best := text.Nearest(typed, slices.Values(names))
	if best != "" || len(typed) < shortestPart {
		return best
	}
	for _, name := range names {
		if strings.Contains(name, typed) && (best == "" || len(name) < len(best)) {
			best = name
		}
	}
	return best
}
