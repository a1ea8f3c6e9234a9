package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// record is all that is known of one package. A real controller would keep it
// in the status of its own resource.
type record struct {
	Installed *release `json:"installed,omitempty"`
	Pending   *pending `json:"pending,omitempty"`
	// LeftBehind are the APIs of its earlier bundles. They outlive a removal.
	LeftBehind []string           `json:"leftBehind,omitempty"`
	Skipped    []object           `json:"skipped,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	name string
	// saved and version are the record's text and resourceVersion on the cluster.
	saved, version string
}

// release is a bundle on the cluster.
type release struct {
	Package stored[*tenonv1.InstalledPackage] `json:"package"`
	Objects []object                          `json:"objects,omitempty"`
	APIs    []string                          `json:"apis,omitempty"`
}

// pending is a step that may be partly applied.
type pending struct {
	Step   stored[*tenonv1.Step] `json:"step"`
	Digest string                `json:"digest,omitempty"`
	Result *release              `json:"result,omitempty"` // nil for a removal
}

func newRelease(p *tenonv1.InstalledPackage, manifests []manifest) *release {
	r := &release{Package: stored[*tenonv1.InstalledPackage]{p}, APIs: declaredAPIs(p)}
	for _, m := range manifests {
		// An object that the next bundle ships in another version is the same object.
		gvk := parseAPI(m.API)
		r.Objects = append(r.Objects, object{formatAPI(gvk.Group, anyVersion, gvk.Kind), m.Name})
		r.APIs = append(r.APIs, m.defines...)
	}
	slices.Sort(r.APIs)
	r.APIs = slices.Compact(r.APIs)
	return r
}

// declaredAPIs returns the APIs that a package's properties say it provides.
func declaredAPIs(p *tenonv1.InstalledPackage) (apis []string) {
	for _, property := range p.Properties {
		if gvk := property.Value.GetStructValue().GetFields(); property.Type == "olm.gvk" {
			apis = append(apis, formatAPI(gvk["group"].GetStringValue(), gvk["version"].GetStringValue(), gvk["kind"].GetStringValue()))
		}
	}
	return apis
}

// records holds a namespace's records by package.
type records map[string]*record

// of returns a package's record, a new one if need be.
func (rs records) of(name string) *record {
	if rs[name] == nil {
		rs[name] = &record{name: name}
	}
	return rs[name]
}

func (rs records) sorted() []*record {
	return slices.SortedFunc(maps.Values(rs), func(a, b *record) int { return strings.Compare(a.name, b.name) })
}

// foreign returns the packages that are installed, but not by this installer.
func (rs records) foreign(facts *tenonv1.Cluster) map[string]bool {
	names := map[string]bool{}
	for _, p := range facts.Installed {
		if r := rs[p.Package]; r == nil || r.Installed == nil {
			names[p.Package] = true
		}
	}
	return names
}

// unbacked returns the served APIs that were left behind, and that nothing
// installed has taken over.
func (rs records) unbacked(c *tenonv1.Cluster) []string {
	var left, backed []string
	for _, r := range rs {
		left = append(left, r.LeftBehind...)
		backed = append(backed, cmp.Or(r.Installed, &release{}).APIs...)
	}
	for _, p := range c.Installed {
		backed = append(backed, declaredAPIs(p)...)
	}
	left = without(left, backed)
	return slices.DeleteFunc(slices.Clone(c.Apis), func(api string) bool { return !slices.Contains(left, api) })
}

// stored lets encoding/json hold a protobuf message.
type stored[M proto.Message] struct{ message M }

func (s stored[M]) MarshalJSON() ([]byte, error) { return protojson.Marshal(s.message) }

func (s *stored[M]) UnmarshalJSON(data []byte) error {
	s.message = s.message.ProtoReflect().New().Interface().(M)
	return protojson.Unmarshal(data, s.message)
}
