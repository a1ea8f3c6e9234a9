package decode

import (
	"errors"
	"fmt"
	"strings"
)

// withHint adds to a syntax error the likely cause, where that is one that is
// hard to see or that pasting leaves behind.
func (e *Error) withHint(text string) *Error {
	if e == nil || errors.Is(e, ErrLimit) {
		return e
	}
	var before, line string
	n := 0
	for next := range strings.Lines(text) {
		if n++; n > e.Line {
			break
		}
		before, line = line, next
	}
	isJSON := strings.HasPrefix(e.Err.Error(), "invalid JSON")
	var hint string
	switch {
	case strings.HasPrefix(line, "```"):
		hint = "remove the Markdown fence"
	case strings.HasPrefix(line, "<<<<<<<"):
		hint = "finish the merge that left this marker"
	case strings.Contains(before+line, "\u00a0"):
		hint = "a no-break space stands here or on the line before"
	case !isJSON && strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		hint = "indent with spaces, not tabs"
	case isJSON && strings.ContainsAny(line, "“”"):
		hint = "use straight quotes, not curly ones"
	case isJSON && (strings.Contains(line, " NaN") || strings.Contains(line, "Infinity")):
		hint = "JSON has no NaN or Infinity"
	default:
		return e
	}
	e.Err = fmt.Errorf("%w (%s)", e.Err, hint)
	return e
}
