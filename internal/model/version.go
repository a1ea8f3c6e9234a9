package model

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/blang/semver/v4"
)

// Version is a semantic version. The zero Version is that of an unversioned
// bundle, and sorts below all others.
type Version struct {
	text       string
	prerelease string
	core       [3]uint64
}

// ParseVersion reads a semantic version, which may have a "v" prefix.
func ParseVersion(s string) (Version, error) {
	bare := strings.TrimPrefix(s, "v")
	parsed, err := semver.Parse(bare)
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a semantic version, such as 1.2.0 or 1.2.0-rc.1", clip(s))
	}
	release, _, _ := strings.Cut(bare, "+")
	_, prerelease, _ := strings.Cut(release, "-")
	return Version{bare, prerelease, [3]uint64{parsed.Major, parsed.Minor, parsed.Patch}}, nil
}

// String returns v without a "v" prefix. It is empty for the zero Version.
func (v Version) String() string { return v.text }

// IsZero reports whether v is the version of an unversioned bundle.
func (v Version) IsZero() bool { return v.text == "" }

// Compare returns -1, 0 or 1 as v is below, level with or above w. Build
// metadata plays no part.
func (v Version) Compare(w Version) int { return v.compare(&w) }

func (v *Version) compare(w *Version) int {
	for i := range v.core {
		if v.core[i] != w.core[i] {
			return cmp.Compare(v.core[i], w.core[i])
		}
	}
	switch {
	case v.text == "" || w.text == "":
		return cmp.Compare(len(v.text), len(w.text))
	case v.prerelease == "" || w.prerelease == "":
		return cmp.Compare(len(w.prerelease), len(v.prerelease))
	}
	a, b := v.prerelease, w.prerelease
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, ".")
		y, b, _ = strings.Cut(b, ".")
		if x != y {
			return compareIdentifiers(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

// compareIdentifiers orders two parts of a prerelease: numbers, which have no
// leading zero, by value, and before words.
func compareIdentifiers(x, y string) int {
	switch xNumber, yNumber := leadingDigits(x) == len(x), leadingDigits(y) == len(y); {
	case xNumber && yNumber && len(x) != len(y):
		return cmp.Compare(len(x), len(y))
	case xNumber == yNumber:
		return strings.Compare(x, y)
	case xNumber:
		return -1
	}
	return 1
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
