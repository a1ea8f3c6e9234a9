package decode

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestLongIndexesComeInPieces(t *testing.T) {
	const count = 240
	filler := strings.Repeat("x", 3*pieceBytes/count)
	for name, index := range map[string]struct{ head, chart, version, separator, chartEnd, tail string }{
		"Helm's YAML":   {"apiVersion: v1\nentries:\n", "  c%d:\n", "  - n: %d\n    text: |\n      - R &D\n      entries:\n      %s\n    urls:\n    - b\n", "", "", "generated: now\n"},
		"indented YAML": {"\ufeff---\r\nentries:\r\n\r\n", "    c%d:\r\n# a remark\r\n", "      -\r\n        n: %d\r\n        urls:\r\n          - %s\r\n", "", "", "other:\r\n  a:\r\n  - 1\r\n"},
		"JSON":          {"{\"apiVersion\": \"v1\",\n\"entries\": {\n", `"c%d":` + "\n[", `{"n": %d, "text": "\"],{\\", "urls": [1, "%s"]}`, ",\n", "]", "},\n\"other\": {\"a\": [1, 2]}}"},
	} {
		for _, versions := range []int{1, count} {
			var charts []string
			for first := 0; first < count; first += versions {
				var listed []string
				for n := first; n < min(count, first+versions); n++ {
					listed = append(listed, fmt.Sprintf(index.version, n, filler))
				}
				charts = append(charts, fmt.Sprintf(index.chart, first/versions)+strings.Join(listed, index.separator)+index.chartEnd)
			}
			text := index.head + strings.Join(charts, index.separator) + index.tail
			seen, stop := 0, errors.New("stop")
			err := ChartIndex(name, strings.NewReader(text), func(doc Value) error {
				before := seen
				for chart, listed := range doc.Get("entries").Fields() {
					for item := range listed.Items() {
						if !item.Get("n").Is(fmt.Sprint(seen)) || chart != fmt.Sprint("c", seen/versions) || seen-before > count/2 {
							t.Fatalf("%s: item %d is %s of %s, in a piece that starts at %d", name, seen, item.Get("n").Text(), chart, before)
						}
						if seen++; seen == count {
							return &Error{Line: item.Get("n").Line(), Err: stop}
						}
					}
				}
				return nil
			})
			want := 1 + strings.Count(text[:max(strings.LastIndex(text, "n: 239"), strings.LastIndex(text, `"n": 239`))], "\n")
			if fault, _ := errors.AsType[*Error](err); !errors.Is(err, stop) || fault.Line != want {
				t.Errorf("%s, %d versions each: got %v, want the last item's line, %d", name, versions, err, want)
			}
		}
	}
}

func TestIndexWithAnchorsIsParsedAtOnce(t *testing.T) {
	version := "  - {urls: *first, text: " + strings.Repeat("x", pieceBytes/2) + "}\n"
	for count, want := range map[int]error{4: nil, 2 * maxIndexPiece / pieceBytes: ErrLimit} {
		text := "entries:\n  a:\n  - urls: &first [b]\n" + strings.Repeat(version, count)
		if err := ChartIndex("index.yaml", strings.NewReader(text), func(Value) error { return nil }); !errors.Is(err, want) {
			t.Errorf("%d versions: got %v, want %v", count, err, want)
		}
	}
}
