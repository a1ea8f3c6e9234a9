package render

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var update = flag.Bool("update", false, "rewrite golden output")

// TestGolden draws the response of each file in testdata in the forms that the
// file has. The responses are written out, so no wording of the resolver's is pinned here.
func TestGolden(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no golden files: ", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			req, resp := &tenonv1.ResolveRequest{}, &tenonv1.ResolveResponse{}
			inputs := map[string]proto.Message{"request": req, "response": resp}
			for i, file := range archive.Files {
				var got strings.Builder
				switch file.Name {
				case "text":
					got.WriteString(planText(Style{}, req, resp))
				case "narrow":
					got.WriteString(planText(Style{Width: 60}, req, resp))
				case "dot":
					must(t, Dot(&got, req, resp))
				default:
					must(t, decode.Message(file.Name, file.Data, inputs[file.Name]))
					continue
				}
				if archive.Files[i].Data = []byte(got.String()); got.String() != string(file.Data) && !*update {
					t.Errorf("%s is:\n%s\nwant (-update rewrites it):\n%s", file.Name, got.String(), file.Data)
				}
			}
			if *update {
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}

			colored := planText(Style{Color: true}, req, resp)
			if stripped := colorCode.ReplaceAllString(colored, ""); stripped == colored || stripped != planText(Style{}, req, resp) {
				t.Errorf("colour must be all that differs from plain text:\n%q", colored)
			}
		})
	}
}

var colorCode = regexp.MustCompile("\x1b\\[\\d+m")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func planText(style Style, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse) string {
	p := Page{Style: style}
	Plan(&p, req, resp)
	return p.out.String()
}

func TestLongUpgradePathIsCompact(t *testing.T) {
	resp := &tenonv1.ResolveResponse{
		Outcome:  tenonv1.Outcome_OUTCOME_COMPLETE,
		Packages: []*tenonv1.PackageStatus{{Package: "kiln", Version: "1.71.0", State: tenonv1.State_STATE_UPGRADED}},
	}
	for hop := 1; hop <= 71; hop++ {
		resp.Steps = append(resp.Steps, &tenonv1.Step{Action: tenonv1.Action_ACTION_UPGRADE, Package: "kiln", Version: fmt.Sprintf("1.%d.0", hop)})
	}
	req := &tenonv1.ResolveRequest{Cluster: &tenonv1.Cluster{Installed: []*tenonv1.InstalledPackage{{Package: "kiln", Version: "1.0.0"}}}}
	const want = `Complete plan: 1 to upgrade.

upgrade  kiln  1.0.0 -> 1.71.0 (71 hops)

kiln
  path  1.0.0 -> 1.1.0 -> 1.2.0 -> (66 more) -> 1.69.0 -> 1.70.0 -> 1.71.0
`
	if got := planText(Style{}, req, resp); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongChainStaysNarrowAndWhole(t *testing.T) {
	const length = 2000
	resp := &tenonv1.ResolveResponse{}
	for i := range length {
		resp.Packages = append(resp.Packages, &tenonv1.PackageStatus{
			Package: fmt.Sprint("p", i), State: tenonv1.State_STATE_ADDED, RequiredBy: []string{fmt.Sprint("p", i-1)},
		})
	}
	rows := 0
	for line := range strings.Lines(planText(Style{}, nil, resp)) {
		if len(line) > 80 {
			t.Fatalf("too wide: %q", line)
		}
		if strings.HasPrefix(line, "install") {
			rows++
		}
	}
	if rows != length {
		t.Errorf("%d packages have a row, want %d", rows, length)
	}
}
