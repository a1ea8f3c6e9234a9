//go:build unix

package catalog_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

var largeTree = flag.Bool("large-tree", false, "run BenchmarkLargeTree, which writes 2.4 GB to the temporary folder")

// BenchmarkLargeTree loads a tree with the shape of the community operators'
// repository: 7,019 bundles in 333 packages, and 2.4 GB that is nearly all CRD
// schemas. As there, about 43% of the bytes are in copies of other files.
func BenchmarkLargeTree(b *testing.B) {
	if !*largeTree {
		b.Skip("give -large-tree to run it")
	}
	const bundles, packages = 7019, 333
	dir, size, copied := b.TempDir(), 0, 0
	seen := map[[sha256.Size]byte]bool{}
	for i := range bundles {
		files := largeBundle(fmt.Sprintf("operator-%d", i%packages), i/packages)
		for _, content := range files {
			size += len(content)
			sum := sha256.Sum256([]byte(content))
			if seen[sum] {
				copied += len(content)
			}
			seen[sum] = true
		}
		testfiles.Write(b, dir, files)
	}
	b.SetBytes(int64(size))
	debug.FreeOSMemory()
	peak := watchMemory()
	c := (*model.Catalog)(benchmarkLoad(b, dir))
	b.ReportMetric(peak(), "peak-MiB")
	b.ReportMetric(float64(size)/1e9, "GB")
	b.ReportMetric(100*float64(copied)/float64(size), "%-copies")
	if c.BundleCount() != bundles || len(c.Findings()) > 0 {
		b.Fatalf("got %d bundles and the findings %v", c.BundleCount(), c.Findings())
	}
}

// watchMemory returns a function that gives the most that the process has held
// of the system's memory since, in MiB.
func watchMemory() func() float64 {
	stop, result := make(chan struct{}), make(chan float64)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for most := uint64(0); ; {
			metrics.Read(samples)
			most = max(most, samples[0].Value.Uint64()-samples[1].Value.Uint64())
			select {
			case <-stop:
				result <- float64(most) / (1 << 20)
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-result
	}
}

func largeBundle(name string, minor int) map[string]string {
	version := fmt.Sprintf("1.%d.0", minor)
	files := map[string]string{}
	var owned strings.Builder
	for k := range 5 {
		fields := 30 * (k + 1)
		if k == 0 && minor == 0 {
			fields = 1900
		}
		// A CRD changes in every version, in every second or in every third.
		changed := minor - minor%[]int{1, 2, 2, 3, 3}[k]
		files[fmt.Sprintf("manifests/crd%d.yaml", k)] = largeCRD(name, fmt.Sprintf("1.%d.0", changed), k, fields)
		fmt.Fprintf(&owned, "    - name: things%d.%s.example.com\n      kind: Thing%[1]d\n      version: v1\n", k, name)
	}
	for k := range 3 {
		files[fmt.Sprintf("manifests/service%d.yaml", k)] = fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata:\n  name: %s-%d\n", name, k)
	}
	spec := "  customresourcedefinitions:\n    owned:\n" + owned.String() +
		"  description: |\n" + strings.Repeat("    This operator looks after things, and says so at some length.\n", 60) +
		"  icon:\n  - base64data: " + strings.Repeat("iVBORw0K", 1500) + "\n" +
		"  install:\n    spec:\n      clusterPermissions:\n      - rules:\n" +
		strings.Repeat("        - apiGroups:\n          - apps\n          resources:\n          - deployments\n          verbs:\n          - get\n          - list\n", 100)
	return bundleDir(name, version, spec, files)
}

func largeCRD(name, version string, k, fields int) string {
	var crd strings.Builder
	fmt.Fprintf(&crd, `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things%d.%s.example.com
spec:
  group: %[2]s.example.com
  names:
    kind: Thing%[1]d
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        description: Things as of %[3]s.
        properties:
          spec:
            properties:
`, k, name, version)
	for i := range fields {
		fmt.Fprintf(&crd, `              field%d:
                description: A selector that matches things by their labels, and
                  is ignored where it is empty.
                properties:
                  key:
                    description: |-
                      The label that the selector applies to.
                      It must be a valid name.
                    type: string
                  values:
                    items:
                      type: string
                    type: array
                required:
                - key
                type: object
`, i)
	}
	return crd.String()
}
