package remote

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server"
)

type letters struct{ Letters string }

// loaderWith returns a loader whose type acme.named compares a candidate's package with letters.
func loaderWith(compare func(pkg, letters string) bool) *catalog.Loader {
	named := catalog.NewConstraintType("acme.named", func(want letters, c catalog.Candidate) bool {
		if want.Letters == "bug" {
			panic(want)
		}
		return compare(c.Package(), want.Letters) && strings.HasPrefix(c.Name(), c.Package()) && c.Version() == "1.0.0"
	})
	loader, err := catalog.NewLoader(catalog.LoaderOptions{ConstraintTypes: []catalog.ConstraintType{named}})
	must(err)
	return loader
}

func namedConstraint(value, more string) string {
	return `{"type":"acme.named","value":` + value + more + `}`
}

func needingPackage(name, constraint string) string {
	return strings.Replace(onePackage(name), `"properties":[`, `"properties":[{"type":"tenon.constraint","value":`+constraint+`},`, 1)
}

func stepsOf(plan *tenonv1.ResolveResponse) string {
	var packages []string
	for _, step := range plan.GetSteps() {
		packages = append(packages, step.GetPackage())
	}
	return strings.Join(packages, " ")
}

func TestEveryKindKnowsItsLoadersTypes(t *testing.T) {
	needsAB := namedConstraint(`{"letters":"ab"}`, "")
	content := needingPackage("shop", needsAB) + onePackage("abc")
	refs := []string{testfiles.Write(t, t.TempDir(), map[string]string{"all.json": content})}
	for _, start := range kinds {
		p := start(t, false)
		p.publish(fstest.MapFS{"all.json": {Data: []byte(content)}})
		refs = append(refs, p.ref)
	}
	s := newSite(t, false)
	s.publish("abc", "1.0.0", "")
	s.put("shop.tgz", []byte(zipped(string(archive("shop/Chart.yaml",
		`{name: shop, version: 1.0.0, annotations: {tenon.properties: '[{"type":"tenon.constraint","value":`+needsAB+`}]'}}`)))))
	s.list("shop", "1.0.0", "urls: [shop.tgz]")

	for _, ref := range append(refs, s.url+"/index.yaml") {
		for loader, want := range map[*catalog.Loader]string{loaderWith(strings.HasPrefix): "abc shop", nil: ""} {
			source, err := NewSource("main", ref, Options{Loader: loader, CacheDir: t.TempDir()})
			must(err)
			if got := stepsOf(plan(t, load(t, source), `{"installs":[{"package":"shop"}]}`)); got != want {
				t.Errorf("%s: got %q, want %q", ref, got, want)
			}
		}
	}
}

func serveSources(t *testing.T, sources ...catalog.Source) tenonv1.ResolverServiceClient {
	s, err := server.New(sources, server.Options{Logger: slog.New(slog.DiscardHandler)})
	must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	served := make(chan error)
	go func() { served <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() { must(<-served) })
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(err)
	t.Cleanup(func() { conn.Close() })
	return tenonv1.NewResolverServiceClient(conn)
}

func TestAServerServesItsLoadersTypes(t *testing.T) {
	needsAB := namedConstraint(`{"letters":"ab"}`, "")
	source := func(name string, loader *catalog.Loader, content string) catalog.Source {
		return loader.NewSource(name, testfiles.Write(t, t.TempDir(), map[string]string{"all.json": content}))
	}
	client := serveSources(t,
		source("starts", loaderWith(strings.HasPrefix), needingPackage("first", needsAB)+
			needingPackage("typo", namedConstraint(`{"leters":"ab"}`, ""))+
			needingPackage("lonely", namedConstraint(`{"letters":"zz"}`, ""))+
			needingPackage("buggy", namedConstraint(`{"letters":"bug"}`, ""))),
		source("ends", loaderWith(strings.HasSuffix), needingPackage("second", needsAB)),
		source("plain", nil, needingPackage("third", needsAB)+onePackage("abc")+onePackage("cab")),
	)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	resolve := func(pkg, fields string) (*tenonv1.ResolveResponse, error) {
		req := &tenonv1.ResolveRequest{}
		must(protojson.Unmarshal(fmt.Appendf(nil, `{"installs":[{"package":%q}]%s}`, pkg, fields), req))
		return client.Resolve(ctx, req, grpc.WaitForReady(true))
	}
	if _, err := resolve("buggy", ""); status.Code(err) != codes.Internal {
		t.Errorf("a panic in a match gave %v", err)
	}
	for _, c := range []struct{ pkg, fields, steps, says string }{
		{pkg: "first", steps: "abc first"},
		{pkg: "second", steps: "cab second"},
		{pkg: "third", says: "unknown type acme.named"},
		{pkg: "typo", says: "leters"},
		{pkg: "lonely", says: "a bundle that meets acme.named"},
		{pkg: "first", fields: `,"cluster":{"installed":[{"package":"abd","bundle":"abd.v1","version":"1.0.0"}]}`, steps: "first"},
		{pkg: "own", fields: `,"bundles":[{"name":"own.v1","package":"own","constraints":[` + needsAB + `]}]`, steps: "abc own"},
	} {
		plan, err := resolve(c.pkg, c.fields)
		if err != nil || stepsOf(plan) != c.steps || !strings.Contains(plan.String(), c.says) {
			t.Errorf("%s%s: got %v and %v, want the steps %q and %q", c.pkg, c.fields, plan, err, c.steps, c.says)
		}
	}
}
