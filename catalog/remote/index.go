package remote

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/text"
)

const indexFile = "index.yaml"

// indexEntry is one version of a chart, as a repository's index lists it.
type indexEntry struct {
	chart, version  string
	url             string // empty if it lists none
	digest, created string
}

var (
	errNotIndex  = errors.New("not a chart repository's index")
	errIndexRead = errors.New("the index is read") // stops the parser after one document
)

// readIndex returns the entries of the file at path that selectors pick, or all
// if there are none.
func readIndex(path string, selectors []selector) (entries []indexEntry, err error) {
	reopen := func() (io.ReadCloser, error) { return os.Open(path) }
	file, err := reopen()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	_, err = decode.Collect(decode.File{Name: indexFile, Content: file, Reopen: reopen}, func(_ *struct{}, doc decode.Value) error {
		// An olm.channel has entries too.
		if doc.Get("schema") != nil || doc.Get("entries") == nil {
			return errNotIndex
		}
		if entries, err = selectEntries(doc.Get("entries"), selectors); err != nil {
			return err
		}
		return errIndexRead
	})
	switch {
	case errors.Is(err, errIndexRead):
		return entries, nil
	case err == nil:
		return nil, errNotIndex
	}
	return nil, err
}

// selectEntries takes the first entry of each version, as Helm does. It leaves
// out library charts, which cannot be installed.
func selectEntries(charts decode.Value, selectors []selector) ([]indexEntry, error) {
	var entries []indexEntry
	shape := decode.Shape{File: indexFile}
	names, taken, used := map[string]bool{}, map[[2]string]bool{}, make([]bool, len(selectors))
	for name, listed := range shape.Map(charts).Fields() {
		names[name] = true
		for item := range shape.List(listed).Items() {
			e := indexEntry{chart: name, version: item.Get("version").Text(), created: item.Get("created").Text()}
			wanted := len(selectors) == 0
			for i, s := range selectors {
				if s.admits(name, e.version) {
					wanted, used[i] = true, true
				}
			}
			key := [2]string{name, normalVersion(e.version)}
			if !wanted || name == "" || e.version == "" || taken[key] || item.Get("type").Is("library") {
				continue
			}
			if len(entries) == maxArchives {
				return nil, fmt.Errorf("%w: name the charts that you need, as in index.yaml#CHART@RANGE;CHART", errTooManyArchives)
			}
			for url := range item.Get("urls").Items() {
				e.url = url.Text()
				break
			}
			e.digest = strings.TrimPrefix(strings.ToLower(item.Get("digest").Text()), "sha256:")
			entries, taken[key] = append(entries, e), true
		}
	}
	if err := shape.Err(); err != nil {
		return nil, err
	}
	if i := slices.Index(used, false); i >= 0 {
		if near := text.Nearest(selectors[i].chart, maps.Keys(names)); near != "" && !names[selectors[i].chart] {
			return nil, fmt.Errorf("the index lists no chart %v: did you mean %s?", selectors[i], text.Printable(near))
		}
		return nil, fmt.Errorf("the index lists no chart %v", selectors[i])
	}
	if len(entries) == 0 {
		return nil, errors.New("the index lists no chart that can be installed")
	}
	return entries, nil
}

// normalVersion is the same for v1.2 and 1.2.0.
func normalVersion(written string) string {
	if version, err := semver.NewVersion(written); err == nil {
		return version.String()
	}
	return written
}
