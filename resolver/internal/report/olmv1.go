package report

import (
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// warnOfOLMv1 names the bundles that OLM v1 resolves, and then fails to apply. Each
// obstacle of a package is told once, at the first hop that meets it.
func (r *reporter) warnOfOLMv1() {
	told := map[[2]string]bool{}
	for _, h := range r.Hops {
		for _, c := range h.Changes {
			if c.To == nil || r.Request.Policy.Installer(c.To.Package) != request.OLMv1 {
				continue
			}
			for _, obstacle := range obstaclesToOLMv1(h.After, c.To.Bundle) {
				if key := [2]string{c.To.Package, obstacle}; !told[key] {
					told[key] = true
					r.warn(tenonv1.ReasonInstallerUnsupported, c.To.Package, c.To.Label()+" "+obstacle)
				}
			}
		}
	}
}

// obstaclesToOLMv1 returns sentences that lack only their subject, which is b.
func obstaclesToOLMv1(after *state.State, b *model.Bundle) (obstacles []string) {
	switch unsupported := b.UnsupportedModes; {
	case unsupported&model.AllNamespaces == 0:
	case unsupported|model.MultiNamespace == model.AllInstallModes:
		obstacles = append(obstacles, "supports none of AllNamespaces, OwnNamespace and SingleNamespace, so OLM v1 does not install it.")
	default:
		obstacles = append(obstacles, "does not support AllNamespaces, so OLM v1 installs it only with the feature gate "+
			"SingleOwnNamespaceInstallSupport, and a watchNamespace in spec.config.inline.")
	}
	if b.OwnsAPIService {
		obstacles = append(obstacles, "owns an APIService, so OLM v1 does not install it.")
	}
	var kinds, unserved []string
	for i := range b.Resources {
		switch resource := &b.Resources[i]; {
		case !model.AppliedByOLMv1(resource.API):
			_, _, kind := resource.API.Split()
			kinds = append(kinds, kind)
		case !after.Supports(resource):
			unserved = append(unserved, string(resource.API))
		}
	}
	list := func(names []string) string {
		return text.List(slices.Compact(slices.Sorted(slices.Values(names))), "and", namedAPIs)
	}
	if len(kinds) > 0 {
		obstacles = append(obstacles, "has a manifest of a kind that OLM v1 refuses: "+list(kinds)+".")
	}
	if len(unserved) > 0 {
		obstacles = append(obstacles, "has a manifest that this plan skips, but OLM v1 skips none: it fails without "+list(unserved)+".")
	}
	return obstacles
}
