// Package measure times work and summarises the samples.
package measure

import (
	"cmp"
	"math"
	"slices"
)

// Sample is the cost of one piece of work.
type Sample struct {
	// Value is in seconds, unless its user says otherwise.
	Value float64
	// Bytes and Objects are what the work allocated.
	Bytes, Objects float64
	// Cut marks work that was stopped early, so that all three are lower bounds.
	Cut bool
}

// Figure is a statistic.
type Figure struct {
	Value float64
	// AtLeast is set if samples that were cut short could make it higher.
	AtLeast bool
}

// Summary describes a set of samples. Bytes and Objects are medians.
type Summary struct {
	Count                       int
	Median, P99, Bytes, Objects Figure
}

// Summarize returns the zero Summary for no samples.
func Summarize(samples []Sample) Summary {
	if len(samples) == 0 {
		return Summary{}
	}
	value := func(s Sample) float64 { return s.Value }
	return Summary{
		Count:   len(samples),
		Median:  percentile(samples, 50, value),
		P99:     percentile(samples, 99, value),
		Bytes:   percentile(samples, 50, func(s Sample) float64 { return s.Bytes }),
		Objects: percentile(samples, 50, func(s Sample) float64 { return s.Objects }),
	}
}

// percentile goes by nearest rank, so it is always a value that was measured.
func percentile(samples []Sample, percent int, of func(Sample) float64) Figure {
	sorted := slices.Clone(samples)
	slices.SortStableFunc(sorted, func(a, b Sample) int { return cmp.Compare(of(a), of(b)) })
	rank := (len(sorted)*percent + 99) / 100
	return Figure{
		Value:   of(sorted[rank-1]),
		AtLeast: slices.ContainsFunc(sorted[:rank], func(s Sample) bool { return s.Cut }),
	}
}

// GeometricMean needs at least one value, and all of them positive.
func GeometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
