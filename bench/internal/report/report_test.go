package report

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
)

func row(tenon float64, peer ...measure.Sample) Row {
	r := Row{
		Work: "work", Label: "a < b", PeerName: "peer", Goal: Goal{Target: 1000, Aim: 10_000},
		Tenon: measure.Summarize([]measure.Sample{{Value: tenon, Bytes: 2048, Objects: 12}}),
		Peer:  measure.Summarize(peer),
	}
	r.Ratio = Ratio(r.Peer, r.Tenon)
	return r
}

func TestRowsOfTheTable(t *testing.T) {
	for want, r := range map[string]Row{
		"| work | 25 µs | 2 KiB in 12 | peer | 250 ms / 3 s |  | 10,000× | ≥ 1,000 (10,000) | yes |": row(25e-6, measure.Sample{Value: 0.25}, measure.Sample{Value: 3}),
		"| work | 3 ms | 2 KiB in 12 | peer | 1 s |  | 333× | ≥ 1,000 (10,000) | **no** |":           row(3e-3, measure.Sample{Value: 1}),
		"| work | 3 ms | 2 KiB in 12 | peer | ≥ 1 s |  | ≥ 333× | ≥ 1,000 (10,000) | unknown |":      row(3e-3, measure.Sample{Value: 1, Cut: true}),
		"| work | 3 ms | 2 KiB in 12 | peer | ≥ 60 s |  | ≥ 20,000× | ≥ 1,000 (10,000) | yes |":      row(3e-3, measure.Sample{Value: 60, Cut: true}),
		"| work | 3 ms | 2 KiB in 12 |  |  |  |  | ≥ 1,000 (10,000) |  |":                            row(3e-3),
	} {
		if got := r.Markdown(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAnUpperLimitAsGoal(t *testing.T) {
	for ratio, want := range map[float64]string{1.2: "yes", 1.3: "**no**"} {
		r := Row{Ratio: measure.Figure{Value: ratio}, Goal: Goal{Target: 1.2, AtMost: true}}
		if got := r.verdict(); got != want {
			t.Errorf("ratio %v: got %s, want %s", ratio, got, want)
		}
	}
}

func TestSpliceReplacesOnlyTheResults(t *testing.T) {
	got, err := Splice([]byte("a\n"+beginMarker+"\nold\n"+endMarker+"\nb\n"), "new\n")
	if want := "a\n" + beginMarker + "\n\nnew\n\n" + endMarker + "\nb\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, page := range []string{"", beginMarker, endMarker, endMarker + beginMarker} {
		if _, err := Splice([]byte(page), "new"); err == nil {
			t.Errorf("%q was accepted", page)
		}
	}
}

func TestChartShowsBoundsAndLosses(t *testing.T) {
	chart := Report{Rows: []Row{row(1e-3, measure.Sample{Value: 60, Cut: true}), row(2, measure.Sample{Value: 1}), row(1)}}.Chart()
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(chart, &svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"a < b", "≥ 60 s", "≥ 60,000× faster", "2× slower"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("no %q in %s", want, strings.Join(svg.Texts, " | "))
		}
	}
	if got := (Report{Rows: []Row{row(1)}}).Chart(); got != nil {
		t.Errorf("a chart with no peer: %s", got)
	}
}

func TestRoundingCarriesIntoTheNextUnit(t *testing.T) {
	for v, want := range map[float64]string{999.4: "999 ms", 999.7: "1 s"} {
		if got := scaled(v, 1000, "ms", "s"); got != want {
			t.Errorf("%v ms is written %q, want %q", v, got, want)
		}
	}
}
