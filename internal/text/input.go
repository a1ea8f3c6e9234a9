package text

import "slices"

// Excerpt shortens a piece of input for a message.
func Excerpt(s string) string { return Clip(s, 100) }

// Hint completes a message about an unknown word, with the nearest known one or
// else with all of them.
func Hint(word string, known []string) string {
	if near := Nearest(word, slices.Values(known)); near != "" {
		return " (did you mean " + near + "?)"
	}
	return " (want " + List(known, "or", len(known)) + ")"
}
