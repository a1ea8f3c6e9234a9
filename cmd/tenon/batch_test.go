package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/server"
)

func batchItem(id, pkg string) string {
	return fmt.Sprintf(`{"id": %q, "request": {"installs": [{"package": %q}]}}`+"\n", id, pkg)
}

// bothWays runs test with the arguments of a batch in process, and of one on a server.
func bothWays(t *testing.T, test func(t *testing.T, args []string)) {
	t.Run("in process", func(t *testing.T) { test(t, []string{"batch"}) })
	t.Run("server", func(t *testing.T) { test(t, []string{"batch", demoServer(t, server.Options{})}) })
}

func TestBadLineFailsOnlyItself(t *testing.T) {
	lines := []struct {
		text, id string
		code     codes.Code
		message  string
	}{
		{"not JSON\n", "", codes.InvalidArgument, "stdin:1: "},
		{"\r\n" + batchItem("good", "keysmith"), "good", codes.OK, ""},
		{`{"request": {"instals": []}, "id": "typo"}` + "\n", "typo", codes.InvalidArgument, `stdin:4: request: unknown field "instals"`},
		{`{"id": "torn", "request": {"inst` + "\n", "torn", codes.InvalidArgument, "stdin:5: "},
		{`{"id": 7, "request": []}` + "\n", "7", codes.InvalidArgument, "stdin:6: request"},
		{batchItem("huge", strings.Repeat("x", limits.RequestBytes)), "huge", codes.ResourceExhausted, "stdin:7 is larger than"},
		{`{"id": "bytes", "request": {"removes": ["` + "\xff" + `"]}}` + "\n", "bytes", codes.InvalidArgument, "stdin:8: "},
		{`{"id": "lost", "request": {"catalogs": ["nope"]}}` + "\n", "lost", codes.NotFound, "nope"},
		{batchItem("last good", "insights"), "last good", codes.OK, ""},
		{"{", "", codes.InvalidArgument, "stdin:11: "},
	}
	var input strings.Builder
	for _, line := range lines {
		input.WriteString(line.text)
	}
	bothWays(t, func(t *testing.T, args []string) {
		got := tenon(t, input.String(), args...)
		answers := strings.Split(strings.TrimSpace(got.stdout), "\n")
		if got.status != exitFailed || got.stderr != "" || len(answers) != len(lines) {
			t.Fatalf("got %+v", got)
		}
		for i, want := range lines {
			answer := &tenonv1.ResolveBatchResponse{}
			if err := protojson.Unmarshal([]byte(answers[i]), answer); err != nil {
				t.Fatal(err)
			}
			if answer.Id != want.id || codes.Code(answer.GetError().GetCode()) != want.code || !strings.Contains(answer.GetError().GetMessage(), want.message) {
				t.Errorf("got %s, want id %q, %s and %q", answers[i], want.id, want.code, want.message)
			}
		}
	})
}

func TestABatchInAnotherShapeIsToldWhy(t *testing.T) {
	item := strings.TrimSpace(batchItem("a", "keysmith"))
	bothWays(t, func(t *testing.T, args []string) {
		for input, want := range map[string]string{
			"[" + item + "," + item + "]": "stdin:1: this is a JSON array",
			"[]\n":                        "stdin:1: this is a JSON array",
			"\r\n[\r\n" + item + ",\r\n" + item + "\r\n]\r\n": "stdin: this is a JSON array",
			"[" + item + ",\n" + item + "]":                   "stdin: this is a JSON array",
			"{\n" + item[1:]:                                  "stdin:1: each item must be on one line",
		} {
			got := tenon(t, input, args...)
			if got.status != exitFailed || !strings.Contains(got.stdout+got.stderr, want) || strings.Contains(got.stdout, "response") {
				t.Errorf("%q: got %+v, want %q", input, got, want)
			}
		}
	})
}

func TestBatchExitsWithTheWorstStatus(t *testing.T) {
	good, unmet := batchItem("a", "keysmith"), batchItem("b", "insights")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(good + good)
	if err != nil {
		t.Fatal(err)
	}
	bothWays(t, func(t *testing.T, args []string) {
		for input, want := range map[string]exitStatus{
			"": exitMet, good: exitMet, "\ufeff" + good: exitMet, utf16: exitMet, unmet + good: exitUnmet, "{\n" + unmet + good: exitFailed,
		} {
			if got := tenon(t, input, args...); got.status != want || strings.Count(got.stdout, "\n") != strings.Count(input, "\n") {
				t.Errorf("%q: got %+v, want status %d", input, got, int(want))
			}
		}
	})
}

func TestBatchAnswersBeforeItsInputEnds(t *testing.T) {
	bothWays(t, func(t *testing.T, args []string) {
		stdin, feed := io.Pipe()
		printed, stdout := io.Pipe()
		go func() { stdout.CloseWithError(run(t.Context(), args, stdin, stdout, io.Discard)) }()
		answers := bufio.NewReader(printed)
		for _, line := range []string{batchItem("x", "keysmith"), `{"id": "x", "oops": 1}` + "\n", batchItem("x", "conveyor")} {
			fmt.Fprint(feed, line)
			if answer, err := answers.ReadString('\n'); !strings.HasPrefix(answer, `{"id":"x"`) {
				t.Fatalf("got %q, %v", answer, err)
			}
		}
		feed.Close()
		if _, err := answers.ReadByte(); !errors.Is(err, exitFailed) {
			t.Errorf("the batch ended with %v", err)
		}
	})
}

// endless is input that repeats one line for ever, and counts what was read.
type endless struct {
	line  string
	lines atomic.Int64
}

func (e *endless) Read(p []byte) (int, error) {
	e.lines.Add(1)
	return copy(p, e.line), nil
}

// fullDisk is output that notes how far the input had been read ahead of it, and then fails.
type fullDisk struct {
	input         *endless
	lines, behind int64
}

func (d *fullDisk) Write(p []byte) (int, error) {
	d.behind = max(d.behind, d.input.lines.Load()-d.lines)
	if d.lines += int64(strings.Count(string(p), "\n")); d.lines > 2*linesAhead {
		return 0, errors.New("the disk is full")
	}
	return len(p), nil
}

func TestEndlessBatchIsBoundedAndStopsWithItsOutput(t *testing.T) {
	bothWays(t, func(t *testing.T, args []string) {
		input := &endless{line: `{"request": {}}` + "\n"}
		disk, stderr := &fullDisk{input: input}, &strings.Builder{}
		if status := run(t.Context(), args, input, disk, stderr); status != exitFailed || stderr.String() != "tenon: the disk is full\n" {
			t.Errorf("status %d, stderr %q", int(status), stderr)
		}
		if disk.behind > 2*linesAhead { // the output's buffer holds some too
			t.Errorf("it read %d lines ahead of its output", disk.behind)
		}
	})
}
