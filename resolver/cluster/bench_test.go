package cluster_test

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tenon-resolver/tenon/resolver/cluster"
)

// BenchmarkCopiedCSVs reads one List with a CSV of about 10 KB, and its copies in
// 10,000 namespaces. It reports all the memory that the process has taken.
func BenchmarkCopiedCSVs(b *testing.B) {
	descriptors := strings.Repeat(`{"path": "spec.size", "displayName": "Size", "description": "How many members the cluster has.", "x-descriptors": ["urn:a:b:c"]},`, 75)
	original := `{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "ClusterServiceVersion", "metadata": {"namespace": "NAMESPACE", "name": "kiln.v1", ` +
		annotated(kilnProperty) + `}, "spec": {"descriptors": [` + descriptors + `{}]}, "status": {"reason": "REASON"}}`
	for _, format := range []struct{ name, head, item, separator, tail string }{
		{"json", `{"apiVersion": "v1", "items": [`, original, ",\n", `], "kind": "List"}`},
		{"yaml", "apiVersion: v1\nitems:\n", string(must(yaml.JSONToYAML([]byte("[" + original + "]")))), "", "kind: List\n"},
	} {
		b.Run(format.name, func(b *testing.B) {
			file := must(os.Create(filepath.Join(b.TempDir(), "csvs."+format.name)))
			w := bufio.NewWriter(file)
			fmt.Fprint(w, format.head, format.item)
			for i := range 10_000 {
				fmt.Fprint(w, format.separator, strings.NewReplacer("NAMESPACE", fmt.Sprint("team-", i), "REASON", "Copied").Replace(format.item))
			}
			fmt.Fprint(w, format.tail)
			if err := w.Flush(); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(must(file.Stat()).Size())
			file.Close()
			for b.Loop() {
				if got := must(must(cluster.ReadFiles(b.Context(), file.Name(), cluster.Options{})).Scope()).Cluster.Installed; len(got) != 1 {
					b.Fatalf("got %d packages, want the original alone", len(got))
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "MiB")
		})
	}
}
