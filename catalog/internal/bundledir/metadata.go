package bundledir

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	packageAnnotation        = "operators.operatorframework.io.bundle.package.v1"
	channelsAnnotation       = "operators.operatorframework.io.bundle.channels.v1"
	defaultChannelAnnotation = "operators.operatorframework.io.bundle.channel.default.v1"
	publishedAnnotation      = "com.redhat.openshift.versions"
)

var listKeys = []string{"dependencies", "properties", "constraints"}

// readMetadata reads a file in metadata/ by its content. A file that may hold
// dependencies and cannot be understood is a fault, never an absence of them.
func (b *Bundle) readMetadata(t *tree.Tree, f tree.File) error {
	content, err := t.Read(f)
	if err != nil {
		return err
	}
	named := strings.HasPrefix(f.Name(), "dependenc") || strings.HasPrefix(f.Name(), "properties")
	docs, err := decode.Parse(f.Path, content)
	if err != nil {
		if f.IsDocument() || named || bytes.Contains(content, []byte("dependencies:")) {
			return err
		}
		return nil
	}
	shape := decode.Shape{File: f.Path}
	for doc := range docs.Items() {
		understood := doc.Kind() == decode.Map && doc.Len() == 0 || doc.Kind() == decode.List && doc.Len() == 0
		for key, value := range doc.Fields() {
			switch key {
			case "annotations":
				b.readAnnotations(&shape, value)
			case "dependencies":
				for entry := range shape.List(value).Items() {
					b.addDependency(&shape, entry)
				}
			case "properties":
				b.spec.Properties = append(b.spec.Properties, property.ReadAll(&shape, value)...)
			case "constraints":
				b.spec.Constraints = append(b.spec.Constraints, property.Constraints(&shape, value)...)
			default:
				if text.NearestWithin(key, slices.Values(listKeys), 3) != "" && value.Kind() == decode.List {
					shape.Failf(value, "unknown key%s", text.Hint(key, listKeys))
				}
				continue
			}
			understood = true
		}
		if named && !understood {
			shape.Failf(doc, "expected a map with the key dependencies or properties")
		}
	}
	return shape.Err()
}

func (b *Bundle) readAnnotations(shape *decode.Shape, annotations decode.Value) {
	name := strings.TrimSpace(shape.Text(annotations.Get(packageAnnotation)))
	if name == "" || b.spec.Package != "" {
		return
	}
	b.spec.Package = name
	b.readPublished(shape.File, annotations.Get(publishedAnnotation))
	b.defaultChannel = strings.TrimSpace(shape.Text(annotations.Get(defaultChannelAnnotation)))
	for channel := range strings.SplitSeq(shape.Text(annotations.Get(channelsAnnotation)), ",") {
		if channel = strings.TrimSpace(channel); channel != "" && !slices.Contains(b.channels, channel) {
			b.channels = append(b.channels, channel)
		}
	}
}

// readPublished keeps the versions of OpenShift that b is published for, as a property.
func (b *Bundle) readPublished(file string, annotation decode.Value) {
	written := strings.TrimSpace(annotation.Written())
	if written == "" {
		return
	}
	if _, err := versions.ParseOpenShiftRange(written); err != nil {
		b.findings = append(b.findings, model.Finding{
			Reason: tenonv1.ReasonSuspiciousProperty, File: file, Message: fmt.Sprintf("the annotation %s binds nothing: %v", publishedAnnotation, err),
		})
		return
	}
	b.spec.Properties = append(b.spec.Properties, model.Property{Type: model.TypePublished, Value: decode.AppendString(nil, written)})
}

// addDependency adds an entry of a dependencies list, whose types are spelt as
// the facts that they ask for.
func (b *Bundle) addDependency(shape *decode.Shape, entry decode.Value) {
	value := entry.Get("value")
	var p model.Property
	switch typ := shape.Need(entry, "type"); typ {
	case model.TypePackage:
		p = packageDependency(shape, entry).As(model.TypePackageRequired)
	case model.TypeGVK, model.TypeLabel:
		p = model.Property{Type: typ + ".required", Value: value.AppendTyped(nil, typ)}
	case model.TypeOLMConstraint:
		p = model.Property{Type: typ, Value: value.AppendTyped(nil, typ)}
	default:
		unknown := property.Object{}.WithText("type", constraint.StrayDependencyType(typ)).With("value", value.AppendTyped(nil, typ))
		b.spec.Constraints = append(b.spec.Constraints, unknown.WithQualifiers(entry, nil).JSON())
		return
	}
	if property.Qualified(entry) {
		p = property.Object{}.WithText("type", p.Type).With("value", p.Value).WithQualifiers(entry, nil).As(model.TypeConstraint)
	}
	b.spec.Properties = append(b.spec.Properties, p)
}

// packageDependency renames the range. Published files have other keys, which
// opm drops; but with no range, such a key is likely the range misspelt.
func packageDependency(shape *decode.Shape, entry decode.Value) property.Object {
	value := entry.Get("value")
	if value == nil {
		shape.Failf(entry, "value is missing")
	}
	name, allowed := shape.Need(value, "packageName"), value.Get("version")
	if allowed == nil {
		allowed = value.Get("versionRange")
	}
	if allowed == nil {
		for key, other := range value.Fields() {
			if text.NearestWithin(key, slices.Values([]string{"version", "versionRange", "range"}), 3) != "" {
				shape.Failf(other, "unknown key (did you mean version?)")
			}
		}
	}
	return property.Object{}.WithText("packageName", name).WithText("versionRange", shape.Text(allowed)).WithQualifiers(value, nil)
}
