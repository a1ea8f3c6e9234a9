package answers

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// standIn gives the first install its v2 and the others their v1, and blocks
// the package "blocked".
func standIn(t *testing.T) Resolve {
	return func(_ context.Context, req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error) {
		if hops := req.GetPolicy().GetMaxHops(); hops != 1 {
			t.Errorf("asked with maxHops %d", hops)
		}
		plan, version := &tenonv1.ResolveResponse{Outcome: tenonv1.Outcome_OUTCOME_COMPLETE}, ".v2"
		for _, install := range req.GetInstalls() {
			if install.GetPackage() == "blocked" {
				plan.Outcome = tenonv1.Outcome_OUTCOME_PARTIAL
				continue
			}
			plan.Steps = append(plan.Steps, &tenonv1.Step{Bundle: install.GetPackage() + version})
			version = ".v1"
		}
		return plan, nil
	}
}

func fails(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got error %v, want %q", name, err, want)
	}
}

func TestRecordedAnswers(t *testing.T) {
	const (
		ab      = `{"id":"x","request":{"installs":[{"package":"a"},{"package":"b"}]},`
		blocked = `{"id":"y","request":{"installs":[{"package":"a"},{"package":"blocked"}]},`
		right   = ab + `"want":{"anyOf":[["c"],["b.v1","a.v2"]]}}` + "\n"
	)
	for _, c := range []struct {
		name, lines, err string
		checked, leftOut int
	}{
		{name: "right", lines: right + blocked + `"want":{"unsatisfiable":true}}`, checked: 2},
		{name: "departs", lines: right + ab + `"want":{"unsatisfiable":true},"departs":true}`, checked: 1, leftOut: 1},
		{name: "other version", lines: right + ab + `"want":{"anyOf":[["a.v2","b.v2"]]}}`, err: "1 of 2 answers differ:\nx: only OLM adds [b.v2], and only tenon adds [b.v1]"},
		{name: "extra bundle", lines: ab + `"want":{"anyOf":[["a.v2"]]},"departs":false}`, err: "only tenon adds [b.v1]"},
		{name: "wrongly complete", lines: ab + `"want":{"unsatisfiable":true}}`, err: "OLM finds no solution"},
		{name: "wrongly blocked", lines: blocked + `"want":{"anyOf":[["a.v2"]]}}`, err: "OUTCOME_PARTIAL"},
		{name: "empty", err: "no answer to check"},
		{name: "no want", lines: right + `{"id":"z"}`, err: `answer 2: "want" is missing`},
	} {
		path := filepath.Join(t.TempDir(), "answers.jsonl")
		if err := os.WriteFile(path, []byte(c.lines), 0o666); err != nil {
			t.Fatal(err)
		}
		checked, leftOut, err := CheckRecorded(t.Context(), standIn(t), path)
		fails(t, c.name, err, c.err)
		if checked != c.checked || leftOut != c.leftOut {
			t.Errorf("%s: checked %d and left out %d, want %d and %d", c.name, checked, leftOut, c.checked, c.leftOut)
		}
	}
}

func TestLiveAnswerMayComeFromAnotherOrder(t *testing.T) {
	req := &tenonv1.ResolveRequest{Installs: []*tenonv1.Install{{Package: "a"}, {Package: "b"}}}
	for _, c := range []struct {
		bundles, err string
		reordered    bool
	}{
		{bundles: "a.v2 b.v1"},
		{bundles: "a.v1 b.v2", reordered: true},
		{bundles: "a.v1 b.v1", err: "only OLM adds [a.v1]"},
	} {
		reordered, err := CheckLive(t.Context(), standIn(t), req, Want{AnyOf: [][]string{strings.Fields(c.bundles)}})
		fails(t, c.bundles, err, c.err)
		if reordered != c.reordered {
			t.Errorf("%s: reordered is %t", c.bundles, reordered)
		}
	}
	if req.GetPolicy() != nil || req.GetInstalls()[0].GetPackage() != "a" {
		t.Errorf("the request that will be timed was changed to %v", req)
	}
}

func TestSolutions(t *testing.T) {
	req := &tenonv1.SolveRequest{}
	if err := protojson.Unmarshal([]byte(`{"variables": [
		{"id": "a", "constraints": [{"mandatory": {}}, {"dependency": {"ids": ["x", "y"]}}, {"conflict": {"id": "b"}}]},
		{"id": "b", "constraints": [{"atMost": {"count": 1, "ids": ["x", "y"]}}]},
		{"id": "c", "constraints": [{"prohibited": {}}]}, {"id": "x"}, {"id": "y"}]}`), req); err != nil {
		t.Fatal(err)
	}
	for selected, want := range map[string]string{
		"a x": "", "x": "0 of a", "a": "1 of a", "a x b": "2 of a", "a x y": "0 of b", "a x c": "0 of c",
	} {
		fails(t, selected, CheckSolution(req, &tenonv1.SolveResponse{Selected: strings.Fields(selected)}, true), want)
	}
	conflict := &tenonv1.SolveResponse{Conflicts: []*tenonv1.AppliedConstraint{{Variable: "a"}}}
	fails(t, "conflict", CheckSolution(req, conflict, false), "")
	fails(t, "false conflict", CheckSolution(req, conflict, true), "verdict")
	fails(t, "false solution", CheckSolution(req, &tenonv1.SolveResponse{Selected: []string{"a", "x"}}, false), "verdict")
}
