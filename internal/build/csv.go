package build

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
)

// readCSVMetadata reads an olm.csv.metadata property.
func (m *meaning) readCSVMetadata(r *constraint.Reader) error {
	if m.Value[0] == 'n' {
		return nil
	}
	f := jsonvalue.ReadFields(m.Value)
	add := func(key, typ string, value json.RawMessage) {
		if c, err := r.Read(model.Declaration{Type: typ, Value: string(value)}); err != nil {
			f.Fail("%s: %w", key, err)
		} else {
			m.derived = append(m.derived, c)
		}
	}
	if least := strings.TrimSpace(f.Text("minKubeVersion")); least != "" {
		add("minKubeVersion", model.TypeMinKube, jsonvalue.Quote(least))
	}
	for _, api := range f.List("nativeAPIs") {
		add("nativeAPIs", model.TypeNativeAPI, api)
	}
	m.unsupportedModes = unsupportedModes(f)
	if raw := f.Raw("apiServiceDefinitions"); raw != nil {
		services := jsonvalue.ReadFields(raw)
		m.ownsAPIService = len(services.List("owned")) > 0
	}
	return f.Err
}

// unsupportedModes reads the installModes of olm.csv.metadata. What is not a list
// lists none.
func unsupportedModes(metadata jsonvalue.Fields) model.InstallModes {
	listed := metadata.List("installModes")
	if len(listed) == 0 {
		return 0
	}
	unsupported := model.AllInstallModes
	for _, raw := range listed {
		mode := jsonvalue.ReadFields(raw)
		switch strings.ToLower(mode.Text("supported")) {
		case "true", "yes", "y", "on": // opm reads YAML 1.1
			unsupported &^= model.InstallMode(mode.Text("type"))
		}
	}
	return unsupported
}

// addFromCSV gives b's olm.csv.metadata the keys of fromCSV that it lacks.
func addFromCSV(b *model.Bundle, fromCSV json.RawMessage) {
	fromCSV, err := jsonvalue.Canonical(fromCSV)
	if err != nil {
		return
	}
	at := slices.IndexFunc(b.Properties, isCSVMetadata)
	if at < 0 {
		at, b.Properties = len(b.Properties), append(b.Properties, model.Property{Type: model.TypeCSVMetadata, Value: fromCSV})
	} else {
		var members map[string]json.RawMessage
		if json.Unmarshal(fromCSV, &members) != nil || json.Unmarshal(b.Properties[at].Value, &members) != nil || members == nil {
			return
		}
		b.Properties[at].Value = jsonvalue.Object(members)
	}
	b.UnsupportedModes |= unsupportedModes(jsonvalue.ReadFields(b.Properties[at].Value))
}

func isCSVMetadata(p model.Property) bool { return p.Type == model.TypeCSVMetadata }

// substitutes reports whether b's CSV has the annotation that makes opm read build
// metadata as a release.
func substitutes(b *model.Bundle) bool {
	return slices.ContainsFunc(b.Properties, func(p model.Property) bool {
		if !isCSVMetadata(p) {
			return false
		}
		metadata := jsonvalue.ReadFields(p.Value)
		raw := metadata.Raw("annotations")
		if raw == nil {
			return false
		}
		annotations := jsonvalue.ReadFields(raw)
		return annotations.Text(model.SubstitutesFor) != ""
	})
}
