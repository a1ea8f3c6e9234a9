package olm

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// Source is the CatalogSource or ClusterCatalog that a catalog stands for.
type Source struct {
	Catalog         string
	Namespace, Name string
}

// Check refuses names that no object can have, which the API server would not notice in a spec.
func (s Source) Check() error {
	switch {
	case s.Namespace != "" && len(validation.IsDNS1123Label(s.Namespace)) > 0:
		return fmt.Errorf("%q is not a namespace's name", s.Namespace)
	case isNotSubdomain(s.Name):
		return fmt.Errorf("%q is not the name of a CatalogSource or ClusterCatalog", s.Name)
	}
	return nil
}

// Sources finds a catalog's source, and remembers where it had to guess.
type Sources struct {
	known    []Source
	existing []cluster.Requester
	// global is the namespace whose CatalogSources OLM offers to all others.
	global  string
	guesses []string
}

// NewSources takes the sources that were named, of which the first for a catalog
// counts, and the cluster's objects, which tell what the names leave open.
func NewSources(known []Source, existing []cluster.Requester, facts *tenonv1.Cluster) *Sources {
	if facts.GetOpenshiftVersion() != "" {
		return &Sources{known: known, existing: existing, global: "openshift-marketplace"}
	}
	return &Sources{known: known, existing: existing, global: "olm"}
}

func (s *Sources) find(catalog string) (Source, bool) {
	if at := slices.IndexFunc(s.known, func(source Source) bool { return source.Catalog == catalog }); at >= 0 {
		return s.known[at], true
	}
	return Source{Catalog: catalog, Name: catalog}, false
}

// CatalogSource returns the CatalogSource of a catalog. By default that is the one
// that a Subscription uses, or else has the catalog's name in OLM's global namespace.
func (s *Sources) CatalogSource(catalog string) (namespace, name string) {
	source, _ := s.find(catalog)
	for _, o := range s.existing {
		if source.Namespace == "" && o.Catalog == catalog && o.Source == source.Name {
			source.Namespace = o.SourceNamespace
		}
	}
	guess := fmt.Sprintf("catalog %[1]s is taken to be the CatalogSource %[2]s/%[3]s; name another with --catalog-source NAMESPACE/SOURCE=%[1]s",
		catalog, s.global, source.Name)
	if source.Namespace == "" && !slices.Contains(s.guesses, guess) {
		s.guesses = append(s.guesses, guess)
	}
	return cmp.Or(source.Namespace, s.global), source.Name
}

// Guesses returns a sentence for each default that CatalogSource has used.
func (s *Sources) Guesses() []string { return s.guesses }
