// Package text has the small pieces that messages for people are made of.
package text

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// List joins items as "a, b and c", with conjunction in place of "and". Past
// most items it counts the rest.
func List(items []string, conjunction string, most int) string {
	if len(items) > most {
		items = append(items[:most:most], strconv.Itoa(len(items)-most)+" more")
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Count returns "1 version" or "2 versions".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Clip cuts s to at most size bytes, at a character's edge, and marks the cut.
func Clip(s string, size int) string {
	const mark = "..."
	if len(s) <= size {
		return s
	}
	end := max(size-len(mark), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}
