package request

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// AnyChannel, in a via, stands for all of a package's channels.
const AnyChannel = "*"

// Install is a package that is wanted. An empty field was not given.
type Install struct {
	Package  string
	Catalog  string
	Channel  string
	Bundle   string
	Range    string
	Via      []string
	Edges    tenonv1.Edges
	Config   []*tenonv1.ConfigLayer
	Standing bool // UPGRADES_ALL asks for its package, so it cannot be dropped
	Implied  bool // nothing else does

	versions *versions.RequestRange
	exact    string // the one version that it prefers, with build metadata
	demands  demands
}

// ParseInstall checks one install, but for its constraints. An error starts with
// the field's name.
func ParseInstall(given *tenonv1.Install) (*Install, error) {
	i := &Install{
		Package: given.GetPackage(), Catalog: given.GetCatalog(), Channel: given.GetChannel(), Bundle: given.GetBundle(),
		Range: given.GetVersionRange(), Via: given.GetVia(), Edges: given.GetEdges(), Config: given.GetConfig(),
		demands: demands{written: given.GetConstraints()},
	}
	switch {
	case i.Package == "":
		return nil, errors.New("package: the package's name is missing")
	case slices.Contains(i.Via, ""):
		return nil, fmt.Errorf("via[%d]: the channel's name is missing", slices.Index(i.Via, ""))
	case i.Range == "":
		return i, nil
	case i.Bundle != "":
		return nil, fmt.Errorf("bundle: give either the bundle %q or the versionRange %q", i.Bundle, i.Range)
	}
	var err error
	if i.versions, err = versions.ParseRequestRange(i.Range); err != nil {
		return nil, fmt.Errorf("versionRange: %w", err)
	}
	if strings.Contains(i.Range, "+") {
		i.exact = strings.TrimLeft(strings.TrimSpace(i.Range), "= v")
	}
	return i, nil
}

// dropMissingChannels passes over the channels that the package lacks, unless none is
// left. OLM v1 does so with a ClusterExtension's.
func (i *Install) dropMissingChannels(today *state.State) {
	pkg := i.Find(today)
	if pkg == nil || i.Channel == "" || slices.Contains(i.Via, AnyChannel) {
		return
	}
	names := slices.DeleteFunc(append([]string{i.Channel}, i.Via...), func(name string) bool { return pkg.Channel(name) == nil })
	if len(names) > 0 {
		i.Channel, i.Via = names[0], names[1:]
	}
}

// Pinned reports whether the install names a bundle or a range.
func (i *Install) Pinned() bool { return i.Bundle != "" || i.versions != nil }

// Accepts reports whether b is within the install's bundle or range, if it has one.
func (i *Install) Accepts(b *model.Bundle) bool {
	if i.versions != nil {
		return i.versions.Contains(b.Version)
	}
	return i.Bundle == "" || i.Bundle == b.Name
}

// MayTake reports whether b may be a hop of the install, on its way or at its end.
func (i *Install) MayTake(b *model.Bundle) bool { return !b.Preview || i.Pinned() && i.Accepts(b) }

// Exact returns the install of the one bundle whose build metadata it spells
// out, or nil.
func (i *Install) Exact(p *model.Package) *Install {
	if i.exact == "" {
		return nil
	}
	at := slices.IndexFunc(p.Bundles, func(b *model.Bundle) bool { return strings.TrimPrefix(b.Version.String(), "v") == i.exact })
	if at < 0 {
		return nil
	}
	exact := *i
	exact.Bundle, exact.Range, exact.versions, exact.exact = p.Bundles[at].Name, "", nil, ""
	return &exact
}

// IgnoresEdges reports whether it may move to any candidate in one hop.
func (i *Install) IgnoresEdges() bool { return i.Edges == tenonv1.Edges_EDGES_IGNORE }

// Proto returns the install as a fix states it. That leaves out its configuration,
// unless the request has no install of the package to keep it.
func (i *Install) Proto() *tenonv1.Install {
	out := &tenonv1.Install{
		Package: i.Package, Catalog: i.Catalog, Channel: i.Channel, Bundle: i.Bundle, VersionRange: i.Range,
		Via: i.Via, Edges: i.Edges, Constraints: i.demands.written,
	}
	if i.Implied {
		out.Config = i.Config
	}
	return out
}
