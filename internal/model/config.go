package model

import (
	"encoding/json"
	"strings"
)

// Config is a bundle's tenon.config property.
type Config struct {
	Defaults     json.RawMessage // an object, or nil
	Schema       json.RawMessage // or nil
	RefuseShared bool
}

// configProperty is one tenon.config property. What it leaves out is empty.
type configProperty struct {
	defaults, schema json.RawMessage
	sharedLayers     string
}

const (
	acceptShared = "Accept"
	refuseShared = "Refuse"
)

func readConfig(value json.RawMessage) (*configProperty, error) {
	f := readFields(value)
	f.only("defaults", "schema", "sharedLayers")
	p := &configProperty{f.raw("defaults"), f.raw("schema"), f.text("sharedLayers")}
	if p.defaults != nil && p.defaults[0] != '{' {
		f.fail("defaults must be an object")
	}
	if p.schema != nil && p.schema[0] != '{' && p.schema[0] != 't' && p.schema[0] != 'f' {
		f.fail("schema must be an object or a boolean")
	}
	if s := p.sharedLayers; s != "" && !strings.EqualFold(s, acceptShared) && !strings.EqualFold(s, refuseShared) {
		f.fail("unknown sharedLayers %q%s", clip(s), hint(s, []string{acceptShared, refuseShared}))
	}
	if f.err != nil {
		return nil, f.err
	}
	return p, nil
}

// layOver sets the keys of c that p has.
func (p *configProperty) layOver(c *Config) {
	if p.defaults != nil {
		c.Defaults = p.defaults
	}
	if p.schema != nil {
		c.Schema = p.schema
	}
	if p.sharedLayers != "" {
		c.RefuseShared = strings.EqualFold(p.sharedLayers, refuseShared)
	}
}
