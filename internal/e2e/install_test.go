//go:build e2e

package e2e

import (
	"net/http"
	"slices"
	"testing"
)

const available = " Available=True/AsExpected"

func TestCertUtilsInstallsWithoutMonitoring(t *testing.T) {
	in := newInstaller(t, serve(t, env.bundles), "certs")
	const plain = "installs: [{package: cert-utils-operator}]\n"
	in.run(plain).want(t, 1, "RequiredResourceNotSupported", "ServiceMonitor")
	got := installedIn(t, "certs")
	wantEqual(t, "objects of a blocked install", got.names(""), "ConfigMap/installed.cert-utils-operator")
	wantEqual(t, "records", got.records(t),
		"cert-utils-operator Available=False/RequiredResourceNotSupported Degraded=True/RequiredResourceNotSupported")
	in.wantIdle(plain, 1)

	const request = plain + "policy: {intents: [{api: monitoring.coreos.com, intent: optional}]}"
	in.run(request).want(t, 0)
	got = installedIn(t, "certs")
	wantEqual(t, "objects", got.names(""),
		"ClusterRole/cert-utils-operator-metrics-reader",
		"ClusterRole/certs:cert-utils-operator.v1.3.12:controller-manager:cluster",
		"ClusterServiceVersion/cert-utils-operator.v1.3.12",
		"ConfigMap/cert-utils-operator-manager-config",
		"ConfigMap/installed.cert-utils-operator",
		"Role/cert-utils-operator-prometheus-k8s",
		"Role/certs:cert-utils-operator.v1.3.12:controller-manager",
		"RoleBinding/cert-utils-operator-prometheus-k8s",
		"RoleBinding/certs:cert-utils-operator.v1.3.12:controller-manager",
		"Service/cert-utils-operator-controller-manager-metrics-service")
	wantEqual(t, "records", got.records(t), "cert-utils-operator 1.3.12 main/alpha ORIGIN_REQUESTED"+available+
		" skipped:monitoring.coreos.com/v1/PrometheusRule skipped:monitoring.coreos.com/v1/ServiceMonitor")
	in.wantIdle(request, 0)
}

func TestKuadrantInstallsWithItsDependencies(t *testing.T) {
	in := newInstaller(t, serve(t, env.bundles), "kuadrant")
	const request = "installs: [{package: kuadrant-operator}]"
	in.run(request).want(t, 0)
	csvs := in.written(http.MethodPatch, "clusterserviceversions")
	if len(csvs) != 4 || slices.Index(csvs, "kuadrant-operator.v0.11.1") != 3 {
		t.Errorf("applied %v, want kuadrant after its three dependencies", csvs)
	}
	_, err := locate(t.Context(), "kuadrant.io/v1beta1/Kuadrant")
	check(t, err)
	whole := installedIn(t, "kuadrant")
	wantEqual(t, "records", whole.records(t),
		"authorino-operator 0.13.0 main/stable ORIGIN_DEPENDENCY"+available,
		"dns-operator 0.6.0 main/stable ORIGIN_DEPENDENCY"+available,
		"kuadrant-operator 0.11.1 main/stable ORIGIN_REQUESTED"+available,
		"limitador-operator 0.11.0 main/stable ORIGIN_DEPENDENCY"+available)
	in.wantIdle(request, 0)

	var read []string
	for _, p := range readCluster(t, "--namespace", "kuadrant").Installed {
		read = append(read, p.Bundle)
	}
	wantEqual(t, "what tenon cluster finds", read, slices.Sorted(slices.Values(csvs))...)

	wipe(t, "kuadrant")
	if resumed := in.runKilledOften(request, 7); resumed < 3 {
		t.Errorf("only %d kills fell within a step", resumed)
	}
	pieced := installedIn(t, "kuadrant")
	wantEqual(t, "objects after kills", pieced.names(""), whole.names("")...)
	wantEqual(t, "records after kills", pieced.records(t), whole.records(t)...)
	in.wantIdle(request, 0)
}
