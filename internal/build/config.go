package build

import (
	"encoding/json"
	"strings"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// configProperty is one tenon.config or tenon.subcharts property. What it leaves out is empty.
type configProperty struct {
	defaults, schema, subcharts json.RawMessage
	sharedLayers                string
}

const (
	acceptShared = "Accept"
	refuseShared = "Refuse"
)

func readConfig(value json.RawMessage) (*configProperty, error) {
	f := jsonvalue.ReadFields(value)
	f.Only("defaults", "schema", "sharedLayers")
	p := &configProperty{defaults: f.Raw("defaults"), schema: f.Raw("schema"), sharedLayers: f.Text("sharedLayers")}
	if p.defaults != nil && p.defaults[0] != '{' {
		f.Fail("defaults must be an object")
	}
	if p.schema != nil && p.schema[0] != '{' && p.schema[0] != 't' && p.schema[0] != 'f' {
		f.Fail("schema must be an object or a boolean")
	}
	if s := p.sharedLayers; s != "" && !strings.EqualFold(s, acceptShared) && !strings.EqualFold(s, refuseShared) {
		f.Fail("unknown sharedLayers %q%s", text.Excerpt(s), text.Hint(s, []string{acceptShared, refuseShared}))
	}
	if f.Err != nil {
		return nil, f.Err
	}
	return p, nil
}

// applyTo sets the keys of c that p has.
func (p *configProperty) applyTo(c *model.Config) {
	if p.subcharts != nil {
		c.Subcharts = p.subcharts
		return
	}
	if c.Stated = true; p.defaults != nil {
		c.Defaults = p.defaults
	}
	if p.schema != nil {
		c.Schema = p.schema
	}
	if p.sharedLayers != "" {
		c.RefuseShared = strings.EqualFold(p.sharedLayers, refuseShared)
	}
}
