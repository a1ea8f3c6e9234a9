package versions

import (
	"cmp"
	"strings"
	"testing"
)

func TestOpenShiftRange(t *testing.T) {
	for _, c := range []struct{ written, text, in, out string }{
		{"v4.12", "4.12 and later", "4.12 4.20.3 5.1", "4.9 3.20"},
		{`"=v4.13"`, "4.13 only", "4.13.5", "4.12 4.14"},
		{"v4.12-v4.20", "4.12 to 4.20", "4.12 4.20.1", "4.11 4.21"},
		{" 4.9 - 4.10 ", "4.9 to 4.10", "4.9 4.10", "4.1 4.11"},
		{"v4.5, v4.6", "4.5 and later", "4.5 4.18", "4.4"},
		{"v4.20-v4.23", "4.20 to 4.23", "4.23 5.0.2", "5.1"},
		{"=v5.0", "5.0 only", "4.23.1 5.0", "4.22 5.1"},
	} {
		r, err := ParseOpenShiftRange(c.written)
		if err != nil || r.String() != c.text {
			t.Fatalf("%q: got %v, %v", c.written, r, err)
		}
		for want, list := range map[bool]string{true: c.in, false: c.out} {
			for s := range strings.FieldsSeq(list) {
				if v, _ := ParsePlatform(s, 2); r.Contains(v) != want {
					t.Errorf("%q contains %s: want %v", c.written, s, want)
				}
			}
		}
	}
	for _, s := range []string{"", "v4", "latest", ">=v4.12", "v4.12-", "v4.18-v4.12", "v4.1-v4.2-v4.3", "=v4.1-v4.2", "v4.5,soon", "v4.5,v4.6-v4.8"} {
		if r, err := ParseOpenShiftRange(s); err == nil {
			t.Errorf("%q was read as %v", s, r)
		}
	}
}

func TestReleasesAreOrdered(t *testing.T) {
	rising := []string{"", "0", "2", "2.1", "10", "a", "fix-1"}
	for i, a := range rising {
		for j, b := range rising {
			x, errX := ParseRelease(a)
			y, errY := ParseRelease(b)
			if got := x.Compare(y); got != cmp.Compare(i, j) || errX != nil || errY != nil {
				t.Errorf("%q against %q: got %d, %v, %v", a, b, got, errX, errY)
			}
		}
	}
	for _, s := range []string{"01", "1..2", "a_b", strings.Repeat("a", 21)} {
		if _, err := ParseRelease(s); err == nil {
			t.Errorf("%q was read", s)
		}
	}
}
