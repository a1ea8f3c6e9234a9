package server

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// BenchmarkResolve compares a real one-package call with the same call answered
// by a fixed response. Client and server share the process.
func BenchmarkResolve(b *testing.B) {
	data := testfiles.Real(b, "")
	s := setup{
		sources: []catalog.Source{catalog.NewSource("community", filepath.Join(data, "community"))},
		options: Options{Logger: slog.New(slog.DiscardHandler)},
	}
	req := installs("cert-manager")
	solved := start(b, s)
	solved.awaitMetric(b, "tenon_ready", 1)
	plan := must(solved.Resolve(b.Context(), req))(b)
	s.standIn = func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) { return plan, nil }

	load := func(r *replica) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			b.SetParallelism(16)
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					if _, err := r.Resolve(b.Context(), req); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
	}
	b.Run("solved", load(solved))
	b.Run("fixed", load(start(b, s)))
}
