// Package libsolv runs libsolv in child processes: its own installcheck, and a
// small driver in C that times requests.
package libsolv

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed driver/driver.c
var driverSource string

// Format is a kind of repository. Few builds of libsolv read all of them.
type Format string

// The formats.
const (
	Testtags Format = "testtags" // libsolv's own text format
	Debian   Format = "debian"   // a Packages file
	Conda    Format = "conda"    // a repodata.json
)

// ErrNotInstalled says that no libsolv here can do the work.
var ErrNotInstalled = errors.New("libsolv is not installed")

// Peer is an installation of libsolv that reads one format.
type Peer struct {
	// Name is "libsolv" and its version.
	Name string

	format               Format
	driver, installcheck string
}

// Find returns the first installation that has its installcheck on PATH, has its
// headers, and reads the format. It compiles the driver into the folder scratch.
func Find(ctx context.Context, format Format, scratch string) (*Peer, error) {
	if _, err := exec.LookPath("cc"); err != nil {
		return nil, fmt.Errorf("%w with a C compiler", ErrNotInstalled)
	}
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		prefix := filepath.Dir(filepath.Clean(bin))
		p := &Peer{format: format, driver: filepath.Join(scratch, "libsolv-"+string(format)), installcheck: filepath.Join(bin, "installcheck")}
		if !exists(p.installcheck) || !exists(filepath.Join(prefix, "include", "solv", "testcase.h")) {
			continue
		}
		lib := filepath.Join(prefix, "lib")
		_, err := output(ctx, driverSource, "cc", "-O2", "-o", p.driver, "-I"+filepath.Join(prefix, "include"),
			"-x", "c", "-", "-L"+lib, "-Wl,-rpath,"+lib, "-lsolvext", "-lsolv")
		if err != nil {
			return nil, fmt.Errorf("compiling the driver for the libsolv in %s: %w", prefix, err)
		}
		about, err := output(ctx, "", p.driver)
		if err != nil {
			return nil, err
		}
		if version, formats, _ := strings.Cut(about, " "); slices.Contains(strings.Fields(formats), string(format)) {
			p.Name = "libsolv " + version
			return p, nil
		}
	}
	return nil, fmt.Errorf("%w with its tools, its headers and the format `%s`", ErrNotInstalled, format)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// output runs a program to its end.
func output(ctx context.Context, input, program string, args ...string) (string, error) {
	var complaint bytes.Buffer
	child := exec.CommandContext(ctx, program, args...)
	child.Stdin, child.Stderr = strings.NewReader(input), &complaint
	out, err := child.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", filepath.Base(program), err, bytes.TrimSpace(complaint.Bytes()))
	}
	return string(out), nil
}
