package resolver

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// GetManifests reads a bundle's manifests from the catalog's source, and calls
// send for each, in the order of a step's resources. It returns the first error
// from send as it is.
func (r *Resolver) GetManifests(ctx context.Context, req *tenonv1.GetManifestsRequest, send func(*tenonv1.GetManifestsResponse) error) error {
	b, err := r.manifestsBundle(req)
	if err != nil {
		return err
	}
	name := text.Printable(b.Name)
	if b.Manifests == nil {
		where := ""
		if b.Image != "" {
			where = "; they are in its image, " + text.Printable(b.Image)
		}
		return status.Errorf(codes.FailedPrecondition, "catalog %s does not hold the manifests of %s%s", b.Catalog.Name(), name, where)
	}
	manifests, err := readManifests(ctx, b, b.Manifests)
	if err != nil {
		return err
	}
	if len(manifests) != len(b.Resources) {
		return status.Errorf(codes.Internal, "catalog %s lists %d manifests of %s, but its source gave %d", b.Catalog.Name(), len(b.Resources), name, len(manifests))
	}
	for _, resource := range b.Resources {
		if err := ctx.Err(); err != nil {
			return status.FromContextError(err).Err()
		}
		err := send(&tenonv1.GetManifestsResponse{
			Api: string(resource.API), Name: resource.Name, Namespace: resource.Namespace, Json: string(manifests[resource.Index]),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readManifests reads some of b's manifests. Its error is a status.
func readManifests(ctx context.Context, b *model.Bundle, source model.Manifests) ([]json.RawMessage, error) {
	manifests, err := source.Read(ctx)
	switch name := text.Printable(b.Name); {
	case ctx.Err() != nil:
		return nil, status.FromContextError(ctx.Err()).Err()
	case errors.Is(err, model.ErrSourceChanged):
		return nil, status.Errorf(codes.FailedPrecondition, "the manifests of %s in catalog %s: %v; ask for a new plan once it is reloaded", name, b.Catalog.Name(), err)
	case err != nil:
		return nil, status.Errorf(codes.Unavailable, "reading the manifests of %s in catalog %s: %v", name, b.Catalog.Name(), err)
	}
	return manifests, nil
}

// manifestsBundle checks the digest before the names, since a bundle that has
// left the catalog calls for a new plan too.
func (r *Resolver) manifestsBundle(req *tenonv1.GetManifestsRequest) (*model.Bundle, error) {
	catalogs, err := r.catalogsFor(req, req.GetCatalog())
	if err != nil {
		return nil, err
	}
	if digest := req.GetDigest(); digest != "" {
		catalogs = slices.DeleteFunc(slices.Clone(catalogs), func(c *model.Catalog) bool { return c.Digest() != digest })
		if len(catalogs) == 0 {
			return nil, status.Errorf(codes.FailedPrecondition, "digest %q is no longer served; ask for a new plan", text.Clip(digest, 100))
		}
	}
	p, err := lookUpPackage(catalogs, req.GetPackage())
	if err != nil {
		return nil, err
	}
	return lookUpBundle(p, req.GetBundle())
}
