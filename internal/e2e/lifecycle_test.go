//go:build e2e

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// bundle is a bundle of a made-up catalog, whose APIs are in example.test/v1.
type bundle struct {
	pkg, version string
	provides     []string // kinds, each of which gets a CRD
	requires     string   // a kind
	manifests    []string // YAML
}

func (b bundle) name() string { return b.pkg + ".v" + b.version }

const csvSpec = `displayName: Example, install: {strategy: deployment, spec: {deployments: []}}`

// writeCatalog writes a file-based catalog. Each package has one channel, in
// which a bundle replaces the one listed before it.
func writeCatalog(t *testing.T, packages ...[]bundle) string {
	t.Helper()
	var documents []string
	for _, bundles := range packages {
		var entries []string
		replaces := ""
		for _, b := range bundles {
			entries = append(entries, fmt.Sprintf("{name: %s, replaces: '%s'}", b.name(), replaces))
			replaces = b.name()
			documents = append(documents, b.document(t))
		}
		documents = append(documents,
			fmt.Sprintf("{schema: olm.package, name: %s, defaultChannel: stable}", bundles[0].pkg),
			fmt.Sprintf("{schema: olm.channel, package: %s, name: stable, entries: [%s]}", bundles[0].pkg, strings.Join(entries, ", ")))
	}
	return writeFile(t, "catalog.yaml", "---\n"+strings.Join(documents, "\n---\n"))
}

func (b bundle) document(t *testing.T) string {
	t.Helper()
	properties := []string{fmt.Sprintf("{type: olm.package, value: {packageName: %s, version: %s}}", b.pkg, b.version)}
	var owned []string
	for _, kind := range b.provides {
		owned = append(owned, fmt.Sprintf("{name: %ss.example.test, version: v1, kind: %s, resources: [{kind: Pod, version: v1}]}", strings.ToLower(kind), kind))
	}
	// Like many published CSVs, it has a stray field, and lacks a resource's name.
	manifests := append([]string{fmt.Sprintf(`{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion,
		metadata: {name: %s, namespace: placeholder}, spec: {version: %s, %s, support: none,
		customresourcedefinitions: {owned: [%s]}}}`, b.name(), b.version, csvSpec, strings.Join(owned, ", "))}, b.manifests...)
	const gvk = "{type: %s, value: {group: example.test, version: v1, kind: %s}}"
	for _, kind := range b.provides {
		properties = append(properties, fmt.Sprintf(gvk, "olm.gvk", kind))
		manifests = append(manifests, fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: %[1]ss.example.test}, spec: {group: example.test, scope: Namespaced, names: {plural: %[1]ss, kind: %[2]s},
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, strings.ToLower(kind), kind))
	}
	if b.requires != "" {
		properties = append(properties, fmt.Sprintf(gvk, "olm.gvk.required", b.requires))
	}
	for _, manifest := range manifests {
		data, err := yaml.ToJSON([]byte("---\n" + manifest))
		check(t, err)
		properties = append(properties, "{type: olm.bundle.object, value: {data: "+base64.StdEncoding.EncodeToString(data)+"}}")
	}
	return fmt.Sprintf("{schema: olm.bundle, package: %s, name: %s, properties: [%s]}", b.pkg, b.name(), strings.Join(properties, ", "))
}

func configMap(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
}

func autoscaler(version string) string {
	return "{apiVersion: autoscaling/" + version + `, kind: HorizontalPodAutoscaler, metadata: {name: kiln},
		spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: kiln}}}`
}

var (
	kiln = []bundle{
		{pkg: "kiln", version: "1.0.0", provides: []string{"Pot", "Tile"}, manifests: []string{
			configMap("shared"), configMap("old"), autoscaler("v1"), "{apiVersion: example.test/v1, kind: Pot, metadata: {name: first}}"}},
		{pkg: "kiln", version: "2.0.0", provides: []string{"Pot"}, manifests: []string{configMap("shared"), autoscaler("v2")}},
	}
	shop = []bundle{{pkg: "shop", version: "1.0.0", requires: "Pot", manifests: []string{configMap("shared")}}}
	roof = []bundle{{pkg: "roof", version: "1.0.0", requires: "Tile"}}
)

// The installer is killed after every single write of each stage.
func TestUpgradesAndRemovalsSurviveKills(t *testing.T) {
	in := newInstaller(t, serve(t, writeCatalog(t, kiln, shop, roof)), "pottery")
	stage := func(request string, records ...string) snapshot {
		t.Helper()
		if in.runKilledOften(request, 1) == 0 {
			t.Errorf("%s: no kill fell within a step", request)
		}
		got := installedIn(t, "pottery")
		wantEqual(t, request, got.records(t), records...)
		in.wantIdle(request, 0)
		return got
	}
	const (
		hpa      = "HorizontalPodAutoscaler/kiln"
		shopLine = "shop 1.0.0 main/stable ORIGIN_REQUESTED" + available
	)
	first := stage("installs: [{package: kiln, versionRange: '1.0.0'}, {package: shop}]",
		"kiln 1.0.0 main/stable ORIGIN_REQUESTED"+available, shopLine)
	_, err := objects(t, "example.test/v1/Pot", "pottery").Get(t.Context(), "first", metav1.GetOptions{})
	check(t, err)

	upgraded := stage("installs: [{package: kiln}]",
		"kiln 2.0.0 main/stable ORIGIN_REQUESTED"+available+" left:example.test/v1/Tile", shopLine)
	wantEqual(t, "objects after the upgrade", upgraded.names(""),
		"ClusterServiceVersion/kiln.v2.0.0", "ClusterServiceVersion/shop.v1.0.0",
		"ConfigMap/installed.kiln", "ConfigMap/installed.shop", "ConfigMap/shared",
		"CustomResourceDefinition/pots.example.test", "CustomResourceDefinition/tiles.example.test", hpa)
	if before, after := first[hpa], upgraded[hpa]; before.GetUID() != after.GetUID() {
		t.Error("an object that only changed its API version was deleted")
	}

	// Tile is still served, but nothing is behind it.
	in.run("installs: [{package: roof}]").want(t, 1, "RequiredDependencyNotSatisfied")
	in.run("removes: [kiln]").want(t, 1, "StillRequired")

	alone := stage("removes: [shop]", "kiln 2.0.0 main/stable ORIGIN_REQUESTED"+available+" left:example.test/v1/Tile")
	wantEqual(t, "ConfigMaps while one owner stays", alone.names("ConfigMap/"), "installed.kiln", "shared")
	gone := stage("removes: [kiln]", "kiln left:example.test/v1/Tile left:example.test/v1/Pot")
	wantEqual(t, "objects after the removals", gone.names(""),
		"ConfigMap/installed.kiln", "CustomResourceDefinition/pots.example.test", "CustomResourceDefinition/tiles.example.test")

	// The leftover CRD meets no dependency, so its provider comes back.
	stage("installs: [{package: shop}]", "kiln 2.0.0 main/stable ORIGIN_DEPENDENCY"+available+" left:example.test/v1/Tile", shopLine)
	in.run("installs: [{package: kiln}]").want(t, 0)
	wantEqual(t, "after asking for the dependency by name", installedIn(t, "pottery").records(t),
		"kiln 2.0.0 main/stable ORIGIN_REQUESTED"+available+" left:example.test/v1/Tile", shopLine)
}

func TestCatalogChangesBetweenRuns(t *testing.T) {
	in := newInstaller(t, serve(t, writeCatalog(t, kiln, shop)), "moving")
	const request = "installs: [{package: shop}]"
	in.runKilled(request, func(write string) bool { return strings.HasPrefix(write, http.MethodPatch) }).want(t, -1)
	wantEqual(t, "records after the kill", installedIn(t, "moving").records(t), "kiln pending")

	in.server = serve(t, writeCatalog(t, kiln, shop, roof)) // under another digest
	in.run(request).want(t, 0, "resuming")
	want := []string{"kiln 2.0.0 main/stable ORIGIN_DEPENDENCY" + available, "shop 1.0.0 main/stable ORIGIN_REQUESTED" + available}
	wantEqual(t, "records", installedIn(t, "moving").records(t), want...)

	// The stored facts hold after both packages have left the catalog.
	in.server = serve(t, writeCatalog(t, roof))
	in.run("removes: [kiln]").want(t, 1, "StillRequired")
	in.run("removes: [kiln, shop]").want(t, 0)
	wantEqual(t, "deleted", in.written(http.MethodDelete, "clusterserviceversions"), "shop.v1.0.0", "kiln.v2.0.0")
}

func TestCatalogChangesWithinAPlan(t *testing.T) {
	catalog := writeCatalog(t, kiln, shop)
	newer := writeCatalog(t, kiln, []bundle{shop[0], {pkg: "shop", version: "1.1.0", requires: "Pot"}}, roof)
	in := newInstaller(t, serve(t, catalog, "--poll-interval", "100ms"), "racing")
	publish := sync.OnceFunc(func() {
		if err := os.Rename(newer, catalog); err != nil {
			t.Error(err)
		}
		if err := eventually(t.Context(), func(ctx context.Context) error {
			return command(ctx, env.tenon, "resolve", "roof", "--server", in.server).Run()
		}); err != nil {
			t.Errorf("the new catalog is not served: %v", err)
		}
	})
	in.runKilled("installs: [{package: shop}]", func(write string) bool {
		if strings.HasPrefix(write, http.MethodPatch) {
			publish()
		}
		return false
	}).want(t, 0, "asking again")
	wantEqual(t, "applied", in.written(http.MethodPatch, "clusterserviceversions"), "kiln.v2.0.0", "shop.v1.1.0")
}
