package decode

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxExcerpt bounds the text that is read again to explain a fault.
const maxExcerpt = 1 << 20

// excerpt returns the text from a line on, or as much of it as can be read.
func (f File) excerpt(firstLine int) string {
	content, err := f.Reopen()
	if err != nil {
		return ""
	}
	defer content.Close()
	text := bufio.NewReader(toUTF8(content))
	for line := 1; line < firstLine; {
		if _, err := text.ReadSlice('\n'); err == nil {
			line++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return ""
		}
	}
	data, _ := io.ReadAll(io.LimitReader(text, maxExcerpt))
	return string(data)
}

// yamlSyntaxError gives the library's error its line, which is not before that
// of the last good document. It takes out the one part of the text that the
// library quotes, which may be a secret that starts with "*".
func (f File) yamlSyntaxError(err error, lastGood int) *Error {
	line, cause := splitYAMLError(err)
	if strings.HasPrefix(cause, "exceeded max depth") {
		return &Error{Line: max(line, lastGood), Err: errTooDeep}
	}
	if within, ok := faultLine(f.excerpt(lastGood), cause); ok {
		line = lastGood + within - 1
	}
	if strings.HasPrefix(cause, "unknown anchor") {
		cause = `an alias names no anchor (quote text that starts with "*")`
	}
	return &Error{Line: max(line, lastGood), Err: fmt.Errorf("%w: %s", errInvalidYAML, cause)}
}

var yamlErrorHead = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

func splitYAMLError(err error) (line int, cause string) {
	head := yamlErrorHead.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(head[1])
	return line, err.Error()[len(head[0]):]
}

// faultLine returns the first line by which text has a fault of the given cause.
// The library names the start of the enclosing map, which may be a thousand
// lines earlier, or no line at all.
func faultLine(text, cause string) (int, bool) {
	fault := firstYAMLError(text)
	if _, found := splitYAMLError(fault); found != cause {
		return 0, false
	}
	var ends []int
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		ends = append(ends, end)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool { return firstYAMLError(text[:ends[i]]).Error() == fault.Error() }), true
}

// firstYAMLError returns io.EOF if text is valid.
func firstYAMLError(text string) error {
	for decoder := newYAMLDecoder(strings.NewReader(text)); ; {
		if err := decoder.Decode(new(yaml.Node)); err != nil {
			return err
		}
	}
}

// withHint adds to a syntax error the likely cause, where that is one that is
// hard to see or that pasting leaves behind.
func (f File) withHint(err error) error {
	fault, ok := errors.AsType[*Error](err)
	isJSON := errors.Is(err, errInvalidJSON)
	if !ok || !isJSON && !errors.Is(err, errInvalidYAML) {
		return err
	}
	before, rest := "", f.excerpt(fault.Line-1)
	if fault.Line > 1 {
		before, rest, _ = strings.Cut(rest, "\n")
	}
	line, _, _ := strings.Cut(rest, "\n")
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
		return err
	}
	fault.Err = fmt.Errorf("%w (%s)", fault.Err, hint)
	return err
}
