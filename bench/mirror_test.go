package main

import (
	"bytes"
	"cmp"
	"log/slog"
	"math/rand/v2"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
	"github.com/tenon-resolver/tenon/server"
)

// TestMirrorsPassOpm holds the mirrors of random requests to operator-registry's
// validation, which is what 'opm validate' runs.
func TestMirrorsPassOpm(t *testing.T) {
	community := testfiles.Real(t, "community")
	tenon := filepath.Join(t.TempDir(), "tenon")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", tenon, "./cmd/tenon")
	build.Dir = ".."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	whole, address := resolverOf(t, community), serveCatalog(t, community)
	listed, err := whole.ListPackages(t.Context(), &tenonv1.ListPackagesRequest{})
	if err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(1, 2))
	var fleet []byte
	var requests []*tenonv1.ResolveRequest
	upgrades := 0
	for i := range 100 {
		req := randomRequest(t, random, whole, listed.Packages)
		line, _ := protojson.Marshal(&tenonv1.ResolveBatchRequest{Id: strconv.Itoa(i), Request: req})
		fleet, requests = append(append(fleet, line...), '\n'), append(requests, req)
		upgrades += checkMirror(t, tenon, address, whole, line, req)
	}
	checkMirror(t, tenon, address, whole, fleet, requests...)
	if upgrades < 100 {
		t.Errorf("the requests have only %d upgrades", upgrades)
	}
}

// randomRequest installs some packages, and upgrades others from any of their entries.
func randomRequest(t *testing.T, random *rand.Rand, r *resolver.Resolver, packages []*tenonv1.PackageSummary) *tenonv1.ResolveRequest {
	req := &tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{}, Policy: &tenonv1.Policy{Installer: tenonv1.Installer(random.IntN(len(tenonv1.Installer_name)))}}
	for _, i := range random.Perm(len(packages))[:1+random.IntN(6)] {
		p, err := r.GetPackage(t.Context(), &tenonv1.GetPackageRequest{Package: packages[i].Name})
		if err != nil {
			t.Fatal(err)
		}
		channel := p.Channels[random.IntN(len(p.Channels))]
		entry := func() string { return channel.Entries[random.IntN(len(channel.Entries))].Bundle }
		install := &tenonv1.Install{Package: p.Package.Name}
		if random.IntN(3) > 0 {
			req.Cluster.Installed = append(req.Cluster.Installed, &tenonv1.InstalledPackage{Package: install.Package, Bundle: entry(), Channel: []string{"", channel.Name, channel.Name}[random.IntN(3)]})
		}
		switch random.IntN(6) {
		case 0:
			install.Bundle = entry()
		case 1:
			install.Channel = p.Channels[random.IntN(len(p.Channels))].Name
		case 4:
			install.Bundle, install.Edges = entry(), tenonv1.Edges_EDGES_IGNORE
		case 2, 3:
			install.Via = []string{"*"}
		}
		req.Installs = append(req.Installs, install)
	}
	return req
}

// checkMirror mirrors some batch lines, and returns how many upgrades their requests have.
func checkMirror(t *testing.T, tenon, address string, whole *resolver.Resolver, lines []byte, requests ...*tenonv1.ResolveRequest) (upgrades int) {
	t.Helper()
	var stderr bytes.Buffer
	mirror := exec.CommandContext(t.Context(), tenon, "mirror", "--server", address, "--fleet", "-")
	mirror.Stdin, mirror.Stderr = bytes.NewReader(lines), &stderr
	printed, err := mirror.Output()
	if err != nil && mirror.ProcessState.ExitCode() != 1 {
		t.Fatalf("%s: %v: %s", lines, err, &stderr)
	}
	config, err := declcfg.LoadReader(bytes.NewReader(printed))
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	if err != nil {
		t.Errorf("%.1000s: opm refuses the mirror: %v", lines, err)
	}

	var cut *resolver.Resolver
	if len(printed) > 0 {
		cut = resolverOf(t, testfiles.Write(t, t.TempDir(), map[string]string{"catalog.json": string(printed)}))
	}
	for _, req := range requests {
		want := stepsOn(t, whole, req)
		if got := stepsOn(t, cut, req); !slices.EqualFunc(got, want, func(a, b *tenonv1.Step) bool { return proto.Equal(a, b) }) {
			t.Errorf("%v: the mirror gives\n%v\nwant\n%v\n%s", req, got, want, &stderr)
		}
		for _, step := range want {
			if step.Action == tenonv1.Action_ACTION_UPGRADE {
				upgrades++
			}
		}
	}
	return upgrades
}

// stepsOn plans a request. Unrelated steps are listed in an order that depends on the
// rest of the catalog, so it sorts them. A nil resolver stands for an empty mirror.
func stepsOn(t *testing.T, r *resolver.Resolver, req *tenonv1.ResolveRequest) []*tenonv1.Step {
	if r == nil {
		return nil
	}
	resp, err := r.Resolve(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return slices.SortedFunc(slices.Values(resp.Steps), func(a, b *tenonv1.Step) int { return cmp.Compare(a.Id, b.Id) })
}

func resolverOf(t *testing.T, path string) *resolver.Resolver {
	c, err := catalog.Load(t.Context(), "main", path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := resolver.New([]*catalog.Catalog{c}, resolver.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// serveCatalog serves a catalog on loopback until the test ends, and returns its address.
func serveCatalog(t *testing.T, path string) string {
	s, err := server.New([]catalog.Source{catalog.NewSource("main", path)}, server.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() { <-served })
	return listener.Addr().String()
}
