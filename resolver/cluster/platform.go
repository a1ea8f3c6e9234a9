package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tenon-resolver/tenon/internal/model"
)

type crd struct {
	metadata `json:"metadata"`
	Spec     struct {
		Group string
		Names struct{ Kind, Plural string }
	}
	Status struct{ StoredVersions []string }
}

func (o *objects) addCRD(data []byte) error {
	c, err := unmarshal[crd](data)
	if err != nil || c.Spec.Group == "" || c.Spec.Names.Kind == "" {
		return err
	}
	c.Annotations = nil // kubectl keeps a copy of the schema there
	o.kinds[schema.GroupResource{Group: c.Spec.Group, Resource: c.Spec.Names.Plural}] = c.Spec.Names.Kind
	return o.crds.put(c)
}

func (o *objects) storedAPIs() (apis []string) {
	for _, c := range o.crds {
		for _, version := range c.Status.StoredVersions {
			apis = append(apis, string(model.NewAPI(c.Spec.Group, version, c.Spec.Names.Kind)))
		}
	}
	slices.Sort(apis)
	return apis
}

type clusterVersion struct {
	metadata `json:"metadata"`
	Status   struct {
		Desired struct{ Version string }
		History []struct{ Version string } // newest first
	}
}

// openShiftVersion returns the version that OpenShift runs or is moving to, or
// nothing for another kind of cluster.
func (o *objects) openShiftVersion() string {
	status := o.clusterVersions[id{Name: "version"}].Status // OpenShift heeds no other
	if status.Desired.Version == "" && len(status.History) > 0 {
		return status.History[0].Version
	}
	return status.Desired.Version
}
