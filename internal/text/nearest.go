package text

import (
	"iter"
	"slices"
	"strings"
)

// longestName bounds the work of comparing two names.
const longestName = 256

// Hint completes a message about an unknown word, with the nearest known one or
// else with all of them.
func Hint(word string, known []string) string {
	if len(known) == 0 {
		return " (expected {})"
	}
	if near := Nearest(strings.TrimSpace(word), slices.Values(known)); near != "" {
		return " (did you mean " + near + "?)"
	}
	return " (expected " + List(known, "or", 12) + ")"
}

// Nearest returns the name that typed is most likely a slip for, or "" if none
// is within a third of its length in edits. Ties go to the lower name.
func Nearest(typed string, names iter.Seq[string]) string {
	return NearestWithin(typed, names, max(len(typed)/3, 1))
}

// NearestWithin is Nearest with a given bound on the number of edits.
func NearestWithin(typed string, names iter.Seq[string], edits int) string {
	best := ""
	for name := range names {
		if gap := len(name) - len(typed); gap > edits || -gap > edits || len(name) > longestName {
			continue
		}
		d := distance(typed, name)
		if d < edits || d == edits && (best == "" || name < best) {
			best, edits = name, d
		}
	}
	return best
}

// distance counts the bytes to insert, delete, change or swap with a neighbour
// to turn a into b, whatever their letter case.
func distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, old, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range old {
		old[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := old[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, old[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, old, row = old, row, older
	}
	return old[len(b)]
}
