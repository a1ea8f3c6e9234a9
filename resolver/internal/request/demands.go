package request

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// demands are the constraints that a caller adds to whichever bundle an install takes.
type demands struct {
	written []*tenonv1.Constraint
	parsed  []*model.Constraint
	bundles map[*model.Bundle]*model.Bundle // each with them added
	today   *model.Bundle                   // the installed one without them, if it has been given them
}

// Demands returns the install's own constraints.
func (i *Install) Demands() []*model.Constraint { return i.demands.parsed }

// Demanding returns b with the install's own constraints added.
func (i *Install) Demanding(b *model.Bundle) *model.Bundle {
	d := &i.demands
	if len(d.parsed) == 0 {
		return b
	}
	if d.bundles[b] == nil {
		d.bundles[b] = new(*b)
		d.bundles[b].Constraints = slices.Concat(b.Constraints, d.parsed)
	}
	return d.bundles[b]
}

// imposeOn adds the install's own constraints to what is installed today.
func (i *Install) imposeOn(current *state.Installed) {
	if current != nil && len(i.demands.parsed) > 0 {
		i.demands.today, current.Bundle = current.Bundle, i.Demanding(current.Bundle)
	}
}

// liftFrom returns today's state without what imposeOn has added.
func (i *Install) liftFrom(today *state.State) *state.State {
	if i.demands.today == nil {
		return today
	}
	plain := *today.Find(i.Package)
	plain.Bundle = i.demands.today
	return today.Correcting(&plain)
}

// parseDemands reads an install's constraints, with the types that its catalog
// knows. An error starts with the field's name.
func (i *Install) parseDemands(today *state.State) error {
	if len(i.demands.written) == 0 {
		return nil
	}
	var home *model.Catalog
	if p := i.Find(today); p != nil {
		home = p.Catalog
	}
	spec := build.SpecFromProto(&tenonv1.Bundle{Name: i.Package, Package: i.Package, Constraints: i.demands.written})
	b := build.Bundle(&spec, home)
	if b.Invalid != "" {
		return errors.New(b.Invalid)
	}
	i.demands.parsed, i.demands.bundles = b.Constraints, make(map[*model.Bundle]*model.Bundle)
	return nil
}

// Find returns the install's package, from the one catalog that it may come from, or nil.
func (i *Install) Find(s *state.State) *model.Package {
	catalog := i.Catalog
	if current := s.Find(i.Package); current != nil {
		catalog = cmp.Or(catalog, current.Source.Catalog)
	}
	if catalog == "" {
		return s.Catalogs.Package(i.Package)
	}
	return s.Catalogs.PackageIn(catalog, i.Package)
}
