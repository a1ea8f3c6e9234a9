// Package addon reads Open Cluster Management's ClusterManagementAddOn objects.
package addon

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/property"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Kind is the kind of an add-on object.
const Kind = "ClusterManagementAddOn"

const (
	dependenciesKey = "dependencies"
	// A hub drops spec.dependencies, which is not in its CRD, but keeps an annotation.
	propertiesAnnotation = "tenon.properties"
)

var dependencyKeys = []string{"name", "type", "message", "when"}

// Add adds doc to spec if it is an add-on, or its add-ons if it is a list of objects.
func Add(spec *build.Spec, file string, doc decode.Value) error {
	kind := doc.Get("kind")
	if kind.Is(Kind) {
		return addOne(spec, file, doc)
	}
	if !kind.Is("List") && !kind.Is(Kind+"List") {
		return nil
	}
	for item := range doc.Get("items").Items() {
		add := Add
		if kind.Is(Kind+"List") && item.Get("kind") == nil {
			add = addOne
		}
		if err := add(spec, file, item); err != nil {
			return err
		}
	}
	return nil
}

func addOne(spec *build.Spec, file string, doc decode.Value) error {
	if api := doc.Get("apiVersion").Text(); api != "" && !strings.HasPrefix(api, "addon.open-cluster-management.io/") {
		return nil
	}
	shape := decode.Shape{File: file}
	name := doc.Get("metadata").Get("name").Text()
	if name == "" {
		shape.Failf(doc, "the %s has no metadata.name", Kind)
		return shape.Err()
	}
	b := build.BundleSpec{Source: build.Source{File: file, Line: doc.Line()}, Name: name, Package: name, Loose: true}
	for entry := range shape.List(shape.Map(doc.Get("spec")).Get(dependenciesKey)).Items() {
		b.Constraints = append(b.Constraints, constraint(&shape, entry))
	}
	annotation := doc.Get("metadata").Get("annotations").Get(propertiesAnnotation)
	var err error
	if b.Properties, err = property.ReadText(propertiesAnnotation, annotation.Written()); err != nil {
		shape.Failf(annotation, "%w", err)
	}
	if err := shape.Err(); err != nil {
		b.Invalid, b.Constraints, b.Properties = err.Error(), nil, nil
	}
	for key := range doc.Get("spec").Fields() {
		if key != dependenciesKey && text.Nearest(key, slices.Values([]string{dependenciesKey})) != "" {
			spec.Findings = append(spec.Findings, model.Finding{
				Reason: tenonv1.ReasonSuspiciousProperty, Package: name, Bundle: name, File: file,
				Message: fmt.Sprintf("spec has the key %s, which is ignored (did you mean %s?)", text.Quote(key), dependenciesKey),
			})
		}
	}
	spec.Bundles = append(spec.Bundles, &b)
	return nil
}

func constraint(shape *decode.Shape, dependency decode.Value) json.RawMessage {
	for key, value := range dependency.Fields() {
		if !slices.Contains(dependencyKeys, key) {
			shape.Failf(value, "unknown key in a dependency%s", text.Hint(key, dependencyKeys))
		}
	}
	return property.Object{}.
		WithText("type", model.TypePackageRequired).
		With("value", property.Object{}.WithText("packageName", shape.Need(dependency, "name")).JSON()).
		WithText("intent", shape.Text(dependency.Get("type"))).
		WithText("message", shape.Text(dependency.Get("message"))).
		WithText("when", shape.Text(dependency.Get("when"))).
		JSON()
}
