package decode

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// The scalars of a blockReader: plain, quoted, literal and folded.

func (r *blockReader) startsPlain(inFlow bool) bool {
	switch c := r.at(r.pos); c {
	case '-':
		return !r.blankAt(r.pos + 1)
	case '?', ':':
		return !inFlow && !r.blankAt(r.pos+1)
	case ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`', ' ', '\t', '\n':
		return false
	}
	return true
}

// Where a plain scalar may end.
var (
	blockStops = byteSet("\n:#")
	flowStops  = byteSet("\n:#,?[]{}")
)

func byteSet(members string) *[256]bool {
	var set [256]bool
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

// plainLine reads what a plain scalar has on this line.
func (r *blockReader) plainLine(inFlow bool) string {
	text, start, stops := r.text, r.pos, blockStops
	if inFlow {
		stops = flowStops
	}
	end := start + 1
	for ; end < len(text); end++ {
		if c := text[end]; stops[c] && (c != ':' || r.blankAt(end+1)) && (c != '#' || r.blankAt(end-1)) {
			break
		}
	}
	for r.blankAt(end - 1) {
		end--
	}
	r.pos = end
	return text[start:end]
}

// plain reads a plain scalar, which runs on over the lines deeper than parent.
func (r *blockReader) plain(n node, parent int) bool {
	text := r.plainLine(false)
	r.scratch = r.scratch[:0]
	for {
		pos, breaks, lineStart := r.spaces(r.pos), 0, 0
		for pos < len(r.text) && r.text[pos] == '\n' {
			breaks, lineStart = breaks+1, pos+1
			pos = r.spaces(lineStart)
		}
		if breaks == 0 || pos == len(r.text) || pos-lineStart <= parent || r.text[pos] == '#' {
			break
		}
		if r.text[pos] == '\t' || r.text[pos] == ':' && r.blankAt(pos+1) {
			return false
		}
		r.scratch = appendFold(append(r.scratch, text...), breaks)
		r.pos, r.line, r.lineStart = pos, r.line+int32(breaks), lineStart
		text = r.plainLine(false)
	}
	if len(r.scratch) > 0 {
		r.scratch = append(r.scratch, text...)
		text = string(r.scratch)
	}
	r.addPlain(n, text)
	return r.endLine()
}

// appendFold appends what some line breaks in a row stand for.
func appendFold(dst []byte, breaks int) []byte {
	if breaks == 1 {
		return append(dst, ' ')
	}
	return appendBreaks(dst, breaks-1)
}

func appendBreaks(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '\n')
	}
	return dst
}

// Where a run of ordinary text ends within quotes.
var (
	singleStops = byteSet("'\n")
	doubleStops = byteSet("\"\\\n")
)

func (r *blockReader) quoted() (string, bool) {
	text, quote, stops := r.text, r.text[r.pos], singleStops
	if quote == '"' {
		stops = doubleStops
	}
	r.scratch = r.scratch[:0]
	for r.pos++; ; {
		end := r.pos
		for end < len(text) && !stops[text[end]] {
			end++
		}
		run := text[r.pos:end]
		switch r.pos = end; {
		case end == len(text):
			return "", false
		case text[end] == '\n':
			r.scratch = appendFold(append(r.scratch, strings.TrimRight(run, " \t")...), r.skipBreaks())
		case text[end] == '\\':
			if r.scratch = append(r.scratch, run...); !r.escape() {
				return "", false
			}
		case quote == '\'' && r.at(end+1) == '\'':
			r.scratch = append(append(r.scratch, run...), '\'')
			r.pos += 2
		default:
			if r.pos++; len(r.scratch) == 0 {
				return run, true
			}
			r.scratch = append(r.scratch, run...)
			return string(r.scratch), true
		}
		if r.atMarker() {
			return "", false
		}
	}
}

// skipBreaks skips white space within quotes, and counts its line breaks.
func (r *blockReader) skipBreaks() int {
	first := r.line
	for r.pos = r.spaces(r.pos); r.pos < len(r.text) && r.blankAt(r.pos); r.pos = r.spaces(r.pos) {
		if r.text[r.pos] == '\n' {
			r.newLine()
		} else {
			r.pos++
		}
	}
	return int(r.line - first)
}

// escape reads the escape at r.pos into r.scratch.
func (r *blockReader) escape() bool {
	const letters, meanings = "0abtnvfre \"\\\t", "\x00\a\b\t\n\v\f\r\x1b \"\\\t"
	r.pos++
	c := r.at(r.pos)
	if c == '\n' {
		r.scratch = appendBreaks(r.scratch, r.skipBreaks()-1)
		return true
	}
	r.pos++
	if i := strings.IndexByte(letters, c); i >= 0 {
		r.scratch = append(r.scratch, meanings[i])
		return true
	}
	var code uint64
	if i := strings.IndexByte("N_LP", c); i >= 0 {
		code = [...]uint64{0x85, 0xa0, 0x2028, 0x2029}[i]
	} else if i := strings.IndexByte("xuU", c); i >= 0 && r.pos+2<<i <= len(r.text) {
		var err error
		if code, err = strconv.ParseUint(r.text[r.pos:r.pos+2<<i], 16, 31); err != nil {
			return false
		}
		r.pos += 2 << i
	} else {
		return false
	}
	r.scratch = utf8.AppendRune(r.scratch, rune(code))
	return utf8.ValidRune(rune(code))
}

// blockScalar reads a literal or a folded scalar.
func (r *blockReader) blockScalar(n node, parent int) bool {
	folded := r.at(r.pos) == '>'
	chomp, indent, ok := r.blockHeader(parent)
	if !ok {
		return false
	}
	r.scratch = r.scratch[:0]
	// breaks have been passed since the last line with text, which folds says
	// may be joined to the next.
	breaks, widestBlank, folds, hasText := 0, 0, false, false
	for r.pos < len(r.text) {
		r.newLine()
		breaks++
		start := r.spaces(r.pos)
		if indent > 0 {
			start = min(start, r.pos+indent)
		}
		column := start - r.pos
		if r.at(start) == '\n' {
			r.pos, widestBlank = start, max(widestBlank, column)
			continue
		}
		if r.at(start) == '\t' && (indent == 0 || column < indent) {
			return false
		}
		if indent == 0 {
			indent = max(widestBlank, column, parent+1)
		}
		if column < indent {
			break
		}
		switch indented := r.blankAt(start); {
		case !hasText:
			r.scratch = appendBreaks(r.scratch, breaks-1)
		case folds && !indented:
			r.scratch = appendFold(r.scratch, breaks)
		default:
			r.scratch = appendBreaks(r.scratch, breaks)
		}
		r.pos = r.lineEnd(start)
		r.scratch = append(r.scratch, r.text[start:r.pos]...)
		breaks, folds, hasText = 0, folded && !r.blankAt(start), true
	}
	switch {
	case chomp == '+' && !hasText:
		r.scratch = appendBreaks(r.scratch, breaks-1)
	case chomp == '+':
		r.scratch = appendBreaks(r.scratch, breaks)
	case chomp == 0 && hasText:
		r.scratch = appendBreaks(r.scratch, min(breaks, 1))
	}
	r.addText(n, string(r.scratch))
	r.next()
	return true
}

// blockHeader reads to the end of the line that starts a block scalar. The
// indent is 0 if the first line of text is to decide it.
func (r *blockReader) blockHeader(parent int) (chomp byte, indent int, ok bool) {
	for r.pos++; ; r.pos++ {
		switch c := r.at(r.pos); {
		case chomp == 0 && (c == '+' || c == '-'):
			chomp = c
		case indent == 0 && '1' <= c && c <= '9':
			indent = parent + int(c-'0')
		default:
			after := r.at(r.spaces(r.pos))
			r.pos = r.lineEnd(r.pos)
			return chomp, indent, after == '\n' || after == '#' && c == ' '
		}
	}
}
