package remote_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/tenon-resolver/tenon/catalog/remote"
)

func ExampleNewSource() {
	catalogd := httptest.NewServer(http.FileServer(http.Dir("testdata/catalog")))
	defer catalogd.Close()

	source, err := remote.NewSource("main", catalogd.URL+"/loom.json", remote.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if closer, ok := source.(io.Closer); ok {
		defer closer.Close()
	}

	first, err := source.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	second, err := source.Load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(first.Name(), "unchanged:", first == second)
	// Output: main unchanged: true
}
