package remote

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/testfiles"
)

func helm(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testfiles.Program(t, "helm"), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("helm %s: %v\n%s", args, err, out)
	}
	return string(out)
}

// wantPlansOfFolders publishes chart folders with Helm in every way that it can.
func wantPlansOfFolders(t *testing.T, root string, folders []string, requests map[string][]string) {
	dir, registry := t.TempDir(), newChartRegistry(t)
	url, _ := serve(t, false, http.FileServer(http.Dir(dir)))
	helm(t, append([]string{"package", "--destination", dir}, folders...)...)
	helm(t, "repo", "index", dir)
	archives, err := filepath.Glob(filepath.Join(dir, "*.tgz"))
	must(err)
	for _, archive := range archives {
		helm(t, "push", "--plain-http", archive, "oci://"+registry.host+"/charts")
	}

	local := load(t, catalog.NewSource("main", root))
	for chart, requests := range requests {
		request := func(fields string) string { return fmt.Sprintf(`{"installs":[{"package":%q%s}]}`, chart, fields) }
		version := plan(t, local, request(requests[0])).GetSteps()[0].GetVersion()
		inRegistry := "oci://" + registry.host + "/charts/" + chart
		for _, ref := range []string{url + "/index.yaml", url + "/" + chart + "-" + version + ".tgz", inRegistry + ":" + version, inRegistry + "#*"} {
			published := load(t, open(t, ref, Options{}))
			image := plan(t, published, request(requests[0])).GetSteps()[0].GetImage()
			// Helm takes a version with build metadata only as a flag.
			untagged := strings.TrimSuffix(image, ":"+tagOf(version))
			if shown := helm(t, "show", "chart", "--plain-http", untagged, "--version", version); !strings.Contains(shown, "version: "+version) {
				t.Errorf("at %s, Helm finds:\n%s", image, shown)
			}
			for _, fields := range requests {
				got, want := plan(t, published, request(fields)), plan(t, local, request(fields))
				// Packaging rewrites Chart.yaml, and a step's id covers its image.
				got.PlanHash, want.PlanHash = "", ""
				for _, step := range append(got.GetSteps(), want.GetSteps()...) {
					step.Id, step.Image, step.ContentDigest = "", "", ""
				}
				if !proto.Equal(got, want) {
					t.Errorf("%s, %s:\n got %.2000v\nwant %.2000v", ref, request(fields), got, want)
				}
			}
		}
	}
}

func TestWhatHelmPublishesPlansAsItsFoldersDo(t *testing.T) {
	files := map[string]string{}
	for dir, version := range map[string]string{"old": "1.0.0", "new": "1.1.0+7"} {
		files[dir+"/Chart.yaml"] = "{apiVersion: v2, name: shop, version: " + version + ", dependencies: [{name: db, version: 1.0.0}]}"
		files[dir+"/values.yaml"] = manyValues(20_000, 0)
		files[dir+"/charts/db/Chart.yaml"] = "{apiVersion: v2, name: db, version: 1.0.0}"
		files[dir+"/charts/db/values.yaml"] = "{port: 5432, user: {id: 42}}"
		files[dir+"/charts/db/values.schema.json"] = `{"properties":{"port":{"type":"integer"}}}`
	}
	root := testfiles.Write(t, t.TempDir(), files)
	wantPlansOfFolders(t, root, []string{filepath.Join(root, "old"), filepath.Join(root, "new")}, map[string][]string{"shop": {
		"",
		`,"config":[{"name":"own","values":{"db":{"user":{"id":null}}}}]`,
		`,"bundle":"shop.v1.1.0+7","config":[{"name":"own","values":{"db":{"port":"x"}}}]`,
	}})
}

func TestARealChartThatHelmPublishes(t *testing.T) {
	root := testfiles.Real(t, "umbrella/prometheus")
	wantPlansOfFolders(t, root, []string{root}, map[string][]string{"prometheus": {
		"",
		`,"config":[{"name":"own","values":{"alertmanager":{"replicaCount":"two"}}}]`,
	}})
}
