package plan

import (
	"cmp"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Record returns what a caller is to store of a package in any of the plan's
// states. An install is requested from then on. One that keeps its bundle also
// takes on the catalog and channel that it looked in, unless it has its own and
// the bundle is not in the new ones.
func (p *Plan) Record(installed *state.Installed) *state.Installed {
	if !p.Keeps(installed.Bundle) {
		return installed
	}
	record := *installed
	record.Source.Catalog = installed.CatalogName()
	install := p.Install(installed.Package)
	if install == nil {
		return &record
	}
	record.Origin = tenonv1.Origin_ORIGIN_REQUESTED
	if p.Blocks(installed.Package) {
		return &record
	}
	c := p.Last().Slot(installed.Package).Choices
	looked := state.Source{Catalog: c.Graph.Package.Catalog.Name(), Channel: c.Channel.Name}
	if c.Channel.Index(installed.Name) >= 0 {
		record.Source = looked
		return &record
	}
	record.Source.Catalog = cmp.Or(installed.Source.Catalog, looked.Catalog)
	if !install.Pinned() {
		record.Source.Channel = cmp.Or(installed.Source.Channel, looked.Channel)
	}
	return &record
}
