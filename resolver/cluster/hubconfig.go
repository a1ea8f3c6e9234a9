package cluster

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	placementLabel = groupCluster + "/placement"
	// noDefault is the name that v1beta1 gives a supported config that has no default.
	noDefault = "__reserved_no_default__"
)

type (
	// configRef names an object that configures an add-on.
	configRef struct {
		schema.GroupResource
		id
	}
	// addOnManager is a ClusterManagementAddOn.
	addOnManager struct {
		metadata `json:"metadata"`
		Spec     struct {
			SupportedConfigs []supportedConfig // v1alpha1
			DefaultConfigs   []configRef       // v1beta1
			InstallStrategy  struct {
				Type       string
				Placements []struct {
					id
					Configs []configRef
				}
			}
		}
		listsSupported bool
	}
	supportedConfig struct {
		schema.GroupResource
		DefaultConfig id
	}
	placementDecision struct {
		metadata `json:"metadata"`
		Status   struct {
			Decisions []struct{ ClusterName string }
		}
	}
	// placing is a placement, and a cluster that it has chosen.
	placing struct {
		placement id
		cluster   string
	}
)

func (o *objects) addAddOnManager(version string, data []byte) error {
	m, err := unmarshal[addOnManager](data)
	if err != nil {
		return err
	}
	m.listsSupported = version == "v1alpha1"
	return o.addOnManagers.put(m)
}

// addSpec records an object. Kubernetes' own kinds with short group names are most
// of a cluster, and only their existence is kept.
func (o *objects) addSpec(kind schema.GroupKind, name id, spec json.RawMessage) {
	if o.specs[kind] == nil {
		o.specs[kind] = map[id]json.RawMessage{}
		if guess, _ := meta.UnsafeGuessKindToResource(kind.WithVersion("")); o.kinds[guess.GroupResource()] == "" {
			o.kinds[guess.GroupResource()] = kind.Kind
		}
	}
	if !strings.Contains(kind.Group, ".") {
		spec = nil
	}
	o.specs[kind][name] = spec
}

func (o *objects) placed() map[placing]bool {
	placed := map[placing]bool{}
	for _, d := range o.decisions {
		for _, decision := range d.Status.Decisions {
			placed[placing{id{d.Namespace, d.Labels[placementLabel]}, decision.ClusterName}] = true
		}
	}
	return placed
}

// configRefs returns what configures an add-on, lowest first: the defaults, its
// placements' configs, and its own.
func (o *objects) configRefs(a addOn, placed map[placing]bool) []configRef {
	spec := o.addOnManagers[id{Name: a.Name}].Spec
	defaults := slices.Clone(spec.DefaultConfigs)
	for _, supported := range spec.SupportedConfigs {
		defaults = append(defaults, configRef{supported.GroupResource, supported.DefaultConfig})
	}
	var earlier, last []configRef
	for _, p := range spec.InstallStrategy.Placements {
		if spec.InstallStrategy.Type != "Manual" && placed[placing{p.id, a.Namespace}] {
			earlier, last = append(earlier, last...), p.Configs
		}
	}
	// A hub heeds only the last placement. The others stay as layers where they are
	// overridden, and so change nothing.
	top := slices.Concat(last, a.Spec.Configs)
	earlier = slices.DeleteFunc(earlier, func(ref configRef) bool {
		return !slices.ContainsFunc(top, func(above configRef) bool { return above.GroupResource == ref.GroupResource })
	})
	var refs []configRef
	for _, ref := range slices.Concat(defaults, earlier, top) {
		if ref.Name != "" && ref.Name != noDefault {
			refs = append(slices.DeleteFunc(refs, func(before configRef) bool { return before == ref }), ref)
		}
	}
	return refs
}

// layers gives none unless all that decides them could be read.
func (o *objects) layers(a addOn, refs []configRef) (layers []*tenonv1.ConfigLayer, _ error) {
	if o.unread[kindAddOnManager] || o.unread[kindDecision] {
		return nil, nil
	}
	for _, ref := range refs {
		kind := schema.GroupKind{Group: ref.Group, Kind: o.kinds[ref.GroupResource]}
		if o.unread[kind] {
			return nil, nil
		}
		spec, exists := o.specs[kind][ref.id]
		layer := &tenonv1.ConfigLayer{Kind: ref.Resource, Name: path.Join(ref.Namespace, ref.Name), Values: &structpb.Struct{}}
		if !exists {
			return nil, fmt.Errorf("ManagedClusterAddOn %s: its config %s %s is missing", a.id(), ref.GroupResource.String(), ref.id)
		}
		if spec != nil && json.Unmarshal(spec, &layer.Values) != nil {
			return nil, fmt.Errorf("%s %s: its spec is not a map", ref.GroupResource.String(), ref.id)
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

func (m addOnManager) unsupported(refs []configRef) (warnings []*tenonv1.Warning) {
	for _, ref := range refs {
		supports := func(s supportedConfig) bool { return s.GroupResource == ref.GroupResource }
		if m.listsSupported && !slices.ContainsFunc(m.Spec.SupportedConfigs, supports) {
			warnings = append(warnings, &tenonv1.Warning{Reason: tenonv1.ReasonConfigUnsupported, Package: m.Name, Message: fmt.Sprintf(
				"%s is configured by %s, but its supportedConfigs lack %s", m.Name, ref.id, ref.GroupResource.String())})
		}
	}
	return warnings
}
