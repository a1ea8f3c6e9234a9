package catalog_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// A chart needs 100 GiB of storage, and only the program can tell which other chart has that.
func ExampleNewConstraintType() {
	type demand struct {
		GiB int `json:"gib"`
	}
	storage := catalog.NewConstraintType("acme.storage", func(want demand, c catalog.Candidate) bool {
		return slices.ContainsFunc(c.Properties("acme.capacity"), func(value json.RawMessage) bool {
			var has int
			return json.Unmarshal(value, &has) == nil && has >= want.GiB
		})
	})
	loader, err := catalog.NewLoader(catalog.LoaderOptions{ConstraintTypes: []catalog.ConstraintType{storage}})
	if err != nil {
		log.Fatal(err)
	}

	chart := func(name, property string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "{name: %s, version: 1.0.0, annotations: {tenon.properties: '[%s]'}}", name, property)}
	}
	charts, err := loader.LoadFS(context.Background(), "charts", fstest.MapFS{
		"shop/Chart.yaml":  chart("shop", "{type: tenon.constraint, value: {type: acme.storage, value: {gib: 100}}}"),
		"disk/Chart.yaml":  chart("disk", "{type: acme.capacity, value: 20}"),
		"vault/Chart.yaml": chart("vault", "{type: acme.capacity, value: 500}"),
	})
	if err != nil {
		log.Fatal(err)
	}
	r, err := resolver.New([]*catalog.Catalog{charts}, resolver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := r.Resolve(context.Background(), &tenonv1.ResolveRequest{Installs: []*tenonv1.Install{{Package: "shop"}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range plan.Steps {
		fmt.Println(step.Action, step.Bundle)
	}
	// Output:
	// ACTION_INSTALL vault.v1.0.0
	// ACTION_INSTALL shop.v1.0.0
}

func TestConstraintTypesThatCannotBeUsed(t *testing.T) {
	named := func(name string) catalog.ConstraintType {
		return catalog.NewConstraintType(name, func(string, catalog.Candidate) bool { return true })
	}
	for want, types := range map[string][]catalog.ConstraintType{
		"has no name":             {{}},
		"kept for built-in types": {named("olm.gvk.required")},
		`"acme.a": it is given`:   {named("acme.a"), named("acme.a")},
		"no match function":       {catalog.NewConstraintType[string]("acme.a", nil)},
	} {
		if _, err := catalog.NewLoader(catalog.LoaderOptions{ConstraintTypes: types}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
