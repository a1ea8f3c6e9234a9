package decode

import (
	"errors"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// longestSearched bounds the text that is parsed again to find a fault's line.
const longestSearched = 1 << 20

var yamlErrorHead = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// yamlSyntaxError gives the library's error its line, and takes out the one part
// of the text that it quotes, which may be a secret that starts with "*".
func yamlSyntaxError(err error, text string) *Error {
	head := yamlErrorHead.FindStringSubmatch(err.Error())
	cause := err.Error()[len(head[0]):]
	line, _ := strconv.Atoi(head[1])
	line = max(line, 1)
	switch {
	case strings.HasPrefix(cause, "exceeded max depth"):
		return &Error{Line: line, Err: errTooDeep}
	case strings.HasPrefix(cause, "unknown anchor"):
		cause = `an alias names no anchor (quote text that starts with "*")`
	}
	if len(text) <= longestSearched {
		line = faultLine(text, err)
	}
	return &Error{Line: line, Err: errors.New("invalid YAML: " + cause)}
}

// faultLine returns the first line by which text has a fault. The library names
// the start of the enclosing map, which may be a thousand lines earlier, or no
// line at all.
func faultLine(text string, fault error) int {
	var ends []int
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool {
		for decoder := yaml.NewDecoder(strings.NewReader(text[:ends[i]])); ; {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return err.Error() == fault.Error()
			}
		}
	})
}
