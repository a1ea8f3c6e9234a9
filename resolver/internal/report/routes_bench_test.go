package report

import (
	"slices"
	"testing"
	"time"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// BenchmarkChannelWarnings upgrades the oldest bundle of every channel, and reports
// what the warnings about channels add to the planning alone.
func BenchmarkChannelWarnings(b *testing.B) {
	loaded, err := catalog.Load(b.Context(), "community", testfiles.Real(b, "community"))
	if err != nil {
		b.Fatal(err)
	}
	c := (*model.Catalog)(loaded)
	served := request.NewServed(state.Catalogs{c})
	var planning, warning time.Duration
	for b.Loop() {
		for _, pkg := range c.Packages() {
			for _, channel := range pkg.Channels {
				oldest := slices.MinFunc(channel.Entries, func(x, y model.Entry) int { return x.Bundle.Compare(y.Bundle) }).Bundle
				start := time.Now()
				r, err := request.Parse(b.Context(), &tenonv1.ResolveRequest{
					Installs: []*tenonv1.Install{{Package: pkg.Name}},
					Cluster:  &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: pkg.Name, Bundle: oldest.Name, Channel: channel.Name}}},
				}, served)
				if err != nil {
					b.Fatal(err)
				}
				p, err := plan.Make(b.Context(), r)
				if err != nil {
					b.Fatal(err)
				}
				planned := time.Now()
				(&reporter{Plan: p}).warnOfChannel(b.Context(), p.Last().Installs()[0])
				planning, warning = planning+planned.Sub(start), warning+time.Since(planned)
			}
		}
	}
	b.ReportMetric(100*warning.Seconds()/planning.Seconds(), "%added")
}
