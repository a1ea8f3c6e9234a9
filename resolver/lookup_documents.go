package resolver

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/fbcdoc"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// bundleDocument is an olm.bundle document.
type bundleDocument struct {
	Schema        string               `json:"schema"`
	Name          string               `json:"name"`
	Package       string               `json:"package"`
	Image         string               `json:"image"`
	Properties    []propertyDocument   `json:"properties"`
	Constraints   []json.RawMessage    `json:"constraints,omitempty"`
	RelatedImages []model.RelatedImage `json:"relatedImages,omitempty"`
}

type propertyDocument struct {
	Type  string `json:"type"`
	Value any    `json:"value"`
}

// documents writes a bundle out as a file-based catalog holds it, and then the
// catalog's own documents that it may use. Its error is a status.
func documents(ctx context.Context, b *model.Bundle) ([]string, error) {
	if !isOperator(b) {
		return nil, status.Errorf(codes.FailedPrecondition, "%s is a chart or an add-on, which a file-based catalog cannot hold", text.Printable(b.Name))
	}
	properties, err := writtenProperties(ctx, b)
	if err != nil {
		return nil, err
	}
	docs := []any{bundleDocument{"olm.bundle", b.Name, b.Package, b.Image, properties, b.RawConstraints, b.RelatedImages}}
	var types []string
	for _, c := range b.Constraints {
		types = append(types, c.Type)
	}
	for _, name := range model.Distinct(types) {
		if match := b.Catalog.Types()[name].Match; match != "" {
			docs = append(docs, map[string]string{"schema": "tenon.constraintType", "name": name, "match": match})
		}
	}
	if b.Config != nil {
		for _, id := range b.Catalog.SchemaIDs() {
			// opm tells documents apart by their names.
			docs = append(docs, map[string]any{"schema": "tenon.schema", "name": id, "id": id, "value": b.Catalog.Schema(id)})
		}
	}

	texts := make([]string, len(docs))
	for i, doc := range docs {
		line, err := fbcdoc.Encode(doc)
		if err != nil {
			return nil, status.Errorf(codes.Internal, "writing out %s: %v", text.Printable(b.Name), err)
		}
		texts[i] = strings.TrimSpace(string(line))
	}
	return texts, nil
}

// writtenProperties returns b's properties, with its manifests in the place of what
// was only read from them.
func writtenProperties(ctx context.Context, b *model.Bundle) ([]propertyDocument, error) {
	var properties []propertyDocument
	source := cmp.Or(b.Manifests, b.SomeManifests)
	for _, p := range b.Properties {
		if p.Type != model.TypeCSVMetadata || !b.MetadataImplied || source == nil {
			properties = append(properties, propertyDocument{p.Type, p.Value})
		}
	}
	if optional := optionalByName(b); optional != nil {
		properties = append(properties, propertyDocument{model.TypeOptional, map[string]any{"manifests": optional}})
	}
	if source == nil {
		return properties, nil
	}
	manifests, err := readManifests(ctx, b, source)
	for _, manifest := range manifests {
		properties = append(properties, propertyDocument{model.TypeBundleObject, map[string][]byte{"data": manifest}})
	}
	return properties, err
}

// optionalByName lists b's optional manifests if it names any by their files,
// whose names a file-based catalog does not keep.
func optionalByName(b *model.Bundle) (optional []map[string]string) {
	if !slices.ContainsFunc(b.Properties, func(p model.Property) bool {
		if p.Type != model.TypeOptional {
			return false
		}
		fields := jsonvalue.ReadFields(p.Value)
		return fields.Raw("files") != nil
	}) {
		return nil
	}
	for _, r := range b.Resources {
		if group, _, kind := r.API.Split(); r.Optional {
			optional = append(optional, map[string]string{"group": group, "kind": kind, "name": r.Name, "namespace": r.Namespace})
		}
	}
	return optional
}
