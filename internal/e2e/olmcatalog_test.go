//go:build e2e

package e2e

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/operator-framework/operator-registry/pkg/cache"
	"github.com/operator-framework/operator-registry/pkg/server"
	"google.golang.org/grpc"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// operator is a made-up package that OLM can run. Each bundle has a Deployment,
// permissions, and a CRD for PACKAGE.example.test's kind Item.
type operator struct {
	name string
	// channels lists each channel's versions, of which each replaces the one
	// before it. A first one in brackets is replaced, but not in the channel.
	// One of the channels is "stable", the default.
	channels map[string][]string
	releases map[string]release // by version
}

// release is what sets one bundle of an operator apart.
type release struct {
	modes      []string // default: all four
	apis       []string // its CRD's versions, the stored one last; default: v1
	needs      string   // a package, a space and a range
	skipRange  string
	manifests  []string // more of them, as YAML
	properties []string // more of them, as YAML
}

func stable(versions ...string) map[string][]string { return map[string][]string{"stable": versions} }

var installModes = []string{"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"}

// writeOperators writes a file-based catalog, and returns its folder. The bundles
// have no image and hold their manifests, so OLM needs no Job to unpack them.
func writeOperators(t *testing.T, operators ...operator) string {
	t.Helper()
	var documents []string
	for _, o := range operators {
		documents = append(documents, fmt.Sprintf("{schema: olm.package, name: %s, defaultChannel: stable}", o.name))
		replaces := map[string]string{}
		for _, channel := range slices.Sorted(maps.Keys(o.channels)) {
			var entries []string
			previous := ""
			for _, version := range o.channels[channel] {
				if version[0] == '(' {
					previous = o.name + ".v" + strings.Trim(version, "()")
					continue
				}
				entries = append(entries, fmt.Sprintf("{name: %s.v%s, replaces: '%s', skipRange: '%s'}", o.name, version, previous, o.releases[version].skipRange))
				replaces[version], previous = cmp.Or(replaces[version], previous), o.name+".v"+version
			}
			documents = append(documents, fmt.Sprintf("{schema: olm.channel, package: %s, name: %s, entries: [%s]}", o.name, channel, strings.Join(entries, ", ")))
		}
		for _, version := range slices.Sorted(maps.Keys(replaces)) {
			documents = append(documents, o.bundle(t, version, replaces[version]))
		}
	}
	return filepath.Dir(writeFile(t, "catalog.yaml", "---\n"+strings.Join(documents, "\n---\n")))
}

func (o operator) bundle(t *testing.T, version, replaces string) string {
	t.Helper()
	r := o.releases[version]
	if r.apis == nil {
		r.apis = []string{"v1"}
	}
	properties := append([]string{"{type: olm.package, value: {packageName: $NAME, version: $VERSION}}"}, r.properties...)
	if name, versions, ok := strings.Cut(r.needs, " "); ok {
		properties = append(properties, fmt.Sprintf("{type: olm.package.required, value: {packageName: %s, versionRange: '%s'}}", name, versions))
	}
	var modes, owned, served []string
	for _, mode := range installModes {
		modes = append(modes, fmt.Sprintf("{type: %s, supported: %t}", mode, r.modes == nil || slices.Contains(r.modes, mode)))
	}
	for i, v := range r.apis {
		properties = append(properties, fmt.Sprintf("{type: olm.gvk, value: {group: $NAME.example.test, version: %s, kind: Item}}", v))
		owned = append(owned, fmt.Sprintf("{name: items.$NAME.example.test, version: %s, kind: Item}", v))
		served = append(served, fmt.Sprintf("{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}", v, i == len(r.apis)-1))
	}
	fill := strings.NewReplacer("$NAME", o.name, "$VERSION", version, "$REPLACES", replaces).Replace
	for _, manifest := range append([]string{
		fmt.Sprintf(operatorCSV, strings.Join(modes, ", "), strings.Join(owned, ", ")),
		fmt.Sprintf(operatorCRD, strings.Join(served, ", ")),
	}, r.manifests...) {
		data, err := yaml.ToJSON([]byte("---\n" + fill(manifest)))
		check(t, err)
		properties = append(properties, "{type: olm.bundle.object, value: {data: "+base64.StdEncoding.EncodeToString(data)+"}}")
	}
	return fill("{schema: olm.bundle, package: $NAME, name: $NAME.v$VERSION, image: '', properties: [" + strings.Join(properties, ", ") + "]}")
}

const deploymentSpec = `{selector: {matchLabels: {app: $NAME}}, template: {metadata: {labels: {app: $NAME}},
  spec: {serviceAccountName: $NAME, containers: [{name: manager, image: "example.test/$NAME:$VERSION"}]}}}`

const operatorCSV = `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: $NAME.v$VERSION},
  spec: {displayName: $NAME, version: $VERSION, replaces: '$REPLACES', installModes: [%s], customresourcedefinitions: {owned: [%s]},
    install: {strategy: deployment, spec: {
      deployments: [{name: $NAME, spec: ` + deploymentSpec + `}],
      permissions: [{serviceAccountName: $NAME, rules: [{apiGroups: [$NAME.example.test], resources: [items], verbs: [get, list, watch]}]}],
      clusterPermissions: [{serviceAccountName: $NAME, rules: [{apiGroups: [""], resources: [namespaces], verbs: [get]}]}]}}}}`

const operatorCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: items.$NAME.example.test},
  spec: {group: $NAME.example.test, scope: Namespaced, names: {plural: items, kind: Item}, versions: [%s]}}`

// serveRegistry serves a catalog's folder as opm does, until the test ends, and
// returns its address.
func serveRegistry(t *testing.T, catalog string) string {
	t.Helper()
	store, err := cache.New(t.TempDir())
	check(t, err)
	t.Cleanup(func() { store.Close() })
	check(t, cache.LoadOrRebuild(t.Context(), store, os.DirFS(catalog)))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	registry := grpc.NewServer()
	api.RegisterRegistryServer(registry, server.NewRegistryServer(store))
	go func() { _ = registry.Serve(listener) }()
	t.Cleanup(registry.Stop)
	return listener.Addr().String()
}
