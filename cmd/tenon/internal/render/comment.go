package render

import (
	"io"
	"strings"
)

const commentWidth = 100

// Comment writes paragraphs as a comment in YAML.
func Comment(w io.Writer, paragraphs ...string) error {
	const mark = "# "
	p := Page{Style: Style{Width: commentWidth - len(mark)}}
	for _, paragraph := range paragraphs {
		p.paragraph("", Line(paragraph))
	}
	var out strings.Builder
	for line := range strings.Lines(p.out.String()) {
		out.WriteString(mark + line)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
