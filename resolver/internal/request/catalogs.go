package request

import (
	"errors"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/constraint"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/panics"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// Served is what a resolver answers every request from.
type Served struct {
	Catalogs state.Catalogs
	Graphs   *upgrade.Graphs
	Configs  *config.Cache
}

// NewServed prepares catalogs, best first, to be asked.
func NewServed(catalogs []*model.Catalog) *Served {
	return &Served{catalogs, upgrade.NewGraphs(catalogs), config.NewCache(catalogs)}
}

// Catalog returns the catalog of that name, or a NotFound error.
func (s *Served) Catalog(name string) (*model.Catalog, error) {
	if c := s.Catalogs.Named(name); c != nil {
		return c, nil
	}
	names := make([]string, len(s.Catalogs))
	for i, c := range s.Catalogs {
		names[i] = c.Name()
	}
	return nil, Errorf(NotFound, "no catalog is named %q; there are %q", name, names)
}

// searched returns the catalogs that req searches, best first.
func (s *Served) searched(req *tenonv1.ResolveRequest) (state.Catalogs, error) {
	var catalogs state.Catalogs
	if len(req.GetBundles()) > 0 {
		inline, err := buildInline(req.GetBundles(), constraint.AddedTo(s.Catalogs))
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, inline)
	}
	if len(req.GetCatalogs()) == 0 {
		return append(catalogs, s.Catalogs...), nil
	}
	for i, name := range req.GetCatalogs() {
		if catalogs.Named(name) != nil {
			continue
		}
		c, err := s.Catalog(name)
		if err != nil {
			return nil, Errorf(NotFound, "catalogs[%d]: %v", i, err)
		}
		catalogs = append(catalogs, c)
	}
	return catalogs, nil
}

func buildInline(bundles []*tenonv1.Bundle, types model.ConstraintTypes) (*model.Catalog, error) {
	spec := build.Spec{Bundles: make([]*build.BundleSpec, len(bundles))}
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
		spec.Bundles[i] = new(build.SpecFromProto(b))
		spec.Bundles[i].File = fmt.Sprintf("bundles[%d]", i)
	}
	c, err := build.Catalog(model.Inline, &spec, types)
	switch {
	case errors.Is(err, model.ErrTooCostly):
		return nil, Errorf(OverLimit, "bundles: %v", err)
	case err != nil && !errors.Is(err, panics.ErrPanic):
		return nil, malformed("bundles: %v", err)
	}
	return c, err
}
