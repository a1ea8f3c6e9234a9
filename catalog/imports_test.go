package catalog_test

import (
	"os/exec"
	"strings"
	"testing"
)

// A program that imports the resolver must not have to link Kubernetes.
func TestLibrariesImportNoKubernetesPackage(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../resolver").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "github.com/go-air/gini\n") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for pkg := range strings.Lines(string(out)) {
		if strings.Contains(pkg, "k8s.io/") {
			t.Errorf("catalog or resolver imports %s", strings.TrimSpace(pkg))
		}
	}
}
