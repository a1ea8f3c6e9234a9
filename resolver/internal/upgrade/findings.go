package upgrade

import (
	"fmt"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Findings returns a finding for each entry, other than a head, that no upgrade
// leads on from.
func (g *Graph) Findings() []model.Finding {
	var found []model.Finding
	for _, c := range g.Channels {
		for _, e := range c.Entries[1:] {
			if !c.Loose && len(c.ChainSuccessors(e.Bundle)) == 0 {
				found = append(found, model.Finding{
					Reason: tenonv1.ReasonStranded, Package: g.Package.Name, Bundle: e.Bundle.Name, File: c.File,
					Message: fmt.Sprintf("in channel %s, no upgrade leads from %s towards the head, %s", c.Name, e.Bundle.Name, c.Head().Name),
				})
			}
		}
	}
	return found
}
