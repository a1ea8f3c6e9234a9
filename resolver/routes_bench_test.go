package resolver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// atOldest returns every package of a catalog, installed at its lowest version.
func atOldest(b *testing.B, r *resolver.Resolver, name string) (installed []*tenonv1.InstalledPackage) {
	listed, err := r.ListPackages(b.Context(), &tenonv1.ListPackagesRequest{Catalog: name})
	if err != nil {
		b.Fatal(err)
	}
	for _, p := range listed.Packages {
		found, err := r.GetPackage(b.Context(), &tenonv1.GetPackageRequest{Catalog: name, Package: p.Name})
		if err != nil {
			b.Fatal(err)
		}
		var all []*tenonv1.InstalledPackage
		for _, c := range found.Channels {
			for _, e := range c.Entries {
				all = append(all, &tenonv1.InstalledPackage{Package: p.Name, Bundle: e.Bundle, Version: e.Version, Channel: c.Name})
			}
		}
		installed = append(installed, slices.MinFunc(all, func(x, y *tenonv1.InstalledPackage) int {
			first, _ := versions.Parse(x.Version)
			second, _ := versions.Parse(y.Version)
			return first.Compare(second)
		}))
	}
	return installed
}

// BenchmarkUpgradeEverything takes every package from its oldest bundle, in a
// request of its own and all in one.
func BenchmarkUpgradeEverything(b *testing.B) {
	r := community(b)
	installed := atOldest(b, r, "community")
	run := func(b *testing.B, via []string, clusters ...[]*tenonv1.InstalledPackage) {
		steps := 0
		for b.Loop() {
			steps = 0
			for _, installed := range clusters {
				resp, err := r.Resolve(b.Context(), &tenonv1.ResolveRequest{
					Cluster: &tenonv1.Cluster{Installed: installed}, Policy: &tenonv1.Policy{Via: via, Upgrades: tenonv1.Upgrades_UPGRADES_ALL},
				})
				if err != nil {
					b.Fatal(err)
				}
				steps += len(resp.Steps)
			}
		}
		b.ReportMetric(float64(steps), "steps")
	}
	apart := slices.Collect(slices.Chunk(installed, 1))
	b.Run("apart/own-channel", func(b *testing.B) { run(b, nil, apart...) })
	b.Run("apart/any-channel", func(b *testing.B) { run(b, []string{"*"}, apart...) })
	b.Run("together/own-channel", func(b *testing.B) { run(b, nil, installed) })
	b.Run("together/any-channel", func(b *testing.B) { run(b, []string{"*"}, installed) })
}

func timeTrip(b *testing.B, r *resolver.Resolver, req *tenonv1.PlanClusterUpgradeRequest, want tenonv1.Outcome) {
	steps := 0
	for b.Loop() {
		resp, err := r.PlanClusterUpgrade(b.Context(), req)
		if resp.GetOutcome() != want {
			b.Fatalf("%s, %v; want %s", resp.GetOutcome(), err, want)
		}
		steps = 0
		for _, leg := range resp.Legs {
			steps += len(leg.Plan.Steps)
		}
	}
	b.ReportMetric(float64(len(req.Request.Cluster.Installed)), "packages")
	b.ReportMetric(float64(steps), "steps")
}

// BenchmarkClusterUpgrade takes every operator of OpenShift 4.17, from its oldest bundle, to 4.20.
func BenchmarkClusterUpgrade(b *testing.B) {
	var catalogs []*catalog.Catalog
	req := &tenonv1.PlanClusterUpgradeRequest{Request: parse(b, `cluster: {openshiftVersion: "4.17", kubernetesVersion: "1.30"}`)}
	for _, version := range []string{"4.17", "4.18", "4.19", "4.20"} {
		c, err := catalog.Load(b.Context(), version, testfiles.Real(b, "catalogs/v"+version))
		if err != nil {
			b.Fatal(err)
		}
		if catalogs = append(catalogs, c); version != "4.17" {
			req.Stops = append(req.Stops, &tenonv1.Stop{OpenshiftVersion: version, Catalogs: map[string]string{"4.17": version}})
		}
	}
	r := over(b, catalogs...)
	req.Request.Cluster.Installed = atOldest(b, r, "4.17")
	timeTrip(b, r, req, tenonv1.Outcome_OUTCOME_COMPLETE)
}

// BenchmarkLongClusterUpgrade takes the community's operators from their oldest bundles on
// OpenShift 4.8 to 4.20, less those that cannot get there.
func BenchmarkLongClusterUpgrade(b *testing.B) {
	r := community(b)
	req := &tenonv1.PlanClusterUpgradeRequest{Request: parse(b, `cluster: {openshiftVersion: "4.8", kubernetesVersion: "1.21"}`)}
	for minor := 9; minor <= 20; minor++ {
		req.Stops = append(req.Stops, &tenonv1.Stop{OpenshiftVersion: fmt.Sprint("4.", minor)})
	}
	cluster := req.Request.Cluster
	cluster.Installed = atOldest(b, r, "community")
	for {
		resp, err := r.PlanClusterUpgrade(b.Context(), req)
		if err != nil {
			b.Fatal(err)
		}
		blockers := resp.Legs[len(resp.Legs)-1].Blockers
		if len(blockers) == 0 {
			break
		}
		cluster.Installed = slices.DeleteFunc(cluster.Installed, func(i *tenonv1.InstalledPackage) bool {
			return slices.ContainsFunc(blockers, func(blocker *tenonv1.Blocker) bool { return blocker.Package == i.Package })
		})
	}
	timeTrip(b, r, req, tenonv1.Outcome_OUTCOME_COMPLETE)
}

// BenchmarkTiedClusterUpgrade has packages that cannot move unless others do.
func BenchmarkTiedClusterUpgrade(b *testing.B) {
	const old = ` ; olm.maxOpenShiftVersion "4.19"`
	run := func(name string, want tenonv1.Outcome, write func(line func(string, ...any))) {
		var lines strings.Builder
		req := &tenonv1.PlanClusterUpgradeRequest{Request: parse(b, `cluster: {openshiftVersion: "4.17"}`)}
		write(func(format string, args ...any) {
			line := fmt.Sprintf(format+"\n", args...)
			if lines.WriteString(line); strings.Fields(line)[1] == "1.0.0" {
				req.Request.Cluster.Installed = append(req.Request.Cluster.Installed, &tenonv1.InstalledPackage{Package: strings.Fields(line)[0], Version: "1.0.0"})
			}
		})
		req.Stops = []*tenonv1.Stop{{OpenshiftVersion: "4.18"}, {OpenshiftVersion: "4.19"}, {OpenshiftVersion: "4.20"}}
		r := over(b, sketch(b, "main", lines.String()))
		b.Run(name, func(b *testing.B) { timeTrip(b, r, req, want) })
	}
	run("lockstep", tenonv1.Outcome_OUTCOME_COMPLETE, func(line func(string, ...any)) {
		for v := 1; v < 100; v++ {
			line("app %d.0.0 ; required lib %[1]d.0.0"+old, v)
			line("lib %d.0.0", v)
		}
		line("app 100.0.0")
	})
	run("pairs", tenonv1.Outcome_OUTCOME_COMPLETE, func(line func(string, ...any)) {
		for i := range 100 {
			line("app%d 1.0.0"+old, i)
			line("app%d 2.0.0 ; required lib%[1]d >=3.0.0", i)
			line("lib%d 1.0.0 2.0.0 3.0.0", i)
		}
	})
	run("dead-end", tenonv1.Outcome_OUTCOME_PARTIAL, func(line func(string, ...any)) {
		line("app 1.0.0" + old)
		for v := 1; v <= 100; v++ {
			line("app %d.0.0 ; skipRange <%[1]d.0.0 ; required lib >=50.0.0", v+1)
			line("lib %d.0.0 ; skipRange <%[1]d.0.0", v)
		}
		line("legacy 1.0.0 ; required lib <50.0.0")
	})
}
