package text

import (
	"strconv"
	"strings"
	"unicode"
)

// LongestQuote is how many bytes of a name, path or pattern a message shows.
const LongestQuote = 200

// Excerpt shortens a piece of input for a message.
func Excerpt(s string) string { return Clip(s, 100) }

// Quote returns the start of s, in quotes.
func Quote(s string) string { return strconv.Quote(Clip(s, LongestQuote)) }

// Printable returns the start of s, in quotes only if it needs them to stay one
// line of text.
func Printable(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return Quote(s)
	}
	return Clip(s, LongestQuote)
}

// Pointer names the place of a JSON pointer in a sentence.
func Pointer[P ~string](pointer P) string {
	if pointer == "" {
		return "the top level"
	}
	return Printable(string(pointer))
}
