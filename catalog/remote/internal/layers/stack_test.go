package layers

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/catalog/remote/internal/spool"
)

// archive reads entries written as dir/, file=content, symlink->target,
// hardlink=>target, pipe! or a bare empty file.
func archive(entries string) *bytes.Buffer {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for entry := range strings.FieldsSeq(entries) {
		name, content, _ := strings.Cut(entry, "=")
		header := tar.Header{Name: name, Size: int64(len(content))}
		if name, target, ok := strings.Cut(entry, "->"); ok {
			header = tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
		} else if name, target, ok := strings.Cut(entry, "=>"); ok {
			header = tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
		} else if name, ok := strings.CutSuffix(entry, "!"); ok {
			header = tar.Header{Name: name, Typeflag: tar.TypeFifo}
		}
		if w.WriteHeader(&header) == nil {
			_, _ = w.Write([]byte(content[:header.Size]))
		}
	}
	w.Close()
	return &out
}

// flatten applies layers, separated by "|", and lists the folder /c as archive
// reads it. It fails the test if a link on disk leads out of that folder.
func flatten(t *testing.T, layers string) (string, error) {
	area := spool.NewArea(t.TempDir())
	defer area.Close()
	folder, err := area.NewFolder()
	if err != nil {
		t.Fatal(err)
	}
	stack, err := NewStack(folder, "/c", 16<<10)
	if err != nil {
		t.Fatal(err)
	}
	for layer := range strings.SplitSeq(layers, "|") {
		if err := stack.Apply(t.Context(), archive(layer)); err != nil {
			return "", err
		}
	}
	if err := stack.Finish(t.Context()); err != nil {
		return "", err
	}
	if err := folder.Seal(t.Context()); err != nil {
		return "", err
	}
	top, _ := folder.Place(".")
	top, _ = filepath.EvalSymlinks(top)
	var listed []string
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if real, err := filepath.EvalSymlinks(filepath.Join(top, name)); err == nil && !within(filepath.ToSlash(real), filepath.ToSlash(top)) {
			t.Fatalf("%s leads to %s", name, real)
		}
		if target, err := folder.ReadLink(name); err == nil {
			listed = append(listed, name+"->"+target)
			return nil
		}
		content, err := os.ReadFile(filepath.Join(top, name))
		listed = append(listed, name+"="+string(content))
		return err
	})
	return strings.Join(listed, " "), err
}

var flattened = map[string]string{
	"c/a=1 ./c/b=2 /c/d/e=3 cc/f=4 g=5":              "a=1 b=2 d/e=3",
	"c/a=1 | c/a=2":                                  "a=2",
	"c/a=1 | c/ ./":                                  "a=1",
	"c/a=1 c/b=2 | c/.wh.a c/.wh.absent c/x/.wh.y":   "b=2",
	"c/d/a=1 c/b=2 | c/.wh.d":                        "b=2",
	"c/a=1 | c/.wh.a | c/a=3":                        "a=3",
	"c/a=1 | c/a=2 c/.wh.a":                          "a=2",
	"c/d/a=1 | c/d/b=2 c/.wh.d":                      "d/b=2",
	"c/d/a=1 c/z=9 | c/d/.wh..wh..opq c/d/b=2":       "d/b=2 z=9",
	"c/d/e/a=1 c/d/x=1 | c/d/e/b=2 c/d/.wh..wh..opq": "d/e/b=2",
	"c/a=1 | .wh..wh..opq c/b=2":                     "b=2",
	"c/a=1 | .wh.c | c/b=2":                          "b=2",
	"c/a=1 | c/.wh.. c/.wh... c/.wh.":                "a=1",
	"c/d/a=1 | c/d=2":                                "d=2",
	"c/d=1 | c/d/a=2":                                "d/a=2",
	"c/a=1 c/b=2 | c/a!":                             "b=2",
	"c/a=1 c/b=>c/a":                                 "a=1 b=1",
	"c/a=1 c/b=>c/a | c/a=2":                         "a=2 b=1",
	"c/a=1 c/d/l->../a c/m->/c/a":                    "a=1 d/l->../a m->a",
	"c/l->/etc | c/l/a=1":                            "l/a=1",
	"c/l->/etc c/a=1 | c/.wh.l":                      "a=1",
	"c/a=1 bin/sh->../../outside":                    "a=1",
	"c/d/e/up->../.. c/out->d/e/up/../..":            "d/e/up->../.. out->d",
	"c/a=1 c/b=>c/a | c/.wh.a":                       "b=1",
	"c/a=1 | c/b=>c/a | c/a=2":                       "a=2 b=1",
	"c/a=1 | c/.wh.a c/a=2":                          "a=2",
	"c/a=1 c/a=2":                                    "a=2",
	"/c/a=1 c/b=2 | c/.wh.a":                         "b=2",
	"c/d/a=1 | c/d=2 | c/d/b=3":                      "d/b=3",
	"c/a=1 | .wh. .wh.. x:y":                         "a=1",
	"c/l->a | c/a=1":                                 "a=1 l->a",
	"c=1":                                            "c=1",
}

func TestLayers(t *testing.T) {
	for layers, want := range flattened {
		if got, err := flatten(t, layers); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", layers, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	copies := "c/a=" + strings.Repeat("x", 6<<10)
	for i := range 3 {
		copies += fmt.Sprintf(" c/%d=>c/a", i)
	}
	for layers, want := range map[string]string{
		"../a=1":                               "reaches outside the image",
		"c/../../a=1":                          "reaches outside the image",
		"/../c/a=1":                            "reaches outside the image",
		"c/l->/etc":                            "outside the catalog's folder",
		"c/l->..":                              "outside the catalog's folder",
		"c/l->../../c/a":                       "outside the catalog's folder",
		"x=1 c/l=>x":                           "hard link",
		"c/l=>../x":                            "hard link",
		"c->/data data/a=1":                    `no folder "/c"`,
		"c/a=1 | .wh.c":                        `no folder "/c"`,
		"c" + strings.Repeat("/d", 600):        "longer than the limit",
		"other=" + strings.Repeat("x", 17<<10): "size limit of 16 KiB",
		copies:                                 "size limit of 16 KiB",
	} {
		if _, err := flatten(t, layers); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", layers, err, want)
		}
	}
}

func FuzzLayersStayInsideTheFolder(f *testing.F) {
	for layers := range flattened {
		f.Add(layers)
	}
	f.Fuzz(func(t *testing.T, layers string) { _, _ = flatten(t, layers) })
}
