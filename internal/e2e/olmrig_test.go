//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// olmPrograms are OLM v0's two controllers, as tools of the module in bench/.
// That keeps OLM out of the main module.
var olmPrograms = []string{"olm", "catalog"}

// rig is OLM on the tests' API server.
var rig struct {
	unavailable error // why it cannot run here
	start       sync.Once
	failure     error
	stops       []func()
}

// buildOLM puts links to OLM's programs in dir. Go's cache keeps the programs.
func buildOLM(dir string) error {
	for _, name := range olmPrograms {
		build := command(context.Background(), "go", "tool", "-n", name)
		build.Dir, build.Stderr = filepath.Join(repository, "bench"), os.Stderr
		path, err := build.Output()
		if err == nil {
			err = os.Symlink(strings.TrimSpace(string(path)), filepath.Join(dir, name))
		}
		if err != nil {
			return fmt.Errorf("build OLM's %s: %w", name, err)
		}
	}
	return nil
}

// withOLM runs a test side by side with others, under OLM's real controllers.
// Parallel tests start when all the rest have ended, so those never meet OLM.
// CRDs belong to the whole cluster: give each test packages of its own.
func withOLM(t *testing.T) {
	t.Helper()
	if rig.unavailable != nil && os.Getenv("TENON_REQUIRE_TOOLS") != "1" {
		t.Skip(rig.unavailable)
	}
	check(t, rig.unavailable)
	t.Parallel()
	rig.start.Do(func() { rig.failure = startOLM() })
	check(t, rig.failure)
}

func startOLM() error {
	if err := checkIsolated(); err != nil {
		return err
	}
	if err := applyObjects(context.Background(), `
{apiVersion: v1, kind: Namespace, metadata: {name: olm}}
---
{apiVersion: operators.coreos.com/v1, kind: OLMConfig, metadata: {name: cluster}}`); err != nil {
		return err
	}
	// olm takes its kubeconfig from the environment alone.
	for _, args := range [][]string{
		{"olm", "--writeStatusName=", "--writePackageServerStatusName="},
		{"catalog", "--writeStatusName=", "--namespace=olm", "--install-plan-retry-timeout=20s"},
	} {
		started := func(context.Context) error { return nil } // each test waits for its catalog
		args[0] = filepath.Join(env.dir, args[0])
		stop, err := daemon(env.dir, started, "env", append([]string{"KUBECONFIG=" + env.kubeconfig}, args...)...)
		if err != nil {
			return err
		}
		rig.stops = append(rig.stops, stop)
	}
	ctx, stop := context.WithCancel(context.Background())
	rig.stops = append(rig.stops, stop)
	go func() {
		for ctx.Err() == nil {
			_ = markDeploymentsAvailable(ctx) // one may have been deleted meanwhile
			time.Sleep(300 * time.Millisecond)
		}
	}()
	return nil
}

func stopOLM() {
	for _, stop := range rig.stops {
		stop()
	}
}

// markDeploymentsAvailable stands in for the kubelet and the Deployments' controller.
func markDeploymentsAvailable(ctx context.Context) error {
	resource := appsv1.SchemeGroupVersion.WithResource("deployments")
	deployments, err := list[appsv1.Deployment](ctx, resource, metav1.NamespaceAll)
	for _, d := range deployments {
		if d.Status.ObservedGeneration == d.Generation {
			continue
		}
		patch := fmt.Appendf(nil, `{"status": {"observedGeneration": %d, "replicas": %[2]d, "updatedReplicas": %[2]d, "readyReplicas": %[2]d,
			"availableReplicas": %[2]d, "conditions": [{"type": "Available", "status": "True"}]}}`, d.Generation, *d.Spec.Replicas)
		_, failure := env.kube.Resource(resource).Namespace(d.Namespace).Patch(ctx, d.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		err = errors.Join(err, failure)
	}
	return err
}
