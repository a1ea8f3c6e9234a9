package legs

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
)

// warnings returns what the catalogs lack for a package that a leg ends with.
func (s *scout) warnings() (found []*tenonv1.Warning) {
	warn := func(reason, message string) {
		found = append(found, &tenonv1.Warning{Reason: reason, Package: s.start.Package, Message: message})
	}
	if s.find(s.leg+1) == nil {
		warn(tenonv1.ReasonPackageNotFound,
			s.start.Label()+" stays installed, but its catalog for "+s.stages[s.leg+1].name()+" lacks the package, so it gets no upgrades there.")
	}
	pkg := s.find(s.leg)
	for _, name := range s.namedChannels() {
		if pkg == nil || pkg.Channel(name) != nil {
			continue
		}
		var names []string
		for _, c := range pkg.Channels {
			names = append(names, c.Name)
		}
		said := s.start.Package + " has no channel " + text.Excerpt(name) + " in catalog " + pkg.Catalog.Name() + "."
		if near := text.Nearest(name, slices.Values(names)); near != "" {
			said += " Did you mean " + near + "?"
		}
		warn(tenonv1.ReasonChannelNotFound, said)
	}
	return found
}

// namedChannels returns the channels that the package's install names.
func (s *scout) namedChannels() []string {
	return model.Distinct(slices.DeleteFunc(append([]string{s.install.Channel}, s.install.Via...), func(name string) bool {
		return name == "" || name == request.AnyChannel
	}))
}
