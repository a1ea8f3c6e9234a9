package olm

import (
	"encoding/json"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// csvMetadata is the part of olm.csv.metadata that says where a bundle can run.
type csvMetadata struct {
	InstallModes []v1alpha1.InstallMode
}

// supports reports whether a bundle fits an install mode. One that lists none does.
func (c csvMetadata) supports(mode string) bool {
	return len(c.InstallModes) == 0 || slices.Contains(c.InstallModes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeType(mode), Supported: true})
}

// metadata returns that of one of a package's bundles. What is unreadable says nothing.
func (p *plan) metadata(m *member, bundle string) csvMetadata {
	for _, property := range p.properties(m, bundle) {
		if property.Type != model.TypeCSVMetadata {
			continue
		}
		var metadata csvMetadata
		if data, err := property.Value.MarshalJSON(); err == nil && json.Unmarshal(data, &metadata) == nil {
			return metadata
		}
	}
	return csvMetadata{}
}

func (p *plan) properties(m *member, bundle string) []*tenonv1.Property {
	bundles := m.listing.GetBundles()
	if m.Catalog == model.Inline {
		bundles = p.req.Bundles
	}
	for _, b := range bundles {
		if b.Package == m.Package && b.Name == bundle {
			return b.Properties
		}
	}
	return m.installed.GetProperties()
}
