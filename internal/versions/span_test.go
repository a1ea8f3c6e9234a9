package versions

import (
	"strings"
	"testing"
)

func TestSpanHoldsWhatContainsDoes(t *testing.T) {
	var all []Version
	for _, s := range []string{"3.0.0", "2.0.0+b", "2.0.0+a", "2.0.0-rc.1", "1.0.0"} {
		v, err := Parse(s)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, v)
	}
	var bounds []string
	for _, operator := range []string{"=", "<", "<=", ">", ">=", "!="} {
		for _, version := range []string{"0.5.0", "1.0.0", "2.0.0", "2.5.0", "3.0.0", "4.0.0"} {
			bounds = append(bounds, operator+version)
		}
	}
	for _, a := range bounds {
		for _, b := range bounds {
			r, err := ParseRange(a + " " + b)
			if err != nil {
				t.Fatal(err)
			}
			start, end, ok := r.Span(len(all), func(i int) Version { return all[i] })
			if ok == strings.Contains(a+b, "!") {
				t.Fatalf("%s %s: has a span: %t", a, b, ok)
			}
			for i, v := range all {
				if ok && r.Contains(v) != (start <= i && i < end) {
					t.Errorf("%s %s spans %d to %d, which is wrong for %s", a, b, start, end, v)
				}
			}
		}
	}
}
