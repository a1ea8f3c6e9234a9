package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

var errNotIndex = errors.New("not a chart repository's index")

// readIndex returns the entries of the file at path that selectors pick, or all
// if there are none.
func readIndex(ctx context.Context, path string, selectors []selector) ([]indexEntry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	p := picker{selectors: selectors, used: make([]bool, len(selectors)), charts: map[string]bool{}, taken: map[[2]string]bool{}}
	isIndex := false
	err = decode.ChartIndex(indexFile, file, func(doc decode.Value) error {
		// An olm.channel has entries too.
		switch isIndex = isIndex || doc.Get("schema") == nil && doc.Get("entries") != nil; {
		case !isIndex:
			return errNotIndex
		case info.Size() > decode.MaxDocument:
			return &decode.Error{File: indexFile, Err: decode.ErrTooLarge}
		}
		return cmp.Or(context.Cause(ctx), p.pick(doc.Get("entries")))
	})
	if err == nil && !isIndex {
		err = errNotIndex
	}
	return p.entries, cmp.Or(err, p.shortfall())
}

// picker takes entries from the pieces of an index.
type picker struct {
	selectors []selector
	used      []bool          // for each selector, whether it has matched
	charts    map[string]bool // some names, for a hint
	taken     map[[2]string]bool
	entries   []indexEntry
}

// pick takes the first entry of each version, as Helm does. It leaves out library
// charts, which cannot be installed.
func (p *picker) pick(charts decode.Value) error {
	shape := decode.Shape{File: indexFile}
	for name, listed := range shape.Map(charts).Fields() {
		if len(p.charts) < maxArchives {
			p.charts[name] = true
		}
		for item := range shape.List(listed).Items() {
			e := indexEntry{chart: name, version: item.Get("version").Text(), created: item.Get("created").Text()}
			if !p.wants(e) || name == "" || e.version == "" || item.Get("type").Is("library") {
				continue
			}
			key := [2]string{name, normalVersion(e.version)}
			if p.taken[key] {
				continue
			}
			if len(p.entries) == maxArchives {
				return fmt.Errorf("%w: name the charts that you need, as in index.yaml#CHART@RANGE;CHART", errTooManyArchives)
			}
			for url := range item.Get("urls").Items() {
				e.url = url.Text()
				break
			}
			e.digest = strings.TrimPrefix(strings.ToLower(item.Get("digest").Text()), "sha256:")
			p.entries, p.taken[key] = append(p.entries, e), true
		}
	}
	return shape.Err()
}

func (p *picker) wants(e indexEntry) bool {
	wanted := len(p.selectors) == 0
	for i, s := range p.selectors {
		if s.admits(e.chart, e.version) {
			wanted, p.used[i] = true, true
		}
	}
	return wanted
}

// shortfall fails if a selector has matched nothing, or nothing is picked.
func (p *picker) shortfall() error {
	if i := slices.Index(p.used, false); i >= 0 {
		s := p.selectors[i]
		if near := text.Nearest(s.chart, maps.Keys(p.charts)); near != "" && !p.charts[s.chart] {
			return fmt.Errorf("the index lists no chart %v: did you mean %s?", s, text.Printable(near))
		}
		return fmt.Errorf("the index lists no chart %v", s)
	}
	if len(p.entries) == 0 {
		return errors.New("the index lists no chart that can be installed")
	}
	return nil
}

// normalVersion is the same for v1.2 and 1.2.0.
func normalVersion(written string) string {
	if version, err := semver.NewVersion(written); err == nil {
		return version.String()
	}
	return written
}
