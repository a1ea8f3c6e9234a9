// Package mirror cuts catalogs down to what some requests need.
//
// It keeps the bundles that their plans use, joins each channel's parts, and then
// plans every request again on the result. Taking entries out of a channel can
// change what it offers, so a package whose steps differ is kept more widely.
package mirror

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Source plans requests and looks packages up, in process or on a server.
type Source interface {
	Resolve(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)
	GetPackage(context.Context, *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error)
}

// Mirror gathers what requests need.
type Mirror struct {
	source   Source
	catalogs []*tenonv1.CatalogRef // in the order first searched
	parts    map[partKey]*part     // nil for a package that the catalog lacks
	plans    []*plan
	notes    map[string]bool
}

type partKey struct{ catalog, pkg string }

// New returns an empty mirror of a source's catalogs.
func New(source Source) *Mirror {
	return &Mirror{source: source, parts: map[partKey]*part{}, notes: map[string]bool{}}
}

// Add plans a request, and keeps the bundles of its steps and of what is installed.
// id names it in notes, and may be empty.
func (m *Mirror) Add(ctx context.Context, id string, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
	resp, err := m.source.Resolve(ctx, req)
	if err != nil {
		return nil, err
	}
	p := &plan{id: id, request: req, steps: stepsOf(resp), parts: map[string]*part{}}
	for _, c := range resp.Catalogs {
		if c.Name == model.Inline {
			continue
		}
		p.searched = append(p.searched, c.Name)
		if known := m.catalog(c.Name); known == nil {
			m.catalogs = append(m.catalogs, c)
		} else if known.Digest != c.Digest {
			return nil, changed(c.Name)
		}
	}
	first := map[string]*tenonv1.Step{}
	for _, step := range resp.Steps {
		if earlier := first[step.Package]; earlier == nil || step.Hop < earlier.Hop {
			first[step.Package] = step
		}
		if step.Action == tenonv1.Action_ACTION_REMOVE || step.Action == tenonv1.Action_ACTION_RECONFIGURE {
			continue // its bundle is installed
		}
		if _, err := m.keep(ctx, p, partKey{step.Catalog, step.Package}, step.Bundle, step.Replaces, step.Channel); err != nil {
			return nil, err
		}
	}
	p.keepNamedChannels()
	ends := map[string]*tenonv1.PackageStatus{}
	for _, end := range resp.Packages {
		ends[end.Package] = end
	}
	for _, installed := range req.GetCluster().GetInstalled() {
		if err := m.keepInstalled(ctx, p, installed, first[installed.Package], ends[installed.Package]); err != nil {
			return nil, err
		}
	}
	m.plans = append(m.plans, p)
	return resp, nil
}

// keepInstalled keeps today's bundle of a package. Its first step, which may be nil,
// or its end state tells which that is.
func (m *Mirror) keepInstalled(ctx context.Context, p *plan, installed *tenonv1.InstalledPackage, first *tenonv1.Step, end *tenonv1.PackageStatus) error {
	bundle := cmp.Or(installed.Bundle, first.GetReplaces())
	if first.GetAction() == tenonv1.Action_ACTION_REMOVE {
		bundle = cmp.Or(bundle, first.Bundle)
	} else if first.GetAction() == tenonv1.Action_ACTION_RECONFIGURE || first == nil {
		bundle = cmp.Or(bundle, end.GetBundle())
	}
	catalogs := append([]string{cmp.Or(installed.Catalog, end.GetCatalog())}, p.searched...)
	for _, catalog := range catalogs {
		if found, err := m.keep(ctx, p, partKey{catalog, installed.Package}, bundle, "", installed.Channel, first.GetChannel()); found || err != nil {
			return err
		}
	}
	m.notef("%s is installed, and is left out: no channel lists it", text.Printable(cmp.Or(bundle, strings.TrimSpace(installed.Package+" "+installed.Version))))
	return nil
}

// keep keeps a bundle for a plan, and reports whether the catalog has it. from is
// the bundle that a step leaves for it, or empty.
func (m *Mirror) keep(ctx context.Context, p *plan, key partKey, bundle, from string, channels ...string) (bool, error) {
	if !slices.Contains(p.searched, key.catalog) {
		return key.catalog == model.Inline, nil
	}
	part, err := m.part(ctx, key)
	switch {
	case part == nil:
		return false, err
	case part.loose():
		m.notef("%s is left out: a file-based catalog cannot hold a chart or an add-on", text.Printable(key.pkg))
		p.partial = true
		return true, nil
	case !part.keep(bundle, slices.Concat(channels, part.leadingTo(bundle, from))):
		return false, nil
	}
	if p.parts[key.pkg] == nil {
		p.parts[key.pkg] = part
	}
	return true, nil
}

func (m *Mirror) part(ctx context.Context, key partKey) (*part, error) {
	if known, ok := m.parts[key]; ok {
		return known, nil
	}
	resp, err := m.source.GetPackage(ctx, &tenonv1.GetPackageRequest{Catalog: key.catalog, Package: key.pkg})
	switch {
	case status.Code(err) == codes.NotFound:
		m.parts[key] = nil
	case err != nil:
		return nil, err
	case resp.Digest != m.catalog(key.catalog).Digest:
		return nil, changed(key.catalog)
	default:
		m.parts[key] = &part{GetPackageResponse: resp, needed: map[string]entrySet{}, documents: map[string][]string{}}
	}
	return m.parts[key], nil
}

func (m *Mirror) catalog(name string) *tenonv1.CatalogRef {
	if i := slices.IndexFunc(m.catalogs, func(c *tenonv1.CatalogRef) bool { return c.Name == name }); i >= 0 {
		return m.catalogs[i]
	}
	return nil
}

func (m *Mirror) notef(format string, args ...any) { m.notes[fmt.Sprintf(format, args...)] = true }

func changed(catalog string) error {
	return fmt.Errorf("catalog %s changed while it was being mirrored; try again", catalog)
}

// Result is a finished mirror.
type Result struct {
	Catalogs []*Catalog // those of which anything is kept
	Notes    []string   // on what is left out or falls short, sorted
	Faithful bool       // no request that could be tried on it got other steps
}

// Finish writes the mirror out.
func (m *Mirror) Finish(ctx context.Context) (*Result, error) {
	for {
		catalogs, err := m.write(ctx)
		if err != nil {
			return nil, err
		}
		differing, widen, err := m.try(ctx, catalogs)
		if err != nil {
			return nil, err
		}
		if len(widen) > 0 {
			for part := range widen {
				part.extent++
			}
			continue
		}
		for _, p := range differing {
			m.notef("%s gets other steps from the mirror", cmp.Or(text.Printable(p.id), "the request"))
		}
		for _, c := range catalogs {
			for _, note := range c.refused {
				m.notes[note] = true
			}
		}
		return &Result{catalogs, slices.Sorted(maps.Keys(m.notes)), len(differing) == 0}, nil
	}
}

func (m *Mirror) write(ctx context.Context) ([]*Catalog, error) {
	keys := slices.SortedFunc(maps.Keys(m.parts), func(a, b partKey) int { return cmp.Compare(a.pkg, b.pkg) })
	var catalogs []*Catalog
	for _, ref := range m.catalogs {
		c := &Catalog{Name: ref.Name}
		for _, key := range keys {
			if p := m.parts[key]; key.catalog == ref.Name && p != nil && len(p.needed) > 0 {
				if err := c.add(ctx, m.source, p); err != nil {
					return nil, err
				}
			}
		}
		if c.finish(); len(c.Packages) > 0 {
			catalogs = append(catalogs, c)
		}
	}
	return catalogs, nil
}
