package opm

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

// extensionSchemas are the documents of a catalog that api.Registry does not carry.
var extensionSchemas = []string{"tenon.constraintType", "tenon.schema"}

// copyExtensions copies the extension documents that name pkg, or no package,
// from a registry that is new enough to serve them.
func (c *copier) copyExtensions(ctx context.Context, out *output, pkg string) error {
	for _, schema := range extensionSchemas {
		if c.noExtensions.Load() {
			return nil
		}
		docs, err := c.listExtensions(ctx, schema, pkg)
		switch code := status.Code(err); {
		case code == codes.Unimplemented:
			c.noExtensions.Store(true)
			return nil
		case code == codes.InvalidArgument: // no document can be stored under this package's name
			return nil
		case err != nil:
			return err
		}
		for _, doc := range docs {
			write(out, doc)
		}
	}
	return nil
}

func (c *copier) listExtensions(ctx context.Context, schema, pkg string) ([]json.RawMessage, error) {
	const call = "ExperimentalListPackageCustomSchemas"
	// Without this header, the answer is an empty stream.
	ctx = metadata.AppendToOutgoingContext(ctx, "x-acknowledge-experimental", "true")
	request := &api.ExperimentalListPackageCustomSchemasRequest{Schema: schema, PackageName: pkg}
	var docs []json.RawMessage
	err := receive(ctx, call, c.experimental.ExperimentalListPackageCustomSchemas, request, func(object *structpb.Struct) error {
		doc, err := json.Marshal(object.AsMap()) // unlike protojson, always the same bytes
		if err != nil {
			return err
		}
		docs = append(docs, doc)
		return c.held.Take(len(doc))
	})
	slices.SortFunc(docs, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	return docs, err
}
