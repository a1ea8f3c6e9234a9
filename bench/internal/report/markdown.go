package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
)

// The lines of a page between which Splice writes.
const (
	beginMarker = "<!-- begin results -->"
	endMarker   = "<!-- end results -->"
)

// Report is the outcome of one run.
type Report struct {
	// Notes say how and where it ran, and what was checked.
	Notes []string
	Rows  []Row
}

// Markdown returns the table, and the notes as a list.
func (r Report) Markdown() string {
	var b strings.Builder
	if len(r.Rows) > 0 {
		b.WriteString("| Work | tenon: median / p99 | Allocated | Against | Median / p99 | Allocated | Ratio | Target (aim) | Met |\n")
		b.WriteString("|---|--:|--:|---|--:|--:|--:|--:|---|\n")
		for _, row := range r.Rows {
			b.WriteString(row.Markdown() + "\n")
		}
		b.WriteString("\n")
	}
	for _, note := range r.Notes {
		b.WriteString("- " + note + "\n")
	}
	return b.String()
}

// Markdown returns the row's line of the table.
func (r Row) Markdown() string {
	var peer, ratio string
	if r.Ratio.Value != 0 {
		peer, ratio = r.PeerName, times(r.Ratio)
	}
	return "| " + strings.Join([]string{
		r.Work, r.spread(r.Tenon), allocated(r.Tenon),
		peer, r.spread(r.Peer), allocated(r.Peer),
		ratio, r.Goal.text(), r.verdict(),
	}, " | ") + " |"
}

// spread has a 99th percentile only for times, where high is bad, and only if
// there were several.
func (r Row) spread(s measure.Summary) string {
	switch {
	case s.Count == 0:
		return ""
	case s.Count == 1 || r.Unit != Seconds:
		return r.Unit.format(s.Median)
	}
	return r.Unit.format(s.Median) + " / " + r.Unit.format(s.P99)
}

func allocated(s measure.Summary) string {
	if s.Bytes.Value == 0 {
		return ""
	}
	return Bytes.format(s.Bytes) + " in " + number(s.Objects.Value)
}

func (g Goal) text() string {
	if g.Target == 0 {
		return ""
	}
	text := "≥ " + number(g.Target)
	if g.AtMost {
		text = "≤ " + number(g.Target)
	}
	if g.Aim != 0 {
		text += " (" + number(g.Aim) + ")"
	}
	return text
}

// Splice returns page with what stands between its markers replaced.
func Splice(page []byte, results string) ([]byte, error) {
	before, rest, _ := bytes.Cut(page, []byte(beginMarker))
	_, after, found := bytes.Cut(rest, []byte(endMarker))
	if !found {
		return nil, fmt.Errorf("no %q followed by %q", beginMarker, endMarker)
	}
	return fmt.Appendf(nil, "%s%s\n\n%s\n%s%s", before, beginMarker, results, endMarker, after), nil
}
