package model

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// parseRelease reads the version of a platform: 1.21, 1.28+, v1.31.2-eks-7f9249a.
// Missing parts are 0, of which there may be 3 - least. A suffix is dropped,
// since vendors put theirs where a prerelease would stand.
func parseRelease(s string, least int) (Version, error) {
	numbers := strings.TrimPrefix(strings.TrimSpace(s), "v")
	if end := strings.IndexAny(numbers, "-+"); end >= 0 {
		numbers = numbers[:end]
	}
	var v Version
	parts := strings.SplitN(numbers, ".", len(v.core))
	for i, part := range parts {
		var err error
		if v.core[i], err = strconv.ParseUint(part, 10, 64); err != nil || len(parts) < least {
			return Version{}, fmt.Errorf("%q is not a version, such as 1.31 or v1.31.2", clip(s))
		}
	}
	v.text = strconv.FormatUint(v.core[0], 10) + "." + strconv.FormatUint(v.core[1], 10) + "." + strconv.FormatUint(v.core[2], 10)
	return v, nil
}

// readRelease reads a platform's version from a bundle, where it may be a bare
// number, or carry a second pair of quotes from an annotation.
func readRelease(value json.RawMessage) (Version, error) {
	s, err := readText(value)
	if err != nil {
		return Version{}, err
	}
	return parseRelease(strings.Trim(s, `"`), 1)
}

// runs is the misfit of a cluster of the wrong version.
func runs(version string) string { return "this cluster runs " + clip(version) }
