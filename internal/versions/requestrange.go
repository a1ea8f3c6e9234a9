package versions

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/tenon-resolver/tenon/internal/text"
)

// RequestRange is a range of versions in a request, in Masterminds syntax.
type RequestRange struct{ constraints *semver.Constraints }

// ParseRequestRange reads a range such as ">=1.2, <2" or "~1.6".
func ParseRequestRange(s string) (*RequestRange, error) {
	constraints, err := semver.NewConstraint(s)
	if err != nil {
		return nil, fmt.Errorf("%q is not a range of versions, such as \">=1.2, <2\" or \"~1.6\"", text.Excerpt(s))
	}
	return &RequestRange{constraints}, nil
}

// Contains reports whether v is in r. The zero Version is in no range.
func (r *RequestRange) Contains(v Version) bool {
	if v.IsZero() {
		return false
	}
	withoutBuild, _, _ := strings.Cut(v.text, "+")
	_, prerelease, _ := strings.Cut(withoutBuild, "-")
	return r.constraints.Check(semver.New(v.parsed.Major, v.parsed.Minor, v.parsed.Patch, prerelease, ""))
}
