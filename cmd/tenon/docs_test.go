package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const repository = "../.."

// fakeGoRun stands in for `go run ./cmd/tenon`, down to how it reports a status.
const fakeGoRun = `go() { shift 2; tenon "$@" || { echo "exit status $?" >&2; return 1; }; }` + "\n"

// runnable is what a console block may hold: tenon, perhaps in a pipeline, or cat.
var runnable = regexp.MustCompile(`^cat |^(\w+=\S* )*(tenon|go run \./cmd/tenon)\b|\|\s*tenon\b`)

// TestDocs runs each "$ " line of each console block in the README and the docs,
// from the repository's root. The lines after it are its output, standard error
// included. A line of "..." stands for any lines.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples need a POSIX shell")
	}
	pages, err := filepath.Glob(repository + "/docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, repository+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			checkPage(t, page)
		})
	}
}

func checkPage(t *testing.T, page string) {
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(data), "\n")
	var rewritten []string
	inConsole := false
	for at := 0; at < len(lines); {
		line := lines[at]
		rewritten, at = append(rewritten, line), at+1
		if strings.HasPrefix(line, "```") {
			inConsole = line == "```console"
		}
		command, isCommand := strings.CutPrefix(line, "$ ")
		if !inConsole || !isCommand {
			continue
		}
		for strings.HasSuffix(command, `\`) && at < len(lines) {
			command += "\n" + lines[at]
			rewritten, at = append(rewritten, lines[at]), at+1
		}
		length := slices.IndexFunc(lines[at:], func(l string) bool { return strings.HasPrefix(l, "$ ") || strings.HasPrefix(l, "```") })
		if length < 0 || !runnable.MatchString(command) {
			t.Fatalf("line %d: a console block must end, and run only tenon and cat; put other commands in an sh block", at)
		}
		want := withoutLastBlanks(lines[at : at+length])
		got := runExample(t, command)
		if !matches(want, got) && *update {
			rewritten, at = append(rewritten, refit(want, got)...), at+len(want)
		} else if !matches(want, got) {
			t.Errorf("line %d: $ %s\nprinted:\n%s\n\nbut the page says (-update rewrites it):\n%s", at, command, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
	if !slices.Equal(rewritten, lines) {
		if err := os.WriteFile(page, []byte(strings.Join(rewritten, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func runExample(t *testing.T, command string) []string {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-c", fakeGoRun+command)
	shell.Dir, shell.WaitDelay = repository, time.Second
	output, err := shell.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || ctx.Err() != nil {
		t.Fatalf("$ %s: %v", command, err)
	}
	return withoutLastBlanks(strings.Split(string(output), "\n"))
}

func withoutLastBlanks(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func isElision(line string) bool { return strings.TrimSpace(line) == "..." }

func matches(want, got []string) bool {
	switch {
	case len(want) == 0:
		return len(got) == 0
	case isElision(want[0]):
		return matches(want[1:], got) || len(got) > 0 && matches(want, got[1:])
	}
	return len(got) > 0 && want[0] == got[0] && matches(want[1:], got[1:])
}

// refit rewrites want to match got. It keeps the elisions, and replaces each run
// of lines between them with as many lines of got, from where most are the same.
func refit(want, got []string) []string {
	if !slices.ContainsFunc(want, isElision) {
		return got
	}
	var fitted []string
	for len(want) > 0 {
		if isElision(want[0]) {
			fitted, want = append(fitted, want[0]), want[1:]
			continue
		}
		length := slices.IndexFunc(want, isElision)
		if length < 0 {
			return append(fitted, got[max(len(got)-len(want), 0):]...)
		}
		best, size := 0, min(length, len(got))
		for start := 1; fitted != nil && start+size <= len(got); start++ {
			if alike(want[:size], got[start:]) > alike(want[:size], got[best:]) {
				best = start
			}
		}
		fitted, want, got = append(fitted, got[best:best+size]...), want[length:], got[best+size:]
	}
	return fitted
}

// alike counts the bytes that each line of a starts with, as its line of b does.
func alike(a, b []string) (bytes int) {
	for i, line := range a {
		for j := 0; j < min(len(line), len(b[i])) && line[j] == b[i][j]; j++ {
			bytes++
		}
	}
	return bytes
}

func TestElisions(t *testing.T) {
	got := strings.Fields("one two three four five")
	for _, c := range []struct{ want, refitted string }{
		{"one two three four five", ""},
		{"... three ...", ""},
		{"one ... two ... five", ""},
		{"one two", "one two three four five"},
		{"two ...", "one ..."},
		{"... four", "... five"},
		{"one ... thre ... five", "one ... three ... five"},
	} {
		want := strings.Fields(c.want)
		if matches(want, got) != (c.refitted == "") {
			t.Errorf("matches(%q) = %t", c.want, matches(want, got))
		}
		if refitted := strings.Join(refit(want, got), " "); c.refitted != "" && refitted != c.refitted {
			t.Errorf("refit(%q) = %q, want %q", c.want, refitted, c.refitted)
		}
	}
}
