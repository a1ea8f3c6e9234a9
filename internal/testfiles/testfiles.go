// Package testfiles gives tests their files: real data, and folders of their own.
package testfiles

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Real returns a path in the folder of real data that TENON_TESTDATA names, and
// skips the test if there is none.
func Real(t testing.TB, name string) string {
	t.Helper()
	if RealRoot() == "" {
		t.Skip("TENON_TESTDATA is not set")
	}
	return filepath.Join(RealRoot(), name)
}

// RealRoot returns TENON_TESTDATA, or "". A relative path starts at the module's
// root, since each package's tests run in a folder of their own.
func RealRoot() string {
	dir := os.Getenv("TENON_TESTDATA")
	if dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	root, _ := os.Getwd()
	for ; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(root, dir)
}

// EachReal calls use with each JSON and YAML file under a folder of real data.
func EachReal(t testing.TB, name string, use func(path string, data []byte)) {
	t.Helper()
	err := filepath.WalkDir(Real(t, name), func(path string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err != nil || ext != ".json" && ext != ".yaml" && ext != ".yml" {
			return err
		}
		data, err := os.ReadFile(path)
		use(path, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Write writes files, by their paths from dir, and returns dir.
func Write(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
