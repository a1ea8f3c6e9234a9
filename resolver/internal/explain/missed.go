package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// namedChannels is how many channels a message lists.
const namedChannels = 6

// missed tells of something that the catalogs do not have, and names near misses.
func (q *question) missed() story {
	var said string
	switch s := q.slot; s.Choices.Miss {
	case tenonv1.ReasonPackageNotFound:
		said = q.missedPackage()
	case tenonv1.ReasonChannelNotFound:
		said = q.missedChannel()
	case tenonv1.ReasonVersionNotFound:
		said = q.missedVersion()
	case tenonv1.ReasonInstallerUnsupported:
		said = "OLM v0 moves only along edges. To get " + report.Version(s.Choices.Goal) + " without one, remove it and install it again."
	default:
		from, matches := s.Installed.Bundle, q.matches(s.Choices.Graph.Package.Channels...)
		said = "no upgrade leads from " + report.Version(from) + " to "
		if len(matches) > 1 {
			said += "any of "
		}
		said += report.Versions(matches) + "."
		newer := slices.ContainsFunc(matches, func(b *model.Bundle) bool { return b.Version.Compare(from.Version) > 0 })
		switch {
		case !newer && s.Install.IgnoresEdges():
			said += " What the cluster itself requests never lowers a version."
		case !newer:
			said += " Only an install that ignores edges is downgraded."
		case q.plan.Request.Policy.Installer(s.Package) == request.OLMv1:
			said += " OLM v1 takes no hop outside what is asked for."
		}
	}
	return story{headline: q.headline() + ": " + said}
}

func (q *question) missedPackage() string {
	s, catalogs := q.slot, q.hop.State.Catalogs
	catalog := s.Install.Catalog
	if s.Installed != nil {
		catalog = cmp.Or(catalog, s.Installed.Source.Catalog)
	}
	said := "no catalog has it."
	if catalog != "" && catalogs.Named(catalog) == nil {
		said = "its catalog, " + catalog + ", is not searched."
	} else if catalog != "" {
		said = "catalog " + catalog + " does not have it."
	}
	if p := catalogs.Package(s.Package); p != nil {
		return said + " Catalog " + p.Catalog.Name() + " has a package of that name."
	}
	if *q.budget <= 0 {
		return said
	}
	*q.budget -= callsPerSearch
	return said + didYouMean(s.Package, catalogs.PackageNames())
}

func (q *question) missedChannel() string {
	s := q.slot
	names := channelNames(s.Choices.Graph.Package.Channels)
	if len(names) == 0 {
		return "it has no channels."
	}
	wanted := s.Choices.MissingChannel
	return "it has no channel " + wanted + "." + didYouMean(wanted, names) + " It has " + text.List(names, "and", namedChannels) + "."
}

func (q *question) missedVersion() string {
	s := q.slot
	pkg, channel := s.Choices.Graph.Package, s.Choices.Channel
	said := "no version matches " + s.Install.Range
	if s.Install.Bundle != "" {
		said = "it has no bundle " + s.Install.Bundle
	}
	having := slices.DeleteFunc(slices.Clone(pkg.Channels), func(ch *model.Channel) bool { return len(q.matches(ch)) == 0 })
	head := report.Version(channel.Head())
	switch {
	case len(having) > 0 && channel.Name != "":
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
		said += ". There is " + report.Bundles(pkg.Bundles) + "."
	}
	if channel.Name == "" {
		return said + " The newest is " + head + "."
	}
	return said + " The head of channel " + channel.Name + " is " + head + "."
}

func (q *question) stranded() story {
	choices, at := q.Choices, report.Version(q.end())
	where := "channel " + choices.Channel.Name
	if choices.Channel.Name == "" {
		where = "its catalog"
	}
	return story{headline: q.headline() + ": " + where + " has " +
		report.Version(choices.Goal) + ", but no replaces, skips or skipRange leads there from " + at + "."}
}

// matches returns the entries of channels that the install accepts, each once.
func (q *question) matches(channels ...*model.Channel) []*model.Bundle {
	return slices.DeleteFunc(slices.Clone(q.slot.Choices.Graph.Package.Bundles), func(b *model.Bundle) bool {
		return !q.slot.Install.Accepts(b) || !slices.ContainsFunc(channels, func(ch *model.Channel) bool { return ch.Index(b.Name) >= 0 })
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
