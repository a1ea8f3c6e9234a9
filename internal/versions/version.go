// Package versions reads and compares versions, and ranges of them.
package versions

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/tenon-resolver/tenon/internal/text"
)

// Version is a semantic version. The zero Version is that of an unversioned
// bundle, and sorts below all others.
type Version struct {
	_      [0]func() // forbids ==, which would compare the pointer: use Equal
	text   string
	parsed *semver.Version
}

// Parse reads a semantic version, which may have a "v" prefix.
func Parse(s string) (Version, error) {
	bare := strings.TrimPrefix(s, "v")
	parsed, err := semver.Parse(bare)
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a semantic version, such as 1.2.0 or 1.2.0-rc.1", text.Excerpt(s))
	}
	return Version{text: bare, parsed: &parsed}, nil
}

// ParsePlatform reads a version of Kubernetes or OpenShift: 1.21, 1.28+,
// v1.31.2-eks-7f9249a. It must have leastParts numbers; the others are 0. A suffix
// is dropped, since vendors put theirs where a prerelease would stand.
func ParsePlatform(s string, leastParts int) (Version, error) {
	numbers := s
	if end := strings.IndexAny(s, "-+"); end >= 0 {
		numbers = s[:end]
	}
	parsed, err := semver.ParseTolerant(numbers)
	if err != nil || strings.Count(numbers, ".")+1 < leastParts {
		return Version{}, fmt.Errorf("%q is not a version, such as 1.31 or v1.31.2", text.Excerpt(s))
	}
	return Version{text: parsed.String(), parsed: &parsed}, nil
}

// String returns v without a "v" prefix. It is empty for the zero Version.
func (v Version) String() string { return v.text }

// IsZero reports whether v is the version of an unversioned bundle.
func (v Version) IsZero() bool { return v.parsed == nil }

// Equal reports whether v and w are the same, build metadata included.
func (v Version) Equal(w Version) bool { return v.text == w.text }

// Compare returns -1, 0 or 1 as v is below, level with or above w. Build
// metadata plays no part.
func (v Version) Compare(w Version) int {
	if v.IsZero() || w.IsZero() {
		return cmp.Compare(len(v.text), len(w.text))
	}
	return v.parsed.Compare(*w.parsed)
}

// MajorMinor returns the first two numbers of v, which must not be zero.
func (v Version) MajorMinor() (major, minor uint64) { return v.parsed.Major, v.parsed.Minor }

// IsPrerelease reports whether v has a suffix such as "-rc.1".
func (v Version) IsPrerelease() bool { return v.parsed != nil && len(v.parsed.Pre) > 0 }
