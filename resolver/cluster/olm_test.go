package cluster_test

import (
	"fmt"
	"net/http"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	olmPath        = "/apis/operators.coreos.com/v1alpha1/"
	csvPath        = olmPath + "clusterserviceversions"
	extensionsPath = "/apis/olm.operatorframework.io/v1/clusterextensions"
)

func withOLM(csvs, subscriptions http.HandlerFunc) routes {
	return routes{
		"/apis": items(
			group("operators.coreos.com", "v1alpha1", "Namespaced", "ClusterServiceVersion", "Subscription"),
			group("olm.operatorframework.io", "v1", "Cluster", "ClusterExtension")),
		csvPath:                   csvs,
		olmPath + "subscriptions": subscriptions,
		extensionsPath:            items(),
	}
}

const kilnProperty = `{"type": "olm.package", "value": {"packageName": "kiln"}}`

func annotated(properties string) string {
	return fmt.Sprintf(`"annotations": {"operatorframework.io/properties": %q}`, `{"properties": [`+properties+`]}`)
}

// kiln returns a CSV that OLM has marked as the package kiln's.
func kiln(namespace, name, replaces, phase string) string {
	return fmt.Sprintf(`{"metadata": {"namespace": %q, "name": %q, %s}, "spec": {"replaces": %q}, "status": {"phase": %q}}`,
		namespace, name, annotated(kilnProperty), replaces, phase)
}

func TestOperators(t *testing.T) {
	const gvk = `{"type": "olm.gvk", "value": {"group": "a.io", "version": "v1", "kind": "Pot"}}`
	opts := serve(t, withOLM(items(
		`{"metadata": {"namespace": "shop", "name": "loom.v2"}, "spec": {"version": "2.0.0"}, "status": {"phase": "Failed"}}`,
		`{"metadata": {"namespace": "shop", "name": "oven.v1", `+annotated(kilnProperty+","+gvk+`, {"type": "olm.bundle.object", "value": {}}`)+`},
		  "spec": {"version": "1.0.0", "minKubeVersion": "1.25.0"}, "status": {"phase": "Succeeded"}}`,
		`{"metadata": {"namespace": "olm", "name": "packageserver"}}`,
		`{"metadata": {"namespace": "a", "name": "oven.v1", "labels": {"olm.copiedFrom": "shop"}, `+annotated(kilnProperty)+`}}`,
		`{"metadata": {"namespace": "b", "name": "oven.v1", `+annotated(kilnProperty)+`}, "status": {"reason": "Copied"}}`,
		`{"metadata": {"namespace": "c", "name": "loom.v2", "annotations": {"olm.operatorNamespace": "shop"}}}`,
	), items(
		`{"metadata": {"namespace": "shop", "name": "kiln"}, "spec": {"name": "kiln", "channel": "stable", "source": "community-operators"}}`,
		`{"metadata": {"namespace": "shop", "name": "loom", "annotations": {"olm.generated-by": "install-x"}},
		  "spec": {"name": "loom", "channel": "beta", "source": "extra"}, "status": {"installedCSV": "loom.v2"}}`,
		`{"metadata": {"namespace": "c", "name": "loom"}, "spec": {"name": "loom"}, "status": {"currentCSV": "loom.v2"}}`,
		`{"metadata": {"namespace": "shop", "name": "unapproved"}, "spec": {"name": "wheel"}, "status": {"currentCSV": "wheel.v1"}}`,
	)))
	opts.Catalogs = map[string]string{"community-operators": "main"}
	wantInstalled(t, opts, `
		{"package": "kiln", "bundle": "oven.v1", "version": "1.0.0", "catalog": "main", "channel": "stable",
		 "health": "HEALTH_AVAILABLE", "origin": "ORIGIN_REQUESTED", "installer": "INSTALLER_OLM_V0", "objectName": "kiln",
		 "properties": [`+kilnProperty+`,`+gvk+`, {"type": "olm.csv.metadata", "value": {"minKubeVersion": "1.25.0"}}]},
		{"package": "loom", "bundle": "loom.v2", "version": "2.0.0", "catalog": "extra", "channel": "beta",
		 "health": "HEALTH_UNAVAILABLE", "origin": "ORIGIN_DEPENDENCY", "installer": "INSTALLER_OLM_V0", "objectName": "loom"}`)
}

func TestHealthFollowsPhase(t *testing.T) {
	for csv, want := range map[string]tenonv1.Health{
		kiln("shop", "k", "", ""):           tenonv1.Health_HEALTH_UNSPECIFIED,
		kiln("shop", "k", "", "Installing"): tenonv1.Health_HEALTH_UNAVAILABLE,
		kiln("shop", "k", "", "Replacing"):  tenonv1.Health_HEALTH_AVAILABLE,
		kiln("shop", "k", "", "Deleting"):   tenonv1.Health_HEALTH_TERMINATING,
		`{"metadata": {"deletionTimestamp": "2025-01-01T00:00:00Z", ` + annotated(kilnProperty) + `}, "status": {"phase": "Succeeded"}}`: tenonv1.Health_HEALTH_TERMINATING,
	} {
		if got := read(t, serve(t, withOLM(items(csv), items()))).Installed; len(got) != 1 || got[0].Health != want {
			t.Errorf("%s: got %v, want %s", csv, got, want)
		}
	}
}

func TestUpgradeInProgressCountsOnce(t *testing.T) {
	for name, csvs := range map[string]http.HandlerFunc{
		"by replaces": items(kiln("shop", "old", "", "Succeeded"), kiln("shop", "new", "old", "Pending")),
		"by phase":    items(kiln("shop", "new", "", "Installing"), kiln("shop", "old", "", "Replacing")),
		"a chain":     items(kiln("shop", "older", "", "Replacing"), kiln("shop", "old", "older", "Replacing"), kiln("shop", "new", "old", "Pending")),
		"itself":      items(kiln("shop", "new", "new", "Succeeded")),
	} {
		if got := read(t, serve(t, withOLM(csvs, items()))).Installed; len(got) != 1 || got[0].Bundle != "new" {
			t.Errorf("%s: got %v, want only the new bundle", name, got)
		}
	}
}

func TestPackageInstalledTwice(t *testing.T) {
	server := withOLM(items(kiln("west", "kiln.v2", "kiln.v1", ""), kiln("east", "kiln.v1", "", "")), items())
	opts := serve(t, server)
	wantError(t, opts, `package "kiln" is installed in namespace east (ClusterServiceVersion kiln.v1) and in namespace west (ClusterServiceVersion kiln.v2)`,
		"one namespace at a time")
	opts.Namespace = "east"
	wantInstalled(t, opts, `{"package": "kiln", "bundle": "kiln.v1", "origin": "ORIGIN_REQUESTED", "properties": [`+kilnProperty+`]}`)

	// CSVs that replace each other in a ring have no newest, and are not absent.
	ring := items(kiln("shop", "a", "b", ""), kiln("shop", "b", "c", ""), kiln("shop", "c", "a", ""))
	wantError(t, serve(t, withOLM(ring, items())), "(ClusterServiceVersion a)", "(ClusterServiceVersion c)")
}

func TestListsArePagedAndLeaveOutCopies(t *testing.T) {
	pages := func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Get("labelSelector") != "!olm.copiedFrom" || query.Get("limit") == "":
			refuse(http.StatusBadRequest, "too much to send")(w, r)
		case query.Get("continue") == "":
			ok(`{"metadata": {"continue": "more"}, "items": []}`)(w, r)
		default:
			items(kiln("shop", "kiln.v1", "", ""))(w, r)
		}
	}
	if got := read(t, serve(t, withOLM(pages, items()))).Installed; len(got) != 1 {
		t.Errorf("got %v, want the package on the second page", got)
	}
}

func TestUnreadableOperatorsFailTheRead(t *testing.T) {
	wantError(t, serve(t, withOLM(items(), refuse(http.StatusForbidden, "not for you"))), "list subscriptions.operators.coreos.com", "not for you")
	wantError(t, serve(t, withOLM(ok(`{}`), items())), "list clusterserviceversions.operators.coreos.com", "not a list")
	wantError(t, serve(t, withOLM(items(`{"metadata": {"namespace": "shop", "name": "k", `+annotated(`{`)+`}}`), items())),
		"ClusterServiceVersion shop/k", "operatorframework.io/properties")

	server := withOLM(items(), items())
	server[extensionsPath] = refuse(http.StatusForbidden, "not for you")
	opts := serve(t, server)
	wantError(t, opts, "clusterextensions.olm.operatorframework.io")
	opts.IgnoreGroups = []string{"olm.operatorframework.io"}
	wantInstalled(t, opts, "")
}

func TestClusterExtensions(t *testing.T) {
	server := withOLM(items(), items())
	server[extensionsPath] = items(`{"metadata": {"name": "a"},
		"spec": {"namespace": "west", "source": {"catalog": {"packageName": "loom", "channels": ["a", "b"]}}},
		"status": {"install": {"bundle": {"name": "loom.v2", "version": "2.0.0"}}, "conditions": [{"type": "Installed", "status": "False"}]}}`, `{"metadata": {"name": "b"},
		"spec": {"namespace": "east", "source": {"catalog": {"packageName": "kiln", "channels": ["stable"],
			"selector": {"matchLabels": {"olm.operatorframework.io/metadata.name": "main"}}}}},
		"status": {"install": {"bundle": {"name": "kiln.v1", "version": "1.0.0"}}, "conditions": [{"type": "Installed", "status": "True"}]}}`,
		`{"spec": {"namespace": "east", "source": {"catalog": {"packageName": "unresolved"}}}}`)
	const east = `{"package": "kiln", "bundle": "kiln.v1", "version": "1.0.0", "catalog": "main", "channel": "stable",
		"health": "HEALTH_AVAILABLE", "origin": "ORIGIN_REQUESTED", "installer": "INSTALLER_OLM_V1", "objectName": "b"}`
	opts := serve(t, server)
	wantInstalled(t, opts, east+`, {"package": "loom", "bundle": "loom.v2", "version": "2.0.0", "health": "HEALTH_UNAVAILABLE", "origin": "ORIGIN_REQUESTED",
		"installer": "INSTALLER_OLM_V1", "objectName": "a"}`)
	opts.Namespace = "east"
	wantInstalled(t, opts, east)
}

func TestAPermissionThatIsMissingCostsItsFact(t *testing.T) {
	forbidden := refuse(http.StatusForbidden, "not for you")
	server := withOLM(forbidden, forbidden)
	server["/apis"] = items(
		group("operators.coreos.com", "v1alpha1", "Namespaced", "ClusterServiceVersion", "Subscription"),
		group("operators.coreos.com", "v1", "Namespaced", "OperatorGroup"),
		group("apiextensions.k8s.io", "v1", "Cluster", "CustomResourceDefinition"))
	server["/"] = forbidden
	server[olmPath+"namespaces/east/clusterserviceversions"] = items(kiln("east", "kiln.v1", "", ""))
	server[olmPath+"namespaces/{namespace}/{resource}"] = items()
	opts := serve(t, server)
	for namespace, want := range map[string]struct{ installed, warnings int }{"east": {1, 4}, "empty": {0, 5}} {
		opts.Namespace = namespace
		scope, err := opts.scope(t)
		if err != nil || len(scope.Cluster.Installed) != want.installed || len(scope.Warnings) != want.warnings || scope.NoOperatorGroup || scope.NoNamespace {
			t.Errorf("%s: got %+v, %v; want %+v", namespace, scope, err, want)
		}
	}

	// A fault may be gone at the next read, and the plan with it.
	server["/"] = refuse(http.StatusInternalServerError, "etcd is down")
	opts = serve(t, server)
	opts.Namespace = "east"
	wantError(t, opts, "etcd is down")
}

func TestSubscriptionOfACopyAsksForNothing(t *testing.T) {
	server := withOLM(items(kiln("global", "kiln.v1", "", "")), items(
		`{"metadata": {"namespace": "copied", "name": "a"}, "spec": {"name": "kiln"}, "status": {"installedCSV": "kiln.v1"}}`,
		`{"metadata": {"namespace": "deleted", "name": "a"}, "spec": {"name": "kiln"}, "status": {"installedCSV": "kiln.v1"}}`))
	server[olmPath+"namespaces/copied/clusterserviceversions"] = items(`{"metadata": {"namespace": "copied", "name": "kiln.v1", "labels": {"olm.copiedFrom": "global"}}}`)
	server[olmPath+"namespaces/deleted/clusterserviceversions"] = items()
	opts := serve(t, server)
	for namespace, want := range map[string]int{"copied": 0, "deleted": 1} {
		opts.Namespace = namespace
		if got := read(t, opts); len(got.Requested) != want || len(got.Neighbors) != 1 {
			t.Errorf("%s: got %v, want %d requested and a neighbour", namespace, got, want)
		}
	}
}
