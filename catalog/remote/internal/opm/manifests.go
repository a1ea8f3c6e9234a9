package opm

import (
	"encoding/json"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
)

// metadataFields maps the fields of a CSV's spec to those of olm.csv.metadata.
var metadataFields = map[string]string{
	"apiservicedefinitions":     "apiServiceDefinitions",
	"customresourcedefinitions": "crdDescriptions",
	"description":               "description",
	"displayName":               "displayName",
	"installModes":              "installModes",
	"keywords":                  "keywords",
	"links":                     "links",
	"maintainers":               "maintainers",
	"maturity":                  "maturity",
	"minKubeVersion":            "minKubeVersion",
	"nativeAPIs":                "nativeAPIs",
	"provider":                  "provider",
}

type csv struct {
	Metadata object `json:"metadata"`
	Spec     object `json:"spec"`
}

// addManifests adds b's olm.csv.metadata and olm.bundle.object properties, and its
// related images, which a registry serves only in the CSV.
//
// For a bundle with olm.csv.metadata, a registry makes up a CSV, and serves it
// as the only manifest if there are no others. Taken at its word, the bundle
// would seem to install nothing, so that CSV is turned back into metadata.
func (doc *bundleDoc) addManifests(b *api.Bundle) {
	manifests := b.GetObject()
	if text := b.GetCsvJson(); text != "" {
		var parsed csv
		switch err := json.Unmarshal([]byte(text), &parsed); {
		case err == nil && (parsed.madeUp() || len(manifests) == 0):
			doc.Properties = append(doc.Properties, property{"olm.csv.metadata", parsed.metadata()})
			manifests = slices.DeleteFunc(slices.Clone(manifests), func(m string) bool { return m == text })
		case err != nil && !slices.Contains(manifests, text):
			// Unreadable metadata makes the bundle invalid, where none would let it in.
			doc.Properties = append(doc.Properties, property{"olm.csv.metadata", encode("the registry's csvJson is not a CSV")})
		}
		doc.RelatedImages = parsed.Spec["relatedImages"]
	}
	for _, manifest := range manifests {
		doc.Properties = append(doc.Properties, property{"olm.bundle.object", encode(object{"data": encode([]byte(manifest))})})
	}
}

// madeUp reports whether c's deployments are null, which the CSV's schema forbids.
func (c csv) madeUp() bool {
	var install struct {
		Spec object `json:"spec"`
	}
	return json.Unmarshal(c.Spec["install"], &install) == nil && string(install.Spec["deployments"]) == "null"
}

func (c csv) metadata() json.RawMessage {
	fields := object{}
	for _, name := range []string{"annotations", "labels"} {
		if value, ok := c.Metadata[name]; ok {
			fields[name] = value
		}
	}
	for from, to := range metadataFields {
		if value, ok := c.Spec[from]; ok {
			fields[to] = value
		}
	}
	return encode(fields)
}
