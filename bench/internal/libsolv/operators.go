package libsolv

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/constraints"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/model"
	"github.com/operator-framework/operator-registry/alpha/property"
)

// Operator returns the dependency that asks for a package from its default channel.
func Operator(name string) string { return "operator:" + name }

// solvable is a bundle in libsolv's terms.
type solvable struct {
	*model.Bundle
	rank                     int // its version: the highest is preferred
	apis, provides, requires []string
}

// Operators returns the file-based catalog in dir as testtags. It does for
// libsolv all that can be done beforehand: it keeps only the bundles on a chain,
// turns preference into a version and each requirement into a capability, and
// writes a conflict only for an API that several packages provide.
func Operators(ctx context.Context, dir string) ([]byte, error) {
	all, err := loadSolvables(ctx, dir)
	if err != nil {
		return nil, err
	}
	capabilities := map[string]string{}
	firstOwner, contested := map[string]string{}, map[string]bool{}
	for _, s := range all {
		for _, api := range s.apis {
			firstOwner[api] = cmp.Or(firstOwner[api], s.Package.Name)
			contested[api] = contested[api] || firstOwner[api] != s.Package.Name
		}
		if err := s.require(all, capabilities); err != nil {
			return nil, fmt.Errorf("bundle %s: %w", s.Name, err)
		}
	}
	out := bytes.NewBufferString("=Ver: 3.0\n")
	for _, s := range all {
		fmt.Fprintf(out, "=Pkg: %s %d 0 noarch\n", s.Package.Name, s.rank)
		for _, capability := range slices.Concat(s.apis, s.provides) {
			fmt.Fprintln(out, "=Prv:", capability)
			if contested[capability] {
				fmt.Fprintln(out, "=Con:", capability)
			}
		}
		for _, capability := range s.requires {
			fmt.Fprintln(out, "=Req:", capability)
		}
	}
	return out.Bytes(), nil
}

func loadSolvables(ctx context.Context, dir string) ([]*solvable, error) {
	config, err := declcfg.LoadFS(ctx, os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	packages, err := declcfg.ConvertToModel(*config)
	if err != nil {
		return nil, err
	}
	var all []*solvable
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		p := packages[name]
		bundles := chain(p.DefaultChannel)
		inDefault := len(bundles)
		for _, channel := range slices.Sorted(maps.Keys(p.Channels)) {
			for _, b := range chain(p.Channels[channel]) {
				if !slices.ContainsFunc(bundles, func(have *model.Bundle) bool { return have.Name == b.Name }) {
					bundles = append(bundles, b)
				}
			}
		}
		for i, b := range bundles {
			s := &solvable{Bundle: b, rank: len(bundles) - i}
			if i < inDefault {
				s.provides = []string{Operator(name)}
			}
			for _, gvk := range b.PropertiesP.GVKs {
				s.apis = append(s.apis, api(gvk.Group, gvk.Version, gvk.Kind))
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// chain returns what replaces leads to from a channel's head, less what is skipped.
func chain(channel *model.Channel) (bundles []*model.Bundle) {
	skipped := map[string]bool{}
	for _, b := range channel.Bundles {
		for _, name := range b.Skips {
			skipped[name] = true
		}
	}
	head, _ := channel.Head() // ConvertToModel has refused a channel with no head, or with a cycle.
	for b := head; b != nil; b = channel.Bundles[b.Replaces] {
		if !skipped[b.Name] {
			bundles = append(bundles, b)
		}
	}
	return bundles
}

func api(group, version, kind string) string { return "api:" + group + "/" + version + "/" + kind }

// require states what s needs. Each distinct constraint gets a capability, which
// its matches among all provide.
func (s *solvable) require(all []*solvable, capabilities map[string]string) error {
	for _, gvk := range s.PropertiesP.GVKsRequired {
		s.requires = append(s.requires, api(gvk.Group, gvk.Version, gvk.Kind))
	}
	for _, p := range s.Properties {
		written := p.Value
		if p.Type == property.TypePackageRequired {
			written = fmt.Appendf(nil, `{"package":%s}`, p.Value)
		} else if p.Type != constraints.OLMConstraintType {
			continue
		}
		capability, known := capabilities[string(written)]
		if !known {
			capability = fmt.Sprint("constraint:", len(capabilities))
			capabilities[string(written)] = capability
			if err := provide(all, capability, written); err != nil {
				return err
			}
		}
		s.requires = append(s.requires, capability)
	}
	return nil
}

func provide(all []*solvable, capability string, written []byte) error {
	constraint, err := constraints.Parse(written)
	if err != nil {
		return err
	}
	for _, s := range all {
		if ok, err := s.meets(constraint); err != nil {
			return err
		} else if ok {
			s.provides = append(s.provides, capability)
		}
	}
	return nil
}

func (s *solvable) meets(c constraints.Constraint) (bool, error) {
	switch {
	case c.GVK != nil:
		return slices.Contains(s.apis, api(c.GVK.Group, c.GVK.Version, c.GVK.Kind)), nil
	case c.Package != nil && c.Package.PackageName != s.Package.Name:
		return false, nil
	case c.Package != nil:
		admits, err := semver.ParseRange(c.Package.VersionRange)
		return err == nil && admits(s.Version), err
	case c.Cel != nil || cmp.Or(c.All, c.Any, c.Not) == nil:
		return false, errors.New("it has a constraint that cannot be put to libsolv")
	}
	parts, met := cmp.Or(c.All, c.Any, c.Not).Constraints, 0
	for _, part := range parts {
		if ok, err := s.meets(part); err != nil {
			return false, err
		} else if ok {
			met++
		}
	}
	return c.All != nil && met == len(parts) || c.Any != nil && met > 0 || c.Not != nil && met == 0, nil
}
