package versions

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
)

// CompareOpenShift compares the releases of OpenShift that two versions belong to,
// which neither may be zero. Only the major and minor numbers count, and 4.23 is
// 5.0, as in OLM.
func CompareOpenShift(a, b Version) int {
	release := func(v Version) (major, minor uint64) {
		if major, minor = v.MajorMinor(); major == 4 && minor == LastOpenShift4 {
			return 5, 0
		}
		return major, minor
	}
	aMajor, aMinor := release(a)
	bMajor, bMinor := release(b)
	return cmp.Or(cmp.Compare(aMajor, bMajor), cmp.Compare(aMinor, bMinor))
}

// OpenShiftRange is a run of OpenShift's releases.
type OpenShiftRange struct {
	first Version
	last  Version // zero if it has no end
}

// A suffix is refused, since it could be the rest of a range.
var openShiftVersion = regexp.MustCompile(`^v?\d+\.\d+(\.\d+)?$`)

// ParseOpenShiftRange reads a value of com.redhat.openshift.versions: "v4.12" and
// "v4.12,v4.13" have no end, "=v4.12" is one release, and "v4.12-v4.18" includes both.
func ParseOpenShiftRange(s string) (OpenShiftRange, error) {
	unreadable := false
	parse := func(part string) Version {
		part = strings.Trim(part, " \t\r\n\"'")
		v, err := ParsePlatform(part, 2)
		unreadable = unreadable || err != nil || !openShiftVersion.MatchString(part)
		return v
	}
	var r OpenShiftRange
	if only, ok := strings.CutPrefix(strings.TrimLeft(s, " \t\"'"), "="); ok {
		r.first = parse(only)
		r.last = r.first
	} else if first, last, ok := strings.Cut(s, "-"); ok {
		r.first, r.last = parse(first), parse(last)
	} else {
		parts := strings.Split(s, ",")
		for _, part := range parts[1:] {
			parse(part)
		}
		r.first = parse(parts[0])
	}
	if unreadable || !r.Contains(r.first) {
		return OpenShiftRange{}, fmt.Errorf("%q is not a range of OpenShift versions, such as v4.12, =v4.12 or v4.12-v4.18", text.Excerpt(s))
	}
	return r, nil
}

// Contains reports whether v's release is in r. Every range contains the zero
// Version, which is that of a cluster whose version is not known.
func (r OpenShiftRange) Contains(v Version) bool {
	return v.IsZero() || CompareOpenShift(v, r.first) >= 0 && (r.last.IsZero() || CompareOpenShift(v, r.last) <= 0)
}

// String returns "4.12 and later", "4.12 only" or "4.12 to 4.18".
func (r OpenShiftRange) String() string {
	switch {
	case r.last.IsZero():
		return r.first.Minor() + " and later"
	case r.first.Minor() == r.last.Minor():
		return r.first.Minor() + " only"
	}
	return r.first.Minor() + " to " + r.last.Minor()
}
