package model

import (
	"encoding/json"

	"github.com/tenon-resolver/tenon/internal/helm"
)

// Config is what a bundle's tenon.config and tenon.subcharts properties say.
type Config struct {
	Stated       bool            // it has a tenon.config property
	Defaults     json.RawMessage // an object, or nil
	Schema       json.RawMessage // or nil
	RefuseShared bool
	Subcharts    json.RawMessage // for helm.Read, or nil
	// Switches is set if which subcharts are enabled decides which CRDs it ships.
	Switches *helm.Umbrella

	// Reread is set where the values and schemas stay on disk. Those above, and in the
	// bundle's properties, are then an outline. Its result has them whole.
	Reread func() (*Bundle, error)
}

// Whole returns b with the values and schemas that stay on disk.
func (b *Bundle) Whole() (*Bundle, error) {
	if b.Config == nil || b.Config.Reread == nil {
		return b, nil
	}
	again, err := b.Config.Reread()
	if err != nil {
		return nil, err
	}
	whole := *b
	whole.Properties, whole.Config = again.Properties, again.Config
	return &whole, nil
}
