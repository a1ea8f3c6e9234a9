//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func TestReadsWhatHelmInstalled(t *testing.T) {
	files := map[string]string{}
	for _, chart := range []string{"shop 1.0.0", "shop 1.1.0", "shop 2.0.0", "cache 1.0.0"} {
		name, version, _ := strings.Cut(chart, " ")
		files[chart+"/Chart.yaml"] = "{apiVersion: v2, name: " + name + ", version: " + version + "}"
	}
	charts := testfiles.Write(t, t.TempDir(), files)
	createNamespace(t, "web")
	helm := func(args ...string) {
		t.Helper()
		run(t.Context(), t, "helm", append(args, "--kubeconfig", env.kubeconfig, "--namespace", "web")...).want(t, 0)
	}
	helm("install", "front", filepath.Join(charts, "shop 1.0.0"), "--set", "password=hunter2")
	helm("upgrade", "front", filepath.Join(charts, "shop 1.1.0"), "--reuse-values")
	helm("install", "gone", filepath.Join(charts, "cache 1.0.0"))
	helm("uninstall", "gone", "--keep-history")

	installRealCRDs(t, "olm.operatorframework.io_clusterextensions")
	var installed []string
	for _, p := range readBothWays(t, "web", "secrets,clusterextensions", "--helm").Installed {
		installed = append(installed, p.Package, p.Version, p.Health.String())
	}
	wantEqual(t, "installed", installed, "shop", "1.1.0", "HEALTH_AVAILABLE")
	if got := readCluster(t, "--namespace", "web").Installed; len(got) > 0 {
		t.Errorf("without --helm: got %v", got)
	}

	helm("install", "second", filepath.Join(charts, "shop 1.0.0"))
	got := tenon(t, "status", "--helm", "--namespace", "web", "--catalog", "charts="+charts).want(t, 0, "web/second")
	if !strings.Contains(got.stdout, "Behind") || !strings.Contains(got.stdout, "2.0.0") || strings.Contains(got.stdout+got.stderr, "hunter2") {
		t.Errorf("got %+v, want the release behind 2.0.0, and none of its values", got)
	}
}
