package catalog_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
)

func ExampleLoadFS() {
	files := fstest.MapFS{
		"kiln/Chart.yaml":  {Data: []byte("name: kiln\nversion: 1.2.0\n")},
		"kiln/values.yaml": {Data: []byte("replicas: 2\n")},
	}
	charts, err := catalog.LoadFS(context.Background(), "charts", files)
	fmt.Println(charts.Name(), err)

	files["torn.json"] = &fstest.MapFile{Data: []byte(`{"schema": "olm.bundle",`)}
	_, err = catalog.LoadFS(context.Background(), "charts", files)
	fmt.Println(err)
	// Output:
	// charts <nil>
	// catalog charts: torn.json:1: invalid JSON: the text ends in the middle of a value
}
