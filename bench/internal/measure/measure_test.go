package measure

import (
	"errors"
	"math"
	"testing"
)

func TestPercentilesGoByNearestRank(t *testing.T) {
	for _, c := range []struct {
		count       int
		median, p99 float64
	}{{1, 1, 1}, {2, 1, 2}, {5, 3, 5}, {100, 50, 99}, {101, 51, 100}, {1000, 500, 990}} {
		var samples []Sample
		for i := range c.count {
			samples = append(samples, Sample{Value: float64(c.count - i), Bytes: float64(i+1) * 8})
		}
		got := Summarize(samples)
		if got.Count != c.count || got.Median.Value != c.median || got.P99.Value != c.p99 || got.Bytes.Value != 8*c.median {
			t.Errorf("1 to %d: got %+v, want median %v and p99 %v", c.count, got, c.median, c.p99)
		}
	}
}

func TestCutSamplesBoundOnlyWhatTheyCouldMove(t *testing.T) {
	got := Summarize([]Sample{{Value: 9, Cut: true}, {Value: 1}, {Value: 2}})
	if got.Median != (Figure{Value: 2}) || got.P99 != (Figure{Value: 9, AtLeast: true}) {
		t.Errorf("slowest cut: got %+v", got)
	}
	got = Summarize([]Sample{{Value: 9}, {Value: 1, Cut: true}, {Value: 2}})
	if got.Median != (Figure{Value: 2, AtLeast: true}) {
		t.Errorf("fastest cut: got %+v", got)
	}
}

func TestGeometricMean(t *testing.T) {
	if got := GeometricMean([]float64{0.5, 4, 32}); math.Abs(got-4) > 1e-9 {
		t.Errorf("got %v, want 4", got)
	}
}

var sink []byte

func TestRepeatReportsOneCall(t *testing.T) {
	const size = 64 << 10
	samples, err := Repeat(3, 0, func() error { sink = make([]byte, size); return nil })
	if err != nil {
		t.Fatal(err)
	}
	got := Summarize(samples)
	if got.Count != 3 || math.Abs(got.Bytes.Value/size-1) > 0.1 || got.Median.Value <= 0 {
		t.Errorf("got %+v, want 3 samples of %d bytes", got, size)
	}
}

func TestRepeatStopsAtAnError(t *testing.T) {
	broken := errors.New("broken")
	if _, err := Repeat(1, 0, func() error { return broken }); !errors.Is(err, broken) {
		t.Errorf("got %v, want %v", err, broken)
	}
}
