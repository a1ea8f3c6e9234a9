//go:build linux || darwin

package spool

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func filled(t *testing.T, area *Area) *Folder {
	t.Helper()
	t.Cleanup(func() { area.Close() })
	folder, err := area.NewFolder()
	if err == nil {
		err = folder.Write("a/b.json", strings.NewReader("{}"))
	}
	if err == nil {
		err = folder.Seal(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestOnlyAreasOfDeadProcessesAreSwept(t *testing.T) {
	shared := t.TempDir()
	stranger := filepath.Join(shared, areaPrefix+"notes")
	if err := os.Mkdir(stranger, 0o700); err != nil {
		t.Fatal(err)
	}
	crashed := NewArea(shared)
	live, dead := filled(t, NewArea(shared)), filled(t, crashed)
	crashed.lock.Close() // as the system does when a process dies

	filled(t, NewArea(shared))
	if _, err := os.Stat(crashed.path); err == nil || dead.Intact() {
		t.Error("the leftover is still there")
	}
	if !live.Intact() {
		t.Error("an area in use was swept")
	}
	if _, err := os.Stat(stranger); err != nil {
		t.Errorf("a folder that is not an area was swept: %v", err)
	}
}

func TestAnAreaIsPrivate(t *testing.T) {
	area := NewArea(t.TempDir())
	filled(t, area)
	if info, err := os.Stat(area.path); err != nil || info.Mode().Perm() != fs.FileMode(0o700) {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAFolderNoticesALostFile(t *testing.T) {
	folder := filled(t, NewArea(t.TempDir()))
	path, _ := folder.Place("a/b.json")
	if err := os.Remove(path); err != nil || folder.Intact() {
		t.Errorf("it is still intact, or %v", err)
	}
}
