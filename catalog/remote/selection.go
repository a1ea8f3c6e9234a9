package remote

import (
	"errors"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/tenon-resolver/tenon/internal/text"
)

// selector picks versions of one chart of a repository.
type selector struct {
	chart    string
	versions *semver.Constraints // nil for all
}

// parseSelectors reads CHART[@RANGE];... Its errors quote nothing, since a
// password with a # in it would end up here.
func parseSelectors(list string) ([]selector, error) {
	var selectors []selector
	for item := range strings.SplitSeq(list, ";") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		name, versions, hasRange := strings.Cut(item, "@")
		s := selector{chart: strings.TrimSpace(name)}
		var err error
		if hasRange {
			s.versions, err = parseRange(versions)
		}
		if s.chart == "" {
			err = errors.New("the chart's name is missing")
		}
		if err != nil {
			return nil, fmt.Errorf("item %d after the # is not CHART or CHART@RANGE: %w", len(selectors)+1, err)
		}
		selectors = append(selectors, s)
	}
	return selectors, nil
}

// parseRange reads a range as Helm's --version does.
func parseRange(written string) (*semver.Constraints, error) {
	versions, err := semver.NewConstraint(written)
	if err != nil || strings.TrimSpace(written) == "" {
		return nil, errors.New(`want a range of versions, such as 1.x or ">=1.2 <2"`)
	}
	return versions, nil
}

func (s selector) admits(chart, version string) bool {
	if chart != s.chart || s.versions == nil {
		return chart == s.chart
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && s.versions.Check(parsed)
}

func (s selector) String() string {
	if s.versions == nil {
		return text.Printable(s.chart)
	}
	return text.Printable(s.chart) + " in the range " + s.versions.String()
}
