// Package render writes responses for people and for other programs. Text from
// a catalog or a request stays text in every format.
package render

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafeRune reports whether a terminal or a parser would act on r instead of
// taking it as text.
func unsafeRune(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r)
	}
	return r == '\ufeff' || r == '\ufffe' || r == '\uffff' || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Line makes s safe to show as part of one line: line ends and tabs become
// spaces, and other control characters are spelt out.
func Line(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(strings.TrimRight(s, "\r\n"), "\r\n", "\n") {
		switch {
		case r == '\n' || r == '\t':
			b.WriteByte(' ')
		case unsafeRune(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Lines is Line for text that keeps its line ends, all but the last.
func Lines(s string) string {
	lines := strings.Split(strings.TrimRight(s, "\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// escapeQuoted escapes the unsafe characters that JSON and YAML allow as they
// are. In data, they must stand only between double quotes.
func escapeQuoted(data []byte) []byte {
	needsEscape := func(r rune) bool { return r > '~' && unsafeRune(r) }
	var escaped []byte
	for {
		at := bytes.IndexFunc(data, needsEscape)
		if at < 0 {
			return append(escaped, data...)
		}
		r, size := utf8.DecodeRune(data[at:])
		escaped = fmt.Appendf(append(escaped, data[:at]...), `\u%04x`, r)
		data = data[at+size:]
	}
}
