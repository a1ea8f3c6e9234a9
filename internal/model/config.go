package model

import "encoding/json"

// Config is a bundle's tenon.config property.
type Config struct {
	Defaults     json.RawMessage // an object, or nil
	Schema       json.RawMessage // or nil
	RefuseShared bool
}
