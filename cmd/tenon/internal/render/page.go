package render

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Style says what a destination can show. The zero value suits a file or a pipe.
type Style struct {
	Color bool
	Width int // the columns to wrap sentences at; 0 does not wrap
}

// color is the parameter of an ANSI "select graphic rendition" sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

const (
	gap          = "  "
	widestColumn = 56 // a wider cell pushes its own row aside, not all the others
	narrowest    = 30 // the least room that is worth wrapping into
)

type cell struct {
	text  string
	color color
}

// cells returns a row of one colour.
func cells(c color, texts ...string) []cell {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i] = cell{text, c}
	}
	return row
}

// Page lays out text for people. All that it is given passes through Line.
type Page struct {
	Style
	out bytes.Buffer
}

// Print writes out all that was drawn.
func (p *Page) Print(w io.Writer) error {
	_, err := p.out.WriteTo(w)
	return err
}

func (p *Page) paint(c color, safe string) {
	if p.Color && c != plain && safe != "" {
		safe = "\x1b[" + string(c) + "m" + safe + "\x1b[0m"
	}
	p.out.WriteString(safe)
}

// blank sets what follows apart from what went before.
func (p *Page) blank() {
	if p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
}

// heading starts a section.
func (p *Page) heading(parts ...cell) {
	p.blank()
	for _, part := range parts {
		p.paint(part.color, Line(part.text))
	}
	p.out.WriteByte('\n')
}

// section writes a table under a title, unless it is empty.
func (p *Page) section(title string, rows [][]cell) {
	if len(rows) > 0 {
		p.heading(cell{title, bold})
		p.table(gap, rows)
	}
}

// block writes a table apart from what went before, unless it is empty.
func (p *Page) block(indent string, rows [][]cell) {
	if len(rows) > 0 {
		p.blank()
		p.table(indent, rows)
	}
}

var listMarker = regexp.MustCompile(`^(\d+\.|[a-z]\.|-) `)

// paragraph writes text that has its own lines and indentation.
func (p *Page) paragraph(indent, text string) {
	for line := range strings.SplitSeq(Lines(text), "\n") {
		if body := strings.TrimSpace(line); body != "" {
			margin := indent + line[:strings.Index(line, body)]
			p.out.WriteString(margin)
			p.wrap(plain, body, len(margin), len(margin)+len(listMarker.FindString(body)))
		}
		p.out.WriteByte('\n')
	}
}

// table writes rows in aligned columns. The last cell of a row may wrap.
func (p *Page) table(indent string, rows [][]cell) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i].text = Line(row[i].text)
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if width := utf8.RuneCountInString(row[i].text); width <= widestColumn {
				widths[i] = max(widths[i], width)
			}
		}
	}
	for _, row := range rows {
		for len(row) > 0 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		p.out.WriteString(indent)
		column := len(indent)
		for i, c := range row {
			if i == len(row)-1 {
				p.wrap(c.color, c.text, column, column)
				break
			}
			width := utf8.RuneCountInString(c.text)
			padding := max(widths[i]-width, 0) + len(gap)
			p.paint(c.color, c.text)
			p.out.WriteString(strings.Repeat(" ", padding))
			column += width + padding
		}
		p.out.WriteByte('\n')
	}
}

// wrap writes safe text from a column, going on at margin on further lines.
func (p *Page) wrap(c color, safe string, column, margin int) {
	start, end := 0, -1 // of the line so far
	for word := range strings.SplitSeq(safe, " ") {
		width := utf8.RuneCountInString(word)
		if end > start && column+width > p.Width && p.Width-margin >= narrowest {
			p.paint(c, safe[start:end])
			p.out.WriteString("\n" + strings.Repeat(" ", margin))
			start, column = end+1, margin
		}
		end += 1 + len(word)
		column += 1 + width
	}
	p.paint(c, safe[start:])
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}
