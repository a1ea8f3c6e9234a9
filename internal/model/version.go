package model

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Version is a semantic version. The zero Version is that of an unversioned
// bundle, and sorts below all others.
type Version struct {
	text       string
	prerelease string
	core       [3]uint64
}

// ParseVersion reads a semantic version, which may have a "v" prefix. It
// accepts what blang/semver does, which a fuzz test checks, without allocating.
func ParseVersion(s string) (Version, error) {
	v := Version{text: strings.TrimPrefix(s, "v")}
	numbers, build, hasBuild := strings.Cut(v.text, "+")
	numbers, prerelease, hasPrerelease := strings.Cut(numbers, "-")
	v.prerelease = prerelease
	ok := strings.Count(numbers, ".") == len(v.core)-1 &&
		(!hasPrerelease || validIdentifiers(prerelease, true)) && (!hasBuild || validIdentifiers(build, false))
	for i := 0; ok && i < len(v.core); i++ {
		var number string
		number, numbers, _ = strings.Cut(numbers, ".")
		v.core[i], ok = versionNumber(number)
	}
	if !ok {
		return Version{}, fmt.Errorf("%q is not a semantic version, such as 1.2.0 or 1.2.0-rc.1", clip(s))
	}
	return v, nil
}

func versionNumber(s string) (uint64, bool) {
	n, err := strconv.ParseUint(s, 10, 64)
	return n, err == nil && (s[0] != '0' || s == "0")
}

// validIdentifiers checks build metadata or a prerelease. The numbers of a
// prerelease are ordered, and so have one spelling.
func validIdentifiers(list string, ordered bool) bool {
	foreign := func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	for part := range strings.SplitSeq(list, ".") {
		if part == "" || strings.ContainsFunc(part, foreign) {
			return false
		}
		if ordered && leadingDigits(part) == len(part) {
			if _, ok := versionNumber(part); !ok {
				return false
			}
		}
	}
	return true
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
