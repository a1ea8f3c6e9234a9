package resolver

import (
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// ListCatalogs returns the catalogs, best first.
func (r *Resolver) ListCatalogs(_ context.Context, req *tenonv1.ListCatalogsRequest) (*tenonv1.ListCatalogsResponse, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, r.toStatus(err)
	}
	resp := &tenonv1.ListCatalogsResponse{}
	for _, c := range r.served.Catalogs {
		resp.Catalogs = append(resp.Catalogs, &tenonv1.CatalogSummary{
			Name: c.Name(), Digest: c.Digest(), PackageCount: uint32(len(c.Packages())), BundleCount: uint32(c.BundleCount()),
		})
	}
	return resp, nil
}

// ListPackages returns the packages of one catalog, or of all.
func (r *Resolver) ListPackages(_ context.Context, req *tenonv1.ListPackagesRequest) (*tenonv1.ListPackagesResponse, error) {
	catalogs, err := r.catalogsFor(req, req.GetCatalog())
	if err != nil {
		return nil, err
	}
	resp := &tenonv1.ListPackagesResponse{}
	for _, c := range catalogs {
		for _, p := range c.Packages() {
			resp.Packages = append(resp.Packages, packageSummary(p))
		}
	}
	return resp, nil
}

// GetPackage returns a package with its channels and bundles.
func (r *Resolver) GetPackage(ctx context.Context, req *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error) {
	catalogs, err := r.catalogsFor(req, req.GetCatalog())
	if err != nil {
		return nil, err
	}
	p, err := lookUpPackage(catalogs, req.GetPackage())
	if err != nil {
		return nil, err
	}
	bundles := p.Bundles
	if req.GetBundle() != "" || req.GetWithDocuments() {
		b, err := lookUpBundle(p, req.GetBundle())
		if err != nil {
			return nil, err
		}
		bundles = []*model.Bundle{b}
	}
	resp := &tenonv1.GetPackageResponse{Package: packageSummary(p), Digest: p.Catalog.Digest()}
	for _, c := range p.Channels {
		resp.Channels = append(resp.Channels, channelProto(c))
	}
	for _, b := range bundles {
		whole, err := b.Whole()
		if err != nil {
			return nil, status.Error(codes.Unavailable, err.Error())
		}
		resp.Bundles = append(resp.Bundles, whole.Proto())
	}
	if req.GetWithUpgrades() {
		if err := addUpgrades(ctx, resp.Channels, r.served.Graphs.Of(p)); err != nil {
			return nil, r.toStatus(err)
		}
	}
	if req.GetWithDocuments() {
		if resp.Documents, err = documents(ctx, bundles[0]); err != nil {
			return nil, err
		}
	}
	return resp, nil
}

func packageSummary(p *model.Package) *tenonv1.PackageSummary {
	s := &tenonv1.PackageSummary{Name: p.Name, Catalog: p.Catalog.Name(), Deprecation: p.Deprecation}
	for _, c := range p.Channels {
		if c.Name != "" {
			s.Channels = append(s.Channels, c.Name)
		}
	}
	if len(p.Channels) > 0 {
		head := p.Channels[0].Entries[0].Bundle
		s.DefaultChannel, s.HeadBundle, s.HeadVersion = p.Channels[0].Name, head.Name, head.Version.String()
	}
	return s
}

func channelProto(c *model.Channel) *tenonv1.Channel {
	out := &tenonv1.Channel{Name: c.Name, Deprecation: c.Deprecation}
	for _, e := range c.Entries {
		out.Entries = append(out.Entries, &tenonv1.ChannelEntry{
			Bundle: e.Bundle.Name, Version: e.Bundle.Version.String(),
			Replaces: e.Replaces, Skips: slices.Clone(e.Skips), SkipRange: e.SkipRange, Deprecation: e.Bundle.Deprecation,
		})
	}
	return out
}

// addUpgrades says where the edges of a package's channels lead.
func addUpgrades(ctx context.Context, channels []*tenonv1.Channel, g *upgrade.Graph) error {
	for i, c := range g.Channels {
		out, arrivals := channels[i], c.Arrivals()
		for j, e := range c.Entries {
			out.Entries[j].Stranded, out.Entries[j].DeadEnd = !arrivals.From(e.Bundle), g.DeadEnd(e.Bundle)
		}
		for _, b := range g.Package.Bundles {
			if err := ctx.Err(); err != nil {
				return err
			}
			if next := c.ChainSuccessors(b); len(next) > 0 {
				out.Upgrades = append(out.Upgrades, &tenonv1.Upgrade{From: b.Name, To: c.Entries[next[0]].Bundle.Name})
			}
		}
	}
	return nil
}

// catalogsFor checks a look-up's request, and returns the catalog of that name,
// or all of them for no name.
func (r *Resolver) catalogsFor(req proto.Message, name string) ([]*model.Catalog, error) {
	if err := request.CheckKnown(req); err != nil {
		return nil, r.toStatus(err)
	}
	if name == "" {
		return r.served.Catalogs, nil
	}
	c, err := r.served.Catalog(name)
	if err != nil {
		return nil, r.toStatus(err)
	}
	return []*model.Catalog{c}, nil
}

// lookUpPackage returns a package from the first of catalogs that has it.
func lookUpPackage(catalogs state.Catalogs, name string) (*model.Package, error) {
	if name == "" {
		return nil, status.Error(codes.InvalidArgument, "package: a name is required")
	}
	if p := catalogs.Package(name); p != nil {
		return p, nil
	}
	names := catalogs.PackageNames()
	if len(catalogs) == 1 {
		return nil, lookupNotFound("catalog "+catalogs[0].Name()+" has no package", name, names)
	}
	return nil, lookupNotFound("no catalog has the package", name, names)
}

func lookUpBundle(p *model.Package, name string) (*model.Bundle, error) {
	if name == "" {
		return nil, status.Error(codes.InvalidArgument, "bundle: a name is required")
	}
	if b := p.Bundle(name); b != nil {
		return b, nil
	}
	names := make([]string, len(p.Bundles))
	for i, b := range p.Bundles {
		names[i] = b.Name
	}
	return nil, lookupNotFound("package "+text.Printable(p.Name)+" in catalog "+p.Catalog.Name()+" has no bundle", name, names)
}

// lookupNotFound returns the error for a name that is not among names.
func lookupNotFound(lead, name string, names []string) error {
	if near := text.Nearest(name, slices.Values(names)); near != "" {
		return status.Errorf(codes.NotFound, "%s %q; did you mean %q?", lead, name, near)
	}
	return status.Errorf(codes.NotFound, "%s %q", lead, text.Clip(name, 256))
}
