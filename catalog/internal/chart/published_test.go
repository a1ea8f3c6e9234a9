package chart_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog/internal/chart"
	"github.com/tenon-resolver/tenon/internal/build"
)

func archive(t *testing.T, values string) []byte {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	entries := tar.NewWriter(zipper)
	err := entries.AddFS(fstest.MapFS{
		"shop/Chart.yaml":           {Data: []byte("name: shop\nversion: 1.0.0\ndependencies: [{name: db, version: 1.x, condition: db.enabled}]")},
		"shop/values.yaml":          {Data: []byte("db: {enabled: false}\n" + values)},
		"shop/charts/db/Chart.yaml": {Data: []byte("name: db\nversion: 1.0.0")},
	})
	if err = errors.Join(err, entries.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestLargeValuesStayOnDisk(t *testing.T) {
	large := strings.Repeat("x", 10_000)
	onDisk := archive(t, "text: "+large)
	var spec build.Spec
	published := chart.Published{Image: "shop.tgz", Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(onDisk)), nil }}
	if err := new(chart.Reader).AddPublished(t.Context(), &spec, published); err != nil {
		t.Fatal(err)
	}
	b := build.Bundle(spec.Bundles[0], nil)
	if got, want := string(b.Config.Defaults), `{"db":{"enabled":false}}`; got != want {
		t.Errorf("in memory are %.100s, want %s", got, want)
	}
	if whole, err := b.Whole(); err != nil || !strings.Contains(string(whole.Config.Defaults), large) {
		t.Errorf("the values are not read again: %v", err)
	}
	onDisk = archive(t, "text: y"+large)
	if _, err := b.Whole(); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("from another archive, got the error %v", err)
	}
}
