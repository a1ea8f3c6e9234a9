package catalog_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
)

var kilnChart = files{
	"kiln/Chart.yaml": "name: kiln\nversion: 1.0.0\n", "kiln/values.yaml": "a: 1", "kiln/values.schema.json": "{}",
	"kiln/templates/x.yaml": "{{", "kiln/charts/sub/Chart.yaml": "name: sub\nversion: 1.0.0\n",
}

// tarOf ends with more headers, which get no content.
func tarOf(set files, more ...tar.Header) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(set[name]))})
		_, _ = archive.Write([]byte(set[name]))
	}
	for _, header := range more {
		_ = archive.WriteHeader(&header)
	}
	_ = archive.Close()
	return out.Bytes()
}

func zipped(data []byte) string {
	var out bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = zipper.Write(data)
	_ = zipper.Close()
	return out.String()
}

func TestArchiveMeansWhatItsFolderDoes(t *testing.T) {
	dir := folder(t, files{"kiln-1.0.0.tgz": zipped(tarOf(kilnChart)), "notes.tar.gz": zipped(tarOf(files{"notes/a.txt": "a"}))})
	want := load(t, kilnChart)
	for _, path := range []string{dir, filepath.Join(dir, "kiln-1.0.0.tgz")} {
		if got := loadPath(t, path); got.Digest() != want.Digest() {
			t.Errorf("%s: got\n%s\nwant\n%s", path, describe(got), describe(want))
		}
	}
}

func TestArchiveEntriesMayStartWithADot(t *testing.T) {
	for _, top := range []string{"./kiln/", "./"} {
		dotted := files{}
		for name, content := range kilnChart {
			dotted[top+strings.TrimPrefix(name, "kiln/")] = content
		}
		if got, want := load(t, files{"kiln.tgz": zipped(tarOf(dotted))}), load(t, kilnChart); got.Digest() != want.Digest() {
			t.Errorf("%s: got\n%s\nwant\n%s", top, describe(got), describe(want))
		}
	}
}

func TestArchiveWithNoChartIsAFinding(t *testing.T) {
	findings := load(t, kilnChart, files{"notes.tgz": zipped(tarOf(files{"notes/a.txt": "a"}))}).Findings()
	if len(findings) != 1 || findings[0].Reason != "FileIgnored" || findings[0].File != "notes.tgz" {
		t.Errorf("got %v", findings)
	}
}

func TestBadArchives(t *testing.T) {
	good := zipped(tarOf(kilnChart))
	for want, archive := range map[string]string{
		`"../Chart.yaml" is outside`:    zipped(tarOf(kilnChart, tar.Header{Name: "../Chart.yaml"})),
		`"/etc/x" is outside`:           zipped(tarOf(kilnChart, tar.Header{Name: "/etc/x"})),
		`"kiln\\..\\..\\x" is outside`:  zipped(tarOf(kilnChart, tar.Header{Name: `kiln\..\..\x`})),
		"is not a regular file":         zipped(tarOf(kilnChart, tar.Header{Name: "kiln/values.yaml", Typeflag: tar.TypeSymlink, Linkname: "../x"})),
		"past the limit of 100 MiB":     zipped(tarOf(kilnChart, tar.Header{Name: "kiln/big", Size: 101 << 20})),
		"size is past the limit":        zipped(append(tarOf(kilnChart), make([]byte, 1024)...)) + string(bytes.Repeat([]byte(zipped(make([]byte, 1<<20))), 101)),
		"unexpected EOF":                good[:len(good)/2],
		"invalid checksum":              good[:len(good)-8] + "12345678",
		"kiln/Chart.yaml:2: invalid YA": zipped(tarOf(files{"kiln/Chart.yaml": "name: kiln\na: b: c"})),
	} {
		_, err := catalog.Load(t.Context(), "main", folder(t, files{"c.tgz": archive}))
		wantError(t, err, "c.tgz", want)
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(tarOf(files{"kiln/Chart.yaml": kilnChart["kiln/Chart.yaml"], "kiln/values.yaml": "a: 1"}))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := catalog.LoadFS(t.Context(), "main", fstest.MapFS{"c.tgz": {Data: []byte(zipped(data))}})
		if err != nil && !bytes.Contains([]byte(err.Error()), []byte("it is empty")) {
			wantError(t, err, "c.tgz")
		}
	})
}
