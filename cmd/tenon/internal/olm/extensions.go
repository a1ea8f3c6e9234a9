package olm

import (
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var olmV1 = installer{tenonv1.Installer_INSTALLER_OLM_V1, "OLM v1", "ClusterExtension"}

const (
	extensionAPIVersion = "olm.operatorframework.io/v1"
	catalogNameLabel    = "olm.operatorframework.io/metadata.name"
)

// extensionSpec has the fields of a ClusterExtension that a plan decides.
// operator-framework/api has no type for it.
type extensionSpec struct {
	Namespace      string `json:"namespace"`
	ServiceAccount struct {
		Name string `json:"name"`
	} `json:"serviceAccount,omitzero"`
	Source struct {
		SourceType string        `json:"sourceType"`
		Catalog    catalogFilter `json:"catalog"`
	} `json:"source"`
}

type catalogFilter struct {
	PackageName             string                `json:"packageName"`
	Channels                []string              `json:"channels,omitempty"`
	Version                 string                `json:"version,omitempty"`
	Selector                *metav1.LabelSelector `json:"selector,omitempty"`
	UpgradeConstraintPolicy string                `json:"upgradeConstraintPolicy,omitempty"`
}

// ClusterExtensions writes a plan for OLM v1.
func ClusterExtensions(w io.Writer, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse, opts Options) (Result, error) {
	p, err := newPlan(olmV1, req, resp, opts)
	if err != nil {
		return Result{}, err
	}
	var s stream
	for _, m := range p.members {
		p.noteRebuilds(m)
		if !m.written {
			continue
		}
		extension, err := p.extension(m)
		if err == nil {
			err = addObject(&s, extension, m.firstHop())
		}
		if err != nil {
			return Result{}, err
		}
	}
	for hop := uint32(1); hop <= p.hops; hop++ {
		p.tellExtensionHop(&s, hop)
	}
	if len(s.instructions) == 0 {
		return p.Result, nil
	}
	return p.Result, s.writeTo(w, fmt.Sprintf("For OLM v1, in the namespace %s. Take these steps in order.", p.Namespace))
}

func (p *plan) extension(m *member) (object[extensionSpec], error) {
	next := m.next()
	filter := catalogFilter{PackageName: m.Package, Channels: p.channels(m), Version: next.Version}
	if at := slices.IndexFunc(filter.Channels, isNotSubdomain); at >= 0 {
		p.notef("OLM v1 refuses the channel name %q, so %s names only its version", filter.Channels[at], p.objectOf(m))
		filter.Channels = nil
	}
	// With no selector OLM searches every ClusterCatalog, which is safer than a guess.
	if source, known := p.Sources.find(next.Catalog); known || next.Catalog != "" && next.Catalog == m.installed.GetCatalog() {
		filter.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{catalogNameLabel: source.Name}}
	}
	if m.ignoresEdges() {
		filter.UpgradeConstraintPolicy = "SelfCertified"
	}
	o := object[extensionSpec]{APIVersion: extensionAPIVersion, Kind: p.kind, Metadata: metav1.ObjectMeta{Name: m.object}}
	o.Spec.Namespace, o.Spec.ServiceAccount.Name = p.Namespace, p.ServiceAccount
	o.Spec.Source.SourceType, o.Spec.Source.Catalog = "Catalog", filter
	if isNotSubdomain(m.Package) {
		return o, fmt.Errorf("OLM v1 refuses the package name %q, which is not a DNS subdomain", m.Package)
	}
	return o, nil
}

// noteRebuilds names the moves that a ClusterExtension cannot pin.
func (p *plan) noteRebuilds(m *member) {
	for _, move := range m.moves {
		for _, other := range m.listing.GetBundles() {
			if other.Name != move.Bundle && withoutBuild(other.Version) == withoutBuild(move.Version) {
				p.notef("a ClusterExtension's version does not tell %s from %s: OLM v1 takes the highest release", move.Bundle, other.Name)
				break
			}
		}
	}
}

func withoutBuild(version string) string {
	version, _, _ = strings.Cut(version, "+")
	return version
}

func isNotSubdomain(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }

func (m *member) ignoresEdges() bool {
	return m.install.GetEdges() == tenonv1.Edges_EDGES_IGNORE || m.next().Action == tenonv1.Action_ACTION_DOWNGRADE
}

// channels returns the channels that the plan searched for a package, or none
// for all of them. They hold for every hop.
func (p *plan) channels(m *member) []string {
	via := m.install.GetVia()
	if len(via) == 0 && m.install != nil {
		via = p.req.GetPolicy().GetVia()
	}
	if m.installed == nil {
		via = nil
	}
	if m.next().Channel == "" || slices.Contains(via, "*") {
		return nil
	}
	channels := []string{m.Channel, m.install.GetChannel()}
	for _, move := range m.moves {
		channels = append(channels, move.Channel)
	}
	for _, name := range via {
		if slices.Contains(m.listing.GetPackage().GetChannels(), name) {
			channels = append(channels, name)
		}
	}
	slices.Sort(channels)
	return slices.DeleteFunc(slices.Compact(channels), func(name string) bool { return name == "" })
}

func (p *plan) tellExtensionHop(s *stream, hop uint32) {
	remove := func(removed []*member) {
		for _, m := range removed {
			s.tell("Delete %s. That also deletes its CRDs, with all their objects.", p.objectOf(m))
		}
	}
	early, late := p.removals(hop)
	remove(early)
	p.tellEdits(s, hop, func(m *member, move, before *tenonv1.Step) string {
		if before == nil && m.written {
			return "" // the file has it already
		}
		changes := []string{"version to " + move.Version}
		if channels := p.channels(m); before == nil && len(channels) > 0 && !slices.Equal(channels, []string{m.installed.GetChannel()}) {
			changes = append(changes, "channels to "+all(channels))
		}
		if before == nil && m.ignoresEdges() {
			changes = append(changes, "upgradeConstraintPolicy to SelfCertified")
		}
		return all(changes)
	})
	if hop == 1 && p.writesIn(1) {
		s.tell("Apply this file.")
	}
	if bundles := p.bundlesIn(hop); len(bundles) > 0 {
		s.tell("Wait until OLM has installed %s.", all(bundles))
	}
	remove(late)
}
