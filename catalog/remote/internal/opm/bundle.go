package opm

import (
	"encoding/json"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
)

type bundleDoc struct {
	Schema        string          `json:"schema"`
	Package       string          `json:"package"`
	Name          string          `json:"name"`
	Image         string          `json:"image,omitempty"`
	Properties    []property      `json:"properties"`
	RelatedImages json.RawMessage `json:"relatedImages,omitempty"`
}

type property struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// object is a JSON object whose values are passed on as they are.
type object map[string]json.RawMessage

// newBundleDoc keeps b's properties in their order, which is that of its
// constraints. A registry repeats some of them in other fields, and one backed
// by SQLite has some only there: these are added where they are missing.
func newBundleDoc(pkg, name string, b *api.Bundle) bundleDoc {
	doc := bundleDoc{Schema: "olm.bundle", Package: pkg, Name: name, Image: b.GetBundlePath()}
	for _, p := range b.GetProperties() {
		doc.Properties = append(doc.Properties, property{p.GetType(), valueOf(p.GetValue())})
	}
	if !slices.ContainsFunc(doc.Properties, func(p property) bool { return p.Type == "olm.package" }) {
		doc.Properties = append(doc.Properties, property{"olm.package", encode(map[string]string{"packageName": pkg, "version": b.GetVersion()})})
	}
	known := map[string]bool{}
	for _, p := range doc.Properties {
		known[p.identity()] = true
	}
	add := func(p property) {
		if id := p.identity(); !known[id] {
			known[id] = true
			doc.Properties = append(doc.Properties, p)
		}
	}
	for _, d := range b.GetDependencies() {
		add(dependencyProperty(d))
	}
	for _, gvk := range b.GetRequiredApis() {
		add(apiProperty("olm.gvk.required", gvk))
	}
	for _, gvk := range b.GetProvidedApis() {
		add(apiProperty("olm.gvk", gvk))
	}
	doc.addManifests(b)
	return doc
}

func apiProperty(kind string, gvk *api.GroupVersionKind) property {
	return property{kind, encode(map[string]string{"group": gvk.GetGroup(), "version": gvk.GetVersion(), "kind": gvk.GetKind()})}
}

// dependencyProperty reads a dependency as a bundle's dependencies.yaml means it.
func dependencyProperty(d *api.Dependency) property {
	value := valueOf(d.GetValue())
	switch d.GetType() {
	case "olm.package":
		var fields object
		if json.Unmarshal(value, &fields) == nil && fields["version"] != nil {
			fields["versionRange"] = fields["version"]
			delete(fields, "version")
			value = encode(fields)
		}
		fallthrough
	case "olm.gvk", "olm.label":
		return property{d.GetType() + ".required", value}
	case "olm.constraint":
		return property{d.GetType(), value}
	}
	// As a plain property, a demand that is not understood would be ignored.
	return property{"tenon.constraint", encode(object{"type": encode(d.GetType()), "value": value})}
}

// identity is the same for properties that say the same, however they are spelt.
func (p property) identity() string {
	switch p.Type {
	case "olm.gvk", "olm.gvk.required", "olm.package.required", "olm.label.required":
		var fields struct{ Group, Version, Kind, PackageName, VersionRange, Label string }
		if json.Unmarshal(p.Value, &fields) == nil {
			return p.Type + string(encode([]string{fields.Group, fields.Version, fields.Kind, fields.PackageName, fields.VersionRange, fields.Label}))
		}
	case "olm.constraint":
		if canonical, err := jsonvalue.Canonical(p.Value); err == nil {
			return p.Type + string(canonical)
		}
	}
	return p.Type + string(p.Value)
}

// valueOf keeps what is not JSON as a string, so that it spoils only its bundle.
func valueOf(text string) json.RawMessage {
	if value := json.RawMessage(text); json.Valid(value) {
		return value
	}
	return encode(text)
}

// encode cannot fail for these types, given objects of valid JSON.
func encode[Value string | []string | []byte | map[string]string | object](value Value) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
