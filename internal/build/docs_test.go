package build_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/model"
)

// The examples for bundle authors make one faultless catalog.
func TestAuthoringExamples(t *testing.T) {
	page, err := os.ReadFile("../../docs/authoring.md")
	if err != nil {
		t.Fatal(err)
	}
	const bundle = "schema: olm.bundle\npackage: viewer\nname: viewer.v%[1]s\nproperties:\n- {type: olm.package, value: {packageName: viewer, version: %[1]s}}\n"
	documents := []string{"schema: olm.package\nname: viewer\ndefaultChannel: stable\n"}
	var properties, constraints string
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if strings.HasPrefix(block[1], "schema:") {
			documents = append(documents, block[1])
			continue
		}
		facts, demands, _ := strings.Cut(strings.TrimPrefix(block[1], "properties:\n"), "constraints:\n- type")
		if properties += facts; demands != "" {
			constraints += "- type" + demands
		}
	}
	documents = append(documents, fmt.Sprintf(bundle, "1.0.0"), fmt.Sprintf(bundle, "1.1.0"), fmt.Sprintf(bundle, "1.1.1"),
		fmt.Sprintf(bundle, "1.2.0")+properties+"constraints:\n"+constraints)
	loaded, err := catalog.LoadFS(t.Context(), "docs", fstest.MapFS{"catalog.yaml": {Data: []byte(strings.Join(documents, "---\n"))}})
	if err != nil {
		t.Fatal(err)
	}
	c := (*model.Catalog)(loaded)
	head := c.Package("viewer").Bundles[0]
	if len(c.Findings()) > 0 || head.Invalid != "" || len(head.Constraints) == 0 || len(head.Resources) == 0 {
		t.Errorf("findings %v, and the bundle %+v", c.Findings(), head)
	}
	for _, constraint := range head.Constraints {
		if constraint.Kind == model.Unknown {
			t.Errorf("the bundle %s", constraint.Text)
		}
	}
}
