package opm

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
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
	doc := bundleDoc{Schema: "olm.bundle", Package: pkg, Name: name, Image: b.GetBundlePath(), RelatedImages: relatedImages(b)}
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
	for _, p := range repeatedProperties(b) {
		if id := p.identity(); !known[id] {
			known[id] = true
			doc.Properties = append(doc.Properties, p)
		}
	}
	doc.Properties = append(doc.Properties, manifestProperties(b)...)
	return doc
}

func repeatedProperties(b *api.Bundle) []property {
	var properties []property
	for _, d := range b.GetDependencies() {
		properties = append(properties, dependencyProperty(d))
	}
	for _, gvk := range b.GetRequiredApis() {
		properties = append(properties, apiProperty("olm.gvk.required", gvk))
	}
	for _, gvk := range b.GetProvidedApis() {
		properties = append(properties, apiProperty("olm.gvk", gvk))
	}
	return properties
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
		var tree any // decoded only to sort its keys
		if json.Unmarshal(p.Value, &tree) == nil {
			sorted, _ := json.Marshal(tree)
			return p.Type + string(sorted)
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
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
