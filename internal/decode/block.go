package decode

import (
	"strings"
	"unicode/utf8"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// longestKey is within the length that YAML allows a key with no "?".
const longestKey = 512

// blockReader is a short cut for the YAML that opm, controller-gen and most
// people write. The library reads some 25 MB a second, and a tree of bundle
// directories has gigabytes.
//
// It never reports a fault. At an anchor, a tag or anything else that it is not
// sure of, its methods return false, and the library reads the text instead.
// FuzzBlockReader holds the two to the same result.
type blockReader struct {
	tree      tree
	text      string
	pos       int
	line      int32
	lineStart int
	// column is that of the next token, or -1 at the end of a document.
	column  int
	scratch []byte
}

func (t *tree) readBlockYAML(text string, firstLine int) bool {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if !isOrdinary(text) {
		return false
	}
	r := blockReader{tree: (*t)[:0], text: text, line: int32(firstLine)}
	r.tree.open(node{kind: List})
	for r.next(); r.pos < len(text); {
		if r.column >= 0 {
			if !r.block(node{line: r.line}, -1, 0) || r.column >= 0 {
				return false
			}
		} else if r.pos += len("---"); text[r.pos-1] != '-' || !r.endLine() {
			return false
		}
	}
	r.tree.close(0)
	*t = r.tree
	return true
}

// isOrdinary reports whether text has only characters that YAML allows, and no
// line break but "\n".
func isOrdinary(text string) bool {
	for i := 0; i < len(text); {
		for len(text)-i >= 4 && unusual[text[i]]|unusual[text[i+1]]|unusual[text[i+2]]|unusual[text[i+3]] == 0 {
			i += 4
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 && unusual[text[i]] != 0 || size > 1 && (c < 0xa0 || c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff) {
			return false
		}
		i += size
	}
	return true
}

var unusual = func() (table [256]byte) {
	for c := range table {
		if c > '~' || c < ' ' && c != '\n' && c != '\t' {
			table[c] = 1
		}
	}
	return table
}()

// at returns the byte at pos. The text ends as if with a line break.
func (r *blockReader) at(pos int) byte {
	if pos < len(r.text) {
		return r.text[pos]
	}
	return '\n'
}

func (r *blockReader) blankAt(pos int) bool {
	c := r.at(pos)
	return c == ' ' || c == '\n' || c == '\t'
}

// spaces returns the first position from pos that holds no space.
func (r *blockReader) spaces(pos int) int {
	text := r.text
	for len(text)-pos >= 8 && text[pos:pos+8] == "        " {
		pos += 8
	}
	for pos < len(text) && text[pos] == ' ' {
		pos++
	}
	return pos
}

func (r *blockReader) lineEnd(pos int) int {
	if i := strings.IndexByte(r.text[pos:], '\n'); i >= 0 {
		return pos + i
	}
	return len(r.text)
}

// newLine steps over the line break at r.pos.
func (r *blockReader) newLine() {
	r.pos++
	r.line++
	r.lineStart = r.pos
}

func (r *blockReader) atMarker() bool {
	rest := r.text[r.pos:]
	return r.pos == r.lineStart && (strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "...")) && r.blankAt(r.pos+3)
}

// next moves to the next token.
func (r *blockReader) next() {
	for r.pos = r.spaces(r.pos); r.pos < len(r.text); r.pos = r.spaces(r.pos) {
		switch c := r.text[r.pos]; {
		case c == '\n':
			r.newLine()
		case c == '#' && (r.pos == r.lineStart || r.text[r.pos-1] == ' '):
			r.pos = r.lineEnd(r.pos)
		case r.atMarker():
			r.column = -1
			return
		default:
			r.column = r.pos - r.lineStart
			return
		}
	}
	r.column = -1
}

// endLine moves to the next token, and reports whether that left the line.
func (r *blockReader) endLine() bool {
	line := r.line
	r.next()
	return r.line != line || r.pos == len(r.text)
}

func (r *blockReader) atDash() bool { return r.at(r.pos) == '-' && r.blankAt(r.pos+1) }

// block reads, as n, a value that starts a line or follows a dash. Its parent is
// the column of the list or map that holds it.
func (r *blockReader) block(n node, parent, depth int) bool {
	if r.atDash() {
		return r.list(n, depth+1)
	}
	if first, ok := r.key(); ok {
		return r.mapping(n, first, depth+1)
	}
	return (parent >= 0 || r.at(r.pos) == '{' || r.at(r.pos) == '[') && r.inline(n, parent, depth)
}

func (r *blockReader) list(n node, depth int) bool {
	n.kind = List
	at, column := r.tree.open(n), r.column
	for r.column == column && r.atDash() {
		line := r.line
		r.pos++
		if r.next(); r.column <= column {
			r.addPlain(node{line: line}, "")
		} else if depth >= limits.Nesting || !r.block(node{line: r.line}, column, depth) {
			return false
		}
	}
	r.tree.close(at)
	return r.column <= column
}

// mapping reads a map whose first key has been read as entry.
func (r *blockReader) mapping(n, entry node, depth int) bool {
	n.kind = Map
	at, column := r.tree.open(n), r.column
	for {
		ok := true
		switch below := r.endLine(); {
		case depth >= limits.Nesting:
			return false
		case !below:
			ok = r.inline(entry, column, depth)
		case r.column > column || r.column == column && r.atDash():
			ok = r.block(entry, column, depth)
		default:
			r.addPlain(entry, "")
		}
		if !ok || r.column > column {
			return false
		}
		if r.column < column {
			r.tree.close(at)
			return true
		}
		if entry, ok = r.key(); !ok {
			return false
		}
	}
}

// key reads a key and its colon, or else stays where it is.
func (r *blockReader) key() (node, bool) {
	n, start, lineStart := node{line: r.line}, r.pos, r.lineStart
	ok := r.keyText(&n, false) && r.blankAt(r.pos)
	if !ok {
		r.pos, r.line, r.lineStart = start, n.line, lineStart
	}
	return n, ok
}

func (r *blockReader) keyText(n *node, inFlow bool) bool {
	start, ok := r.pos, false
	if c := r.at(start); c == '"' || c == '\'' {
		n.key, ok = r.quoted()
	} else if r.startsPlain(inFlow) {
		n.key, n.flags = r.plainLine(inFlow), plainKey
		ok = n.key != "<<"
	}
	r.pos = r.spaces(r.pos) + 1
	return ok && r.at(r.pos-1) == ':' && r.line == n.line && r.pos-start < longestKey
}

// inline reads a value that may follow a key on its line.
func (r *blockReader) inline(n node, parent, depth int) bool {
	switch r.at(r.pos) {
	case '|', '>':
		return r.blockScalar(n, parent)
	case '"', '\'', '[', '{':
		return r.flow(n, depth) && r.endLine()
	}
	return r.startsPlain(false) && r.plain(n, parent)
}

// flow reads a value in quotes or brackets, or a plain one within brackets.
func (r *blockReader) flow(n node, depth int) bool {
	switch r.at(r.pos) {
	case '"', '\'':
		text, ok := r.quoted()
		r.addText(n, text)
		return ok
	case '[':
		n.kind = List
		return r.flowCollection(n, ']', depth+1)
	case '{':
		n.kind = Map
		return r.flowCollection(n, '}', depth+1)
	}
	ok := r.startsPlain(true)
	if ok {
		r.addPlain(n, r.plainLine(true))
	}
	return ok
}

func (r *blockReader) flowCollection(n node, end byte, depth int) bool {
	at := r.tree.open(n)
	r.pos++
	for r.next(); r.at(r.pos) != end; {
		item := node{line: r.line}
		if r.column < 0 || depth >= limits.Nesting || n.kind == Map && !r.keyText(&item, true) {
			return false
		}
		if r.next(); r.column < 0 || !r.flow(item, depth) {
			return false
		}
		if r.next(); r.at(r.pos) == ',' {
			r.pos++
			r.next()
		} else if r.at(r.pos) != end {
			return false
		}
	}
	r.pos++
	r.tree.close(at)
	return true
}

func (r *blockReader) addPlain(n node, text string) {
	n.setPlain(text)
	r.tree = append(r.tree, n)
}

func (r *blockReader) addText(n node, text string) {
	n.kind, n.text, n.size = String, text, 1
	r.tree = append(r.tree, n)
}
