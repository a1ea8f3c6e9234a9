package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/tenon-resolver/tenon/bench/internal/report"
)

// publish prints the results, and writes them where -out and -docs say.
func (h *harness) publish() error {
	table, chart := h.report.Markdown(), h.report.Chart()
	fmt.Print("\n" + table)
	if err := os.MkdirAll(h.out, 0o777); err != nil {
		return err
	}
	if err := writePage(filepath.Join(h.out, "performance.md"), []byte(table), chart); err != nil || h.docs == "" {
		return err
	}
	if chart != nil {
		table = fmt.Sprintf("![Median time of tenon and its peers](%s)\n\n%s", filepath.Base(chartPath(h.docs)), table)
	}
	page, err := splicedPage(h.docs, table)
	if err != nil {
		return err
	}
	return writePage(h.docs, page, chart)
}

// writePage writes a page and its chart. With no chart it removes the old one,
// which would show another run.
func writePage(path string, page, chart []byte) error {
	if err := os.WriteFile(path, page, 0o666); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", path)
	if chart == nil {
		if err := os.Remove(chartPath(path)); !os.IsNotExist(err) {
			return err
		}
		return nil
	}
	fmt.Fprintln(os.Stderr, "wrote", chartPath(path))
	return os.WriteFile(chartPath(path), chart, 0o666)
}

func chartPath(page string) string { return strings.TrimSuffix(page, filepath.Ext(page)) + ".svg" }

func splicedPage(path, results string) ([]byte, error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if page, err = report.Splice(page, results); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return page, nil
}

// machine describes the hardware and the Go runtime.
func machine() string {
	cpu := "unknown processor"
	info, _ := os.ReadFile("/proc/cpuinfo") // Only Linux has it.
	if m := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); m != nil {
		cpu = string(m[1])
	}
	text := fmt.Sprintf("%s, %d cores, %s/%s, %s", cpu, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	for _, name := range []string{"GOMAXPROCS", "GOGC", "GOMEMLIMIT"} {
		if value := os.Getenv(name); value != "" {
			text += ", " + name + "=" + value
		}
	}
	return text
}

// versioned returns a peer's name, with the version of its module that is built in.
func versioned(name, module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/operator-framework/"+module {
				return name + " " + dep.Version
			}
		}
	}
	return name
}
