package request

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Policy is the caller's say in what is chosen.
type Policy struct {
	MaxHops int                    // 0 for no limit
	Mode    tenonv1.DependencyMode // never unspecified

	Via   []string // for the installs that have none
	IsOLM bool     // it comes from AsOLM

	installer  tenonv1.Installer
	installers map[string]tenonv1.Installer // by package
	intents    []*tenonv1.IntentOverride
	prefer     map[string]int // by package: its place, counting up to -1
	forbid     map[string]bool
}

func parsePolicy(given *tenonv1.Policy) (*Policy, error) {
	p := &Policy{
		MaxHops: int(given.GetMaxHops()),
		Mode:    cmp.Or(given.GetDependencies(), tenonv1.DependencyMode_DEPENDENCY_MODE_INSTALL),
		Via:     given.GetVia(), installer: given.GetInstaller(), intents: given.GetIntents(),
	}
	if i := slices.Index(p.Via, ""); i >= 0 {
		return nil, malformed("policy.via[%d]: the channel's name is missing", i)
	}
	for i, o := range p.intents {
		switch {
		case (o.GetPackage() == "") == (o.GetApi() == ""):
			return nil, malformed("policy.intents[%d]: give either package or api", i)
		case o.GetIntent() == tenonv1.Intent_INTENT_UNSPECIFIED:
			return nil, malformed("policy.intents[%d].intent: the intent is missing", i)
		case !isGroupOrAPI(o.GetApi()):
			return nil, malformed("policy.intents[%d].api: %q is neither a group nor group/version/Kind", i, o.GetApi())
		}
	}
	if names := given.GetPrefer(); len(names) > 0 {
		p.prefer = make(map[string]int, len(names))
		for i, name := range slices.Backward(names) {
			p.prefer[name] = i - len(names)
		}
	}
	if names := given.GetForbid(); len(names) > 0 {
		p.forbid = make(map[string]bool, len(names))
		for _, name := range names {
			p.forbid[name] = true
		}
	}
	return p, nil
}

// isGroupOrAPI refuses "group/version", which would read as a kind of the core group.
func isGroupOrAPI(s string) bool {
	if !strings.Contains(s, "/") {
		return true
	}
	group, version, _ := model.API(s).Split()
	return model.API(s).Valid() && (group != "" || version == "v1" || version == model.AnyVersion)
}

// Adds reports whether packages may be added or moved unasked.
func (p *Policy) Adds() bool { return p.Mode == tenonv1.DependencyMode_DEPENDENCY_MODE_INSTALL }

// Binds reports whether dependencies affect what is chosen.
func (p *Policy) Binds() bool { return p.Mode != tenonv1.DependencyMode_DEPENDENCY_MODE_REPORT }

// Forbids reports whether a package is never to be added.
func (p *Policy) Forbids(name string) bool { return p.forbid[name] }

// Prefers reports whether any package is to be tried first.
func (p *Policy) Prefers() bool { return p.prefer != nil }

// ComparePreference orders packages by policy.prefer alone.
func (p *Policy) ComparePreference(a, b string) int { return p.prefer[a] - p.prefer[b] }

// Intent returns how much b needs c, after the overrides. OLM v0 knows no intents:
// what it reads, it requires.
func (p *Policy) Intent(b *model.Bundle, c *model.Constraint) tenonv1.Intent {
	intent := c.Intent
	if p.IsOLM {
		intent = tenonv1.Intent_INTENT_SUGGESTED
	} else if c.Kind == model.Requires {
		intent = p.override(c.Target.Package, c.Target.API, c.Intent)
	}
	if intent != tenonv1.Intent_INTENT_REQUIRED && p.Installer(b.Package) == OLMv0 && ReadByOLM(b, c) {
		return tenonv1.Intent_INTENT_REQUIRED
	}
	return intent
}

// ResourceIntent returns how much b needs r, after the overrides. OLM v0 skips nothing.
func (p *Policy) ResourceIntent(b *model.Bundle, r *model.Resource) tenonv1.Intent {
	switch {
	case p.Installer(b.Package) == OLMv0:
		return tenonv1.Intent_INTENT_REQUIRED
	case r.Optional:
		return p.override("", r.API, tenonv1.Intent_INTENT_OPTIONAL)
	}
	return p.override("", r.API, tenonv1.Intent_INTENT_REQUIRED)
}

func (p *Policy) override(name string, api model.API, declared tenonv1.Intent) tenonv1.Intent {
	for _, o := range slices.Backward(p.intents) {
		if name != "" && name == o.GetPackage() {
			return o.GetIntent()
		}
		if api != "" && o.GetApi() != "" {
			named := model.API(o.GetApi())
			if group, _, _ := api.Split(); group == o.GetApi() || api.Covers(named) || named.Covers(api) {
				return o.GetIntent()
			}
		}
	}
	return declared
}

// ViaOf returns an install's via, or the policy's if it has none.
func (p *Policy) ViaOf(install *Install) []string {
	if len(install.Via) > 0 {
		return install.Via
	}
	return p.Via
}
