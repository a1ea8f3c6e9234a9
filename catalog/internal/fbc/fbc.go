// Package fbc reads file-based catalogs: streams of JSON or YAML documents that
// each name their schema.
package fbc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/manifest"
	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
)

// Documents returns the documents that a value at the top of a file stands for:
// itself, or the items of a list such as `jq -s` writes.
func Documents(top decode.Value) []decode.Value {
	if top.Kind() == decode.Map {
		return []decode.Value{top}
	}
	return slices.Collect(top.Items())
}

// IsTemplate reports whether doc is one of opm's catalog templates. Those of the
// semver kind are often written with capitals.
func IsTemplate(doc decode.Value) bool {
	schema := cmp.Or(doc.Get("schema").Text(), doc.Get("Schema").Text())
	return schema == "olm.semver" || strings.HasPrefix(schema, "olm.template.")
}

// Add adds a document of a file to spec, unless its schema is unknown. A fault
// in a bundle that has a name and a package only makes that bundle invalid.
func Add(spec *build.Spec, t *tree.Tree, file string, doc decode.Value) error {
	shape := decode.Shape{File: file}
	source := build.Source{File: file, Line: doc.Line()}
	switch schema := doc.Get("schema"); {
	case schema.Is("olm.bundle") && doc.Len() == 2 && doc.Get("image") != nil:
		shape.Failf(doc, "a bundle with only an image belongs to a catalog template: render it with 'opm alpha render-template basic FILE'")
	case schema.Is("olm.bundle"):
		b := build.BundleSpec{Source: source, Name: shape.Need(doc, "name"), Package: packageOf(&shape, doc)}
		if err := fillBundle(&b, t, file, doc); err != nil {
			b.Invalid = err.Error()
		}
		spec.Bundles = append(spec.Bundles, &b)
	case schema.Is("olm.package"):
		spec.Packages = append(spec.Packages, build.PackageSpec{
			Source: source, Name: shape.Need(doc, "name"), DefaultChannel: shape.Text(doc.Get("defaultChannel")),
		})
	case schema.Is("olm.channel"):
		spec.Channels = append(spec.Channels, build.ChannelSpec{
			Source: source, Name: shape.Need(doc, "name"), Package: shape.Need(doc, "package"), Entries: entries(&shape, doc),
		})
	case schema.Is("olm.deprecations"):
		spec.Deprecations = append(spec.Deprecations, deprecations(&shape, source, doc)...)
	case schema.Is("tenon.constraintType"):
		spec.ConstraintTypes = append(spec.ConstraintTypes, build.ConstraintTypeSpec{
			Source: source, Name: shape.Need(doc, "name"), Match: shape.Text(doc.Get("match")),
		})
	case schema.Is("tenon.schema"):
		if doc.Get("value").Kind() == decode.Null {
			shape.Failf(doc, "value is missing")
		}
		spec.Schemas = append(spec.Schemas, build.SchemaSpec{
			Source: source, ID: shape.Need(doc, "id"), Value: doc.Get("value").KubernetesJSON(),
		})
	}
	return shape.Err()
}

// packageOf returns the package of a bundle, which its olm.package property
// names too.
func packageOf(shape *decode.Shape, doc decode.Value) string {
	if doc.Get("package") == nil {
		for entry := range doc.Get("properties").Items() {
			if entry.Get("type").Is(model.TypePackage) {
				return shape.Need(entry.Get("value"), "packageName")
			}
		}
	}
	return shape.Need(doc, "package")
}

func fillBundle(b *build.BundleSpec, t *tree.Tree, file string, doc decode.Value) error {
	shape := decode.Shape{File: file}
	b.Image = shape.Text(doc.Get("image"))
	b.RelatedImages = manifest.RelatedImages(doc.Get("relatedImages"))
	b.Constraints = property.Constraints(&shape, doc.Get("constraints"))
	list := shape.List(doc.Get("properties"))
	b.Properties = make([]model.Property, 0, list.Len())
	hasObjects := false
	for entry := range list.Items() {
		if entry.Get("type").Is(model.TypeBundleObject) {
			hasObjects = true
		} else if p := property.Read(&shape, entry); p.Type != "" {
			b.Properties = append(b.Properties, p)
		}
	}
	if err := shape.Err(); err != nil || !hasObjects {
		return err
	}
	return addObjects(b, t, file, doc)
}

func entries(shape *decode.Shape, channel decode.Value) []build.EntrySpec {
	list := shape.List(channel.Get("entries"))
	all := make([]build.EntrySpec, 0, list.Len())
	for entry := range list.Items() {
		all = append(all, build.EntrySpec{
			Name:      shape.Need(entry, "name"),
			Replaces:  shape.Text(entry.Get("replaces")),
			Skips:     shape.Texts(entry.Get("skips")),
			SkipRange: entry.Get("skipRange").Written(),
		})
	}
	return all
}

func deprecations(shape *decode.Shape, source build.Source, doc decode.Value) []build.DeprecationSpec {
	var all []build.DeprecationSpec
	name := shape.Need(doc, "package")
	for entry := range shape.List(doc.Get("entries")).Items() {
		d := build.DeprecationSpec{Source: source, Package: name, Message: shape.Text(entry.Get("message"))}
		switch reference := shape.Map(entry).Get("reference"); {
		case reference.Get("schema").Is("olm.package"):
		case reference.Get("schema").Is("olm.channel"):
			d.Channel = shape.Need(reference, "name")
		case reference.Get("schema").Is("olm.bundle"):
			d.Bundle = shape.Need(reference, "name")
		default:
			shape.Failf(entry, "reference.schema must be olm.package, olm.channel or olm.bundle")
		}
		all = append(all, d)
	}
	return all
}
