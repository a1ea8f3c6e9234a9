package olm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// installer is one of OLM's two versions.
type installer struct {
	id         tenonv1.Installer
	name, kind string
}

// plan is the part of a response that one installer can apply.
type plan struct {
	Options
	Result
	installer
	req     *tenonv1.ResolveRequest
	resp    *tenonv1.ResolveResponse
	members []*member
	hops    uint32
}

func newPlan(by installer, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse, opts Options) (*plan, error) {
	p := &plan{Options: opts, installer: by, req: req, resp: resp, hops: 1}
	for _, m := range members(req, resp) {
		if err := p.add(m); err != nil {
			return nil, err
		}
	}
	p.nameObjects()
	for _, warning := range resp.Warnings {
		p.notef("%s: %s", warning.Reason, warning.Message)
	}
	return p, nil
}

func (p *plan) notef(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// add makes a package a member, or says why it is left out.
func (p *plan) add(m *member) (err error) {
	switch {
	case m.State == tenonv1.State_STATE_BLOCKED:
		p.notef("%s is blocked (%s), and left out\n%s", m.Package, m.Reason, m.Explanation.GetText())
	case m.Reason != "":
		p.notef("%s", cmp.Or(m.Explanation.GetText(), m.Package+": "+m.Reason))
	}
	changes := len(m.moves) > 0 || m.removal != nil
	if changes || m.isWanted() || p.OperatorGroup != "" {
		if m.listing, err = p.lookUp(m); err != nil {
			return err
		}
	}
	if cause := p.refusal(m); cause != "" {
		if changes || m.isWanted() {
			p.notef("%s is left out: %s", m.Package, cause)
		}
		p.LacksSteps = p.LacksSteps || changes
		return nil
	}
	if m.isWanted() && len(m.Config.GetLayers()) > 0 {
		p.notef("a %s holds no configuration layers: those of %s are left out", p.kind, m.Package)
	}
	for _, step := range append(slices.Clone(m.moves), m.removal) {
		p.hops = max(p.hops, step.GetHop())
	}
	p.members = append(p.members, m)
	return nil
}

// refusal says why the installer cannot handle a package, or returns "".
func (p *plan) refusal(m *member) string {
	switch by := m.installed.GetInstaller(); {
	case by != tenonv1.Installer_INSTALLER_UNSPECIFIED && by != p.id:
		return p.name + " did not install it"
	case m.listing != nil && m.listing.Package.GetDefaultChannel() == "":
		return p.name + " cannot install a chart or an add-on"
	}
	return ""
}

// lookUp returns a package as the plan's catalog has it, or nil.
func (p *plan) lookUp(m *member) (*tenonv1.GetPackageResponse, error) {
	digest, served := digestOf(p.resp, m.Catalog)
	if !served {
		return nil, nil
	}
	listing, err := p.Package(&tenonv1.GetPackageRequest{Catalog: m.Catalog, Package: m.Package})
	switch {
	case status.Code(err) == codes.NotFound && len(m.moves) == 0:
		return nil, nil
	case err == nil && listing.Digest != digest:
		return nil, fmt.Errorf("catalog %s has changed since the plan was made: ask again", m.Catalog)
	}
	return listing, err
}

// digestOf returns the digest that a plan saw of a catalog, if that can be asked for
// more. A request's own bundles are in none that can.
func digestOf(resp *tenonv1.ResolveResponse, catalog string) (_ string, served bool) {
	at := slices.IndexFunc(resp.Catalogs, func(c *tenonv1.CatalogRef) bool { return c.Name == catalog })
	if at < 0 || catalog == model.Inline {
		return "", false
	}
	return resp.Catalogs[at].Digest, true
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameObjects keeps the names of existing objects, and names each new one after
// its package.
func (p *plan) nameObjects() {
	taken := map[string]bool{}
	for _, installed := range p.req.GetCluster().GetInstalled() {
		taken[installed.ObjectName] = true
	}
	for _, o := range p.Existing {
		taken[o.Name] = true
	}
	for _, neighbor := range p.req.GetCluster().GetNeighbors() {
		if neighbor.Installed.GetInstaller() == tenonv1.Installer_INSTALLER_OLM_V1 { // its name holds in the whole cluster
			taken[neighbor.Installed.ObjectName] = true
		}
	}
	for _, m := range p.members {
		m.object = m.installed.GetObjectName()
		for _, o := range p.Existing {
			if o.Installer == p.id && o.Package == m.Package && (m.object == "" || m.object == o.Name) {
				m.existing, m.object = o, o.Name
			}
		}
		if m.object == "" && m.installed == nil && m.isWanted() {
			base := m.Package
			if len(validation.IsDNS1123Subdomain(base)) > 0 {
				base = text.Clip(strings.ToLower(base), validation.DNS1123LabelMaxLength)
				base = cmp.Or(strings.Trim(notInName.ReplaceAllString(base, "-"), "-"), "operator")
			}
			m.object = base
			for n := 2; taken[m.object]; n++ {
				m.object = fmt.Sprintf("%s-%d", base, n)
			}
			taken[m.object] = true
			if slices.ContainsFunc(p.req.GetCluster().GetRequested(), func(i *tenonv1.Install) bool { return i.Package == m.Package }) {
				p.notef("the cluster asks for %s already: if that object is not %s, delete it first", m.Package, p.objectOf(m))
			}
		}
		m.written = m.isWanted() && m.object != ""
	}
}

// objectOf names a package's object in a sentence.
func (p *plan) objectOf(m *member) string {
	if m.object == "" {
		return "the " + p.kind + " of package " + m.Package
	}
	return p.kind + " " + m.object
}
