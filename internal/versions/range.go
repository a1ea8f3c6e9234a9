package versions

import (
	"errors"
	"fmt"
	"sort"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
)

// Range is a range of versions in a catalog: alternatives, each a list of
// bounds that must all hold.
//
// It means what it does to blang/semver, which a fuzz test checks. That library
// does not read it, because it drops what it does not understand ("1.0.0 - 2.0.0",
// "^1.x"), panics on "1.0.0 || || 2.0.0" and takes the x of "-hotfix" for a wildcard.
type Range [][]bound

// bound accepts the versions on some sides of its own.
type bound struct {
	version Version
	accept  sides
}

type sides uint8

const (
	below sides = 1 << iota
	level
	above
)

var operatorSides = map[string]sides{
	"": level, "=": level, "==": level, "!": below | above, "!=": below | above,
	"<": below, "<=": below | level, ">": above, ">=": above | level,
}

// ParseRange reads a range such as ">=1.2.0 <2.0.0 || 3.x".
func ParseRange(s string) (Range, error) {
	var r Range
	for alternative := range strings.SplitSeq(s, "||") {
		bounds, err := parseBounds(alternative)
		if err != nil {
			return nil, fmt.Errorf("%q is not a range of versions, such as \">=1.2.0 <2.0.0\": %w", text.Excerpt(s), err)
		}
		r = append(r, bounds)
	}
	return r, nil
}

func parseBounds(s string) (bounds []bound, err error) {
	operator := ""
	for word := range strings.FieldsSeq(s) {
		version := strings.TrimLeft(word, "<>=!")
		operator += word[:len(word)-len(version)]
		accept, ok := operatorSides[operator]
		if !ok {
			return nil, fmt.Errorf("%q is not an operator", text.Excerpt(operator))
		}
		if version == "" {
			continue
		}
		if bounds, err = appendBounds(bounds, accept, version); err != nil {
			return nil, err
		}
		operator = ""
	}
	if operator != "" || len(bounds) == 0 {
		return nil, errors.New("a version is missing")
	}
	return bounds, nil
}

// appendBounds adds what one comparison means. Its version may end in ".x".
func appendBounds(bounds []bound, accept sides, version string) ([]bound, error) {
	if v, err := Parse(version); err == nil {
		return append(bounds, bound{v, accept}), nil
	}
	stem, wild := strings.CutSuffix(version, ".x")
	place := strings.Count(stem, ".") // of the part that the wildcard follows
	if place == 0 {
		stem += ".0"
	} else if major, ok := strings.CutSuffix(stem, ".x"); ok {
		stem = major + ".0" // blang/semver reads 1.x.x as 1.0.x
	}
	first, err := Parse(stem + ".0")
	var next Version
	if err == nil {
		next = first.next(place)
	}
	if !wild || place > 1 || next.IsZero() {
		return nil, fmt.Errorf("cannot read %q", text.Excerpt(version))
	}
	switch accept {
	case level:
		return append(bounds, bound{first, above | level}, bound{next, below}), nil
	case below | above: // nothing meets both, and so it is in blang/semver
		return append(bounds, bound{first, below}, bound{next, above | level}), nil
	case above:
		return append(bounds, bound{next, above | level}), nil
	case below | level:
		return append(bounds, bound{next, below}), nil
	}
	return append(bounds, bound{first, accept}), nil
}

// next returns v with its major (place 0) or minor number raised by one, or the
// zero Version if that overflows.
func (v Version) next(place int) Version {
	parsed := *v.parsed
	number := &parsed.Minor
	if place == 0 {
		number = &parsed.Major
	}
	if *number++; *number == 0 {
		return Version{}
	}
	return Version{text: parsed.String(), parsed: &parsed}
}

// Contains is false for the zero Version, and for a nil range.
func (r Range) Contains(v Version) bool {
	if v.IsZero() {
		return false
	}
alternatives:
	for _, bounds := range r {
		for i := range bounds {
			if bounds[i].accept&(1<<(v.Compare(bounds[i].version)+1)) == 0 {
				continue alternatives
			}
		}
		return true
	}
	return false
}

// Span returns where r's versions start and end among count versions, which at
// gives highest first. It returns false if r may have a gap.
func (r Range) Span(count int, at func(int) Version) (start, end int, ok bool) {
	if len(r) != 1 {
		return 0, 0, false
	}
	end = count
	for _, b := range r[0] {
		if b.accept == below|above {
			return 0, 0, false
		}
		first := func(s sides) int { // the first version that is on one of those sides
			return sort.Search(count, func(i int) bool { return s&(1<<(at(i).Compare(b.version)+1)) != 0 })
		}
		if b.accept&above == 0 {
			start = max(start, first(b.accept|below))
		}
		if b.accept&below == 0 {
			end = min(end, first(^b.accept&level|below))
		}
	}
	return start, max(start, end), true
}
