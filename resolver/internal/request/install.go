package request

import (
	"errors"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Install is a package that is wanted. An empty field was not given.
type Install struct {
	Package string
	Catalog string
	Channel string
	Bundle  string
	Range   string
	Config  []*tenonv1.ConfigLayer

	versions *versions.RequestRange
}

// ParseInstall checks one install. An error starts with the field's name.
func ParseInstall(given *tenonv1.Install) (*Install, error) {
	i := &Install{
		Package: given.GetPackage(), Catalog: given.GetCatalog(), Channel: given.GetChannel(),
		Bundle: given.GetBundle(), Range: given.GetVersionRange(), Config: given.GetConfig(),
	}
	switch {
	case i.Package == "":
		return nil, errors.New("package: the package's name is missing")
	case i.Range == "":
		return i, nil
	case i.Bundle != "":
		return nil, fmt.Errorf("bundle: give either the bundle %q or the versionRange %q", i.Bundle, i.Range)
	}
	var err error
	if i.versions, err = versions.ParseRequestRange(i.Range); err != nil {
		return nil, fmt.Errorf("versionRange: %w", err)
	}
	return i, nil
}

// Pinned reports whether the install names a bundle or a range.
func (i *Install) Pinned() bool { return i.Bundle != "" || i.versions != nil }

// Accepts reports whether b is within the install's bundle or range, if it has one.
func (i *Install) Accepts(b *model.Bundle) bool {
	if i.versions != nil {
		return i.versions.Contains(b.Version)
	}
	return i.Bundle == "" || i.Bundle == b.Name
}

// Proto returns the install as a fix states it: without its configuration.
func (i *Install) Proto() *tenonv1.Install {
	return &tenonv1.Install{Package: i.Package, Catalog: i.Catalog, Channel: i.Channel, Bundle: i.Bundle, VersionRange: i.Range}
}
