// Package report turns measurements into a Markdown table and an SVG chart.
package report

import (
	"math"
	"strconv"

	"github.com/tenon-resolver/tenon/bench/internal/measure"
)

// Unit is what a row's values are in.
type Unit int

// The units.
const (
	Seconds Unit = iota
	Bytes
	PerSecond
)

// Goal is what a row's ratio should reach. The zero Goal sets none.
type Goal struct {
	// Target must be reached, and Aim, if there is one, is hoped for.
	Target, Aim float64
	// AtMost says that a lower ratio is better.
	AtMost bool
}

// Row compares tenon with a peer on one kind of work. Either summary may be empty.
type Row struct {
	Work, PeerName string
	Unit           Unit
	Tenon, Peer    measure.Summary
	// Ratio is zero if the peer did not run.
	Ratio measure.Figure
	Goal  Goal
	// Label is the row's name in the chart. Without one it is not drawn.
	Label string
}

// Ratio returns a's median over b's, or zero if either is empty. b must not have
// been cut short.
func Ratio(a, b measure.Summary) measure.Figure {
	if a.Count == 0 || b.Count == 0 {
		return measure.Figure{}
	}
	return measure.Figure{Value: a.Median.Value / b.Median.Value, AtLeast: a.Median.AtLeast}
}

// verdict says whether the target is met. A lower bound under it shows nothing.
func (r Row) verdict() string {
	switch {
	case r.Goal.Target == 0 || r.Ratio.Value == 0:
		return ""
	case r.Goal.AtMost && r.Ratio.Value <= r.Goal.Target, !r.Goal.AtMost && r.Ratio.Value >= r.Goal.Target:
		return "yes"
	case r.Ratio.AtLeast:
		return "unknown"
	}
	return "**no**"
}

func (u Unit) format(f measure.Figure) string {
	v := f.Value
	switch u {
	case PerSecond:
		return bound(f) + number(v) + "/s"
	case Bytes:
		return bound(f) + scaled(v, 1024, "B", "KiB", "MiB", "GiB")
	}
	return bound(f) + scaled(v*1e6, 1000, "µs", "ms", "s")
}

func times(f measure.Figure) string { return bound(f) + number(f.Value) + "×" }

func bound(f measure.Figure) string {
	if f.AtLeast {
		return "≥ "
	}
	return ""
}

func scaled(v, step float64, units ...string) string {
	for len(units) > 1 && math.Round(v) >= step {
		v, units = v/step, units[1:]
	}
	return number(v) + " " + units[0]
}

// number rounds to three significant digits.
func number(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	if v < 1000 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return Count(int(math.Round(v)))
}

// Count writes a whole number with commas.
func Count(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}
