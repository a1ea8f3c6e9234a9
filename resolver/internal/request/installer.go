package request

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// The installers that have rules of their own.
const (
	OLMv0 = tenonv1.Installer_INSTALLER_OLM_V0
	OLMv1 = tenonv1.Installer_INSTALLER_OLM_V1
)

// setInstallers notes the packages that name an installer of their own.
func (p *Policy) setInstallers(installed []*tenonv1.InstalledPackage) {
	for _, i := range installed {
		if own := i.GetInstaller(); own != tenonv1.Installer_INSTALLER_UNSPECIFIED && p.installer != tenonv1.Installer_INSTALLER_NONE {
			if p.installers == nil {
				p.installers = make(map[string]tenonv1.Installer, len(installed))
			}
			p.installers[i.GetPackage()] = own
		}
	}
}

// Installer returns what installs a package.
func (p *Policy) Installer(name string) tenonv1.Installer {
	return cmp.Or(p.installers[name], p.installer)
}

// NamesInstallers reports whether any package may have an installer.
func (p *Policy) NamesInstallers() bool {
	return p.installer != tenonv1.Installer_INSTALLER_UNSPECIFIED || len(p.installers) > 0
}

// AddsWithOLMv1 reports whether OLM v1 installs the packages that are not installed yet.
func (p *Policy) AddsWithOLMv1() bool { return p.installer == OLMv1 }

// AsOLM returns the policy by which OLM v0 resolves: it sees only the dependencies
// among a bundle's properties, and adds whatever meets them.
func (p *Policy) AsOLM() *Policy {
	return &Policy{Mode: tenonv1.DependencyMode_DEPENDENCY_MODE_INSTALL, installer: OLMv0, IsOLM: true}
}

// ReadByOLM reports whether c is a dependency that OLM reads from b's properties.
func ReadByOLM(b *model.Bundle, c *model.Constraint) bool {
	return (c.Kind == model.Requires || c.Kind == model.Excludes) && strings.HasPrefix(c.Type, "olm.") &&
		slices.ContainsFunc(b.Properties, func(p model.Property) bool { return p.Type == c.Type && string(p.Value) == c.Written.Value })
}

// RefusedByOLMv1 returns the type of a property for which OLM v1 refuses b, or "".
func RefusedByOLMv1(b *model.Bundle) string {
	for _, p := range b.Properties {
		if p.Type == model.TypePackageRequired || p.Type == model.TypeGVKRequired || p.Type == model.TypeOLMConstraint {
			return p.Type
		}
	}
	return ""
}

// RefusesKind reports whether b's installer applies no resource of r's kind.
func (p *Policy) RefusesKind(b *model.Bundle, r *model.Resource) bool {
	return p.Installer(b.Package) == OLMv0 && !model.AppliedByOLM(r.API)
}
