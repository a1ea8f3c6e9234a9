package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// The text is capped; the facts are not.
const (
	maxLines        = 15
	maxBytes        = 2000
	maxLineBytes    = 400
	maxSummaryBytes = 1000
	// maxChain is the most links of an unbranched chain that are spelt out.
	maxChain = 4
)

// render lays out the headline, the causes and the fixes.
func (s *story) render(fixes []*tenonv1.Fix) string {
	var tail []string
	if len(fixes) > 0 {
		tail = []string{"", [...]string{1: "This change works:", 2: "Either change works:", 3: "Any one of these changes works:"}[len(fixes)]}
		for _, fix := range fixes {
			tail = append(tail, "  - "+oneLine(fix.Description, maxLineBytes*2/3))
		}
	}
	head := []string{oneLine(s.headline, maxLineBytes)}
	if len(s.causes) > 0 {
		head = append(head, "")
	}
	var lines []string
	layOut(&lines, shorten(s.causes), 0)
	shown := lines
	for {
		all := slices.Concat(head, shown, tail)
		if len(shown) < len(lines) {
			all = slices.Insert(all, len(head)+len(shown), "The facts hold "+text.Count(len(lines)-len(shown), "more cause")+".")
		}
		if joined := strings.Join(all, "\n"); len(all) <= maxLines && len(joined) <= maxBytes || len(shown) == 0 {
			return joined
		}
		shown = shown[:min(len(shown)-1, maxLines)]
	}
}

func layOut(lines *[]string, causes []cause, depth int) {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	for i, c := range causes {
		marker := "- "
		switch {
		case depth == 0 && len(causes) == 1:
			marker = ""
		case depth == 0:
			marker = strconv.Itoa(i+1) + ". "
		case depth == 1 && len(causes) > 1 && i < len(letters):
			marker = letters[i:i+1] + ". "
		}
		*lines = append(*lines, strings.Repeat("   ", min(depth, maxLines))+marker+oneLine(c.text, maxLineBytes))
		layOut(lines, c.causes, depth+1)
	}
}

// shorten cuts the middle out of each long chain, so that its dead end shows.
func shorten(causes []cause) []cause {
	short := make([]cause, len(causes))
	for i, c := range causes {
		chain := []cause{c}
		for len(chain[len(chain)-1].causes) == 1 {
			chain = append(chain, chain[len(chain)-1].causes[0])
		}
		if len(chain) <= maxChain+1 {
			short[i] = cause{c.text, shorten(c.causes)}
			continue
		}
		gap := cause{"And so on, through " + strconv.Itoa(len(chain)-maxChain+1) + " more.", shorten(chain[len(chain)-2 : len(chain)-1])}
		short[i] = cause{c.text, []cause{gap}}
	}
	return short
}

// summary is the causes on one line, or the headline if there are none.
func (s *story) summary() string {
	var said []string
	var add func([]cause)
	add = func(causes []cause) {
		for _, c := range causes {
			said = append(said, c.text)
			add(c.causes)
		}
	}
	if add(shorten(s.causes)); len(said) == 0 {
		said = []string{s.headline}
	}
	return oneLine(strings.Join(said, " "), maxSummaryBytes)
}

// oneLine keeps text from a catalog from breaking the layout.
func oneLine(s string, size int) string {
	if strings.ContainsAny(s, "\n\r\t") {
		s = strings.Join(strings.Fields(s), " ")
	}
	return text.Clip(s, size)
}
