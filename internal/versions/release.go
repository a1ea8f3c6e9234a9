package versions

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/tenon-resolver/tenon/internal/text"
)

// longestRelease is the limit in the schema of a ClusterServiceVersion.
const longestRelease = 20

// Release tells bundles of one version apart. The nil Release is none, and sorts
// below all others.
type Release []semver.PRVersion

// ParseRelease reads a release, which is spelt as a prerelease is. "" is none.
func ParseRelease(s string) (Release, error) {
	if s == "" {
		return nil, nil
	}
	var r Release
	for part := range strings.SplitSeq(s, ".") {
		parsed, err := semver.NewPRVersion(part)
		if err != nil || len(s) > longestRelease {
			return nil, fmt.Errorf("%q is not a release, such as 2 or 1.fix, of up to %d characters", text.Excerpt(s), longestRelease)
		}
		r = append(r, parsed)
	}
	return r, nil
}

// Compare returns -1, 0 or 1 as r is below, level with or above other: 10 is above 2.
func (r Release) Compare(other Release) int {
	if r == nil || other == nil {
		return cmp.Compare(len(r), len(other))
	}
	return semver.Version{Pre: r}.Compare(semver.Version{Pre: other})
}

// BuildAsRelease returns v's build metadata as a release, or nil if it is not one.
// That is where bundles kept their release before it had a field.
func (v Version) BuildAsRelease() Release {
	_, build, _ := strings.Cut(v.text, "+")
	r, _ := ParseRelease(build)
	return r
}
