// Package state is a cluster at one moment: what is installed, the cluster's
// facts, and the catalogs that it installs from.
package state

import (
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
)

// manyInstalled is the size from which maps of packages and matches pay for themselves.
const manyInstalled = 64

// State is a cluster as a caller would report it. It knows nothing of how it was
// reached, and never changes. It belongs to one goroutine.
type State struct {
	Catalogs  Catalogs
	Cluster   *model.Cluster
	Installed []*Installed // by package

	whole *State // the state that this is a part of, or nil
	share *State // that part, as it was taken

	// These are made on first use.
	places    map[string]int // by package, plus one
	providers map[model.API][]*Installed
	labelled  map[string][]*Installed
	matches   map[*model.Target][]*Installed
	gains     map[model.API]bool // the answers of GainsFromChart
}

// New returns a state. It takes installed over.
func New(catalogs Catalogs, cluster *model.Cluster, installed []*Installed) *State {
	slices.SortFunc(installed, byPackage)
	return &State{Catalogs: catalogs, Cluster: cluster, Installed: installed}
}

func byPackage(a, b *Installed) int { return strings.Compare(a.Package, b.Package) }

// Part returns the state that has only some of s's packages. The APIs of the
// others still do not count as the platform's.
func (s *State) Part(installed []*Installed) *State {
	part := New(s.Catalogs, s.Cluster, installed)
	part.whole, part.share = s, part
	return part
}

// Correcting returns the state with another record of a package that it has.
func (s *State) Correcting(record *Installed) *State {
	next := &State{Catalogs: s.Catalogs, Cluster: s.Cluster, Installed: slices.Clone(s.Installed), whole: s.whole, share: s.share}
	next.Installed[s.Index(record.Package)] = record
	return next
}

// After returns the state that changes lead to. The cluster goes on serving an
// API that loses its provider, with nothing behind it.
func (s *State) After(changes []Change) *State {
	if len(changes) == 0 {
		return s
	}
	installed := append(make([]*Installed, 0, len(s.Installed)+len(changes)), s.Installed...)
	for _, c := range changes {
		if c.From == nil {
			installed = append(installed, c.To)
		} else {
			installed[s.Index(c.From.Package)] = c.To
		}
	}
	next := New(s.Catalogs, s.Cluster, slices.DeleteFunc(installed, func(i *Installed) bool { return i == nil }))
	next.whole, next.share = s.whole, s.share
	for _, c := range changes {
		if c.To != nil {
			next.Cluster = next.Cluster.Storing(c.To.CRDs)
		}
	}
	if !s.Cluster.KnowsAPIs() {
		return next
	}

	var provided, abandoned []model.API
	for _, c := range changes {
		if c.To != nil {
			provided = append(provided, c.To.Provides...)
		}
		if c.From == nil {
			continue
		}
		for _, api := range c.From.Provides {
			if (c.To == nil || !c.To.HasAPI(api)) && len(next.Providing(api)) == 0 {
				abandoned = append(abandoned, api)
			}
		}
	}
	next.Cluster = next.Cluster.After(provided, abandoned)
	return next
}

// Index returns the place of a package in Installed, or -1.
func (s *State) Index(name string) int {
	if len(s.Installed) >= manyInstalled {
		if s.places == nil {
			s.places = make(map[string]int, len(s.Installed))
			for at, i := range s.Installed {
				s.places[i.Package] = at + 1
			}
		}
		return s.places[name] - 1
	}
	i, found := slices.BinarySearchFunc(s.Installed, name, func(i *Installed, name string) int { return strings.Compare(i.Package, name) })
	if !found {
		return -1
	}
	return i
}

// Find returns an installed package, or nil.
func (s *State) Find(name string) *Installed {
	if i := s.Index(name); i >= 0 {
		return s.Installed[i]
	}
	return nil
}

// Has reports whether b is installed.
func (s *State) Has(b *model.Bundle) bool { return s.Find(b.Package).Is(b) }

// On returns the state with the same packages on another cluster, or with other catalogs.
func (s *State) On(cluster *model.Cluster, catalogs Catalogs) *State {
	next := *s
	next.Cluster, next.Catalogs = cluster, catalogs
	return &next
}
