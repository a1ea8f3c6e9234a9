package request

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Served returns the catalog of that name, or a NotFound error.
func Served(served []*model.Catalog, name string) (*model.Catalog, error) {
	if c := named(served, name); c != nil {
		return c, nil
	}
	names := make([]string, len(served))
	for i, c := range served {
		names[i] = c.Name()
	}
	return nil, status.Errorf(codes.NotFound, "no catalog is named %q; there are %q", name, names)
}

func named(catalogs []*model.Catalog, name string) *model.Catalog {
	for _, c := range catalogs {
		if c.Name() == name {
			return c
		}
	}
	return nil
}

// Catalog returns the searched catalog of that name, or nil.
func (s *Scope) Catalog(name string) *model.Catalog { return named(s.Catalogs, name) }

// Package returns a package from the first catalog that has it, or nil.
func (s *Scope) Package(name string) *model.Package {
	for _, c := range s.Catalogs {
		if p := c.Package(name); p != nil {
			return p
		}
	}
	return nil
}

// From returns the catalogs to search, with home first. home may be nil.
func (s *Scope) From(home *model.Catalog) []*model.Catalog {
	i := slices.Index(s.Catalogs, home)
	if i <= 0 {
		return s.Catalogs
	}
	return slices.Concat(s.Catalogs[i:i+1], s.Catalogs[:i], s.Catalogs[i+1:])
}

// searched returns the catalogs that req searches, best first.
func searched(req *tenonv1.ResolveRequest, served []*model.Catalog) ([]*model.Catalog, error) {
	var catalogs []*model.Catalog
	if len(req.GetBundles()) > 0 {
		inline, err := buildInline(req.GetBundles())
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, inline)
	}
	if len(req.GetCatalogs()) == 0 {
		return append(catalogs, served...), nil
	}
	for i, name := range req.GetCatalogs() {
		if named(catalogs, name) != nil {
			continue
		}
		c, err := Served(served, name)
		if err != nil {
			return nil, at(fmt.Sprintf("catalogs[%d]", i), err)
		}
		catalogs = append(catalogs, c)
	}
	return catalogs, nil
}

func buildInline(bundles []*tenonv1.Bundle) (*model.Catalog, error) {
	spec := build.Spec{Bundles: make([]build.BundleSpec, len(bundles))}
	seen := make(map[[2]string]int, len(bundles))
	for i, b := range bundles {
		key := [2]string{b.GetPackage(), b.GetName()}
		switch first, twice := seen[key]; {
		case b.GetPackage() == "":
			return nil, malformed("bundles[%d].package: the package's name is missing", i)
		case b.GetName() == "":
			return nil, malformed("bundles[%d].name: the bundle's name is missing", i)
		case twice:
			return nil, malformed("bundles[%d].name: %q is already in bundles[%d]", i, b.GetName(), first)
		}
		seen[key] = i
		spec.Bundles[i] = build.SpecFromProto(b)
		spec.Bundles[i].File = fmt.Sprintf("bundles[%d]", i)
	}
	c, err := build.Catalog(Inline, &spec, constraint.Builtin())
	if errors.Is(err, model.ErrTooCostly) {
		return nil, status.Errorf(codes.ResourceExhausted, "bundles: %v", err)
	} else if err != nil {
		return nil, malformed("bundles: %v", err)
	}
	return c, nil
}
