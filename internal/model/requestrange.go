package model

import (
	"fmt"

	"github.com/Masterminds/semver/v3"
)

// RequestRange is a range of versions in a request, in Masterminds syntax.
type RequestRange struct{ constraints *semver.Constraints }

// ParseRequestRange reads a range such as ">=1.2, <2" or "~1.6".
func ParseRequestRange(s string) (*RequestRange, error) {
	constraints, err := semver.NewConstraint(s)
	if err != nil {
		return nil, fmt.Errorf("%q is not a range of versions, such as \">=1.2, <2\" or \"~1.6\"", clip(s))
	}
	return &RequestRange{constraints}, nil
}

// Contains reports whether v is in r. The zero Version is in no range.
func (r *RequestRange) Contains(v Version) bool {
	return !v.IsZero() && r.constraints.Check(semver.New(v.core[0], v.core[1], v.core[2], v.prerelease, ""))
}
