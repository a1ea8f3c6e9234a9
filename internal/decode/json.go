package decode

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// jsonReader parses a stream of JSON values, which may have comments. No
// library gives lines, repeated keys and a number's digits in one pass, and
// this pass is most of the time that a catalog takes to load.
type jsonReader struct {
	tree  tree
	text  string
	pos   int
	line  int32 // in the file
	fault error
}

func (t *tree) readJSON(text string, firstLine int) *Error {
	r := jsonReader{tree: (*t)[:0], text: text, line: int32(firstLine)}
	r.tree.open(node{kind: List})
	for r.peek(); r.pos < len(text); r.peek() {
		at := len(r.tree)
		if !r.value("", r.line, 0) {
			return &Error{Line: int(r.line) - firstLine + 1, Err: r.fault}
		}
		if r.tree[at].kind == Null {
			r.tree = r.tree[:at]
		}
	}
	r.tree.close(0)
	*t = r.tree
	return nil
}

// expected records a fault. It never quotes the text, which may be a secret.
func (r *jsonReader) expected(what string) bool {
	if r.pos >= len(r.text) {
		what += ", but the text ends here"
	}
	r.fault = errors.New("invalid JSON: expected " + what)
	return false
}

// peek skips space and comments, and returns the next byte, or 0 at the end.
func (r *jsonReader) peek() byte {
	text, pos := r.text, r.pos
	for pos < len(text) {
		switch c := text[pos]; c {
		case '\n':
			r.line++
			pos++
			for len(text)-pos >= 4 && text[pos:pos+4] == "    " {
				pos += 4
			}
		case ' ', '\t', '\r':
			pos++
		case '/':
			size := commentSize(text[pos:])
			if size == 0 {
				r.pos = pos
				return c
			}
			r.line += int32(strings.Count(text[pos:pos+size], "\n"))
			pos += size
		default:
			r.pos = pos
			return c
		}
	}
	r.pos = pos
	return 0
}

// commentSize returns the length of the comment that text starts with, or 0.
func commentSize(text string) int {
	if strings.HasPrefix(text, "//") {
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	}
	if body, ok := strings.CutPrefix(text, "/*"); ok {
		if end := strings.Index(body, "*/"); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

func (r *jsonReader) value(key string, line int32, depth int) bool {
	n := node{key: key, line: line, size: 1}
	switch r.peek() {
	case '{':
		n.kind = Map
		return r.collection(n, '}', depth+1)
	case '[':
		n.kind = List
		return r.collection(n, ']', depth+1)
	case '"':
		var ok bool
		if n.text, ok = r.quoted(); !ok {
			return false
		}
		n.kind = String
	default:
		if n.kind, n.text = literal(r.text[r.pos:]); n.text == "" {
			return r.expected("a value")
		}
		r.pos += len(n.text)
	}
	r.tree = append(r.tree, n)
	return true
}

func (r *jsonReader) collection(n node, end byte, depth int) bool {
	if depth > limits.Nesting {
		r.fault = errTooDeep
		return false
	}
	at := r.tree.open(n)
	r.pos++
	for more := r.peek() != end; more; {
		next, key, line := r.peek(), "", r.line
		if next == end {
			return r.expected("no comma before '" + string(end) + "'")
		}
		if n.kind == Map {
			if next != '"' {
				return r.expected("a key in double quotes")
			}
			var ok bool
			if key, ok = r.quoted(); !ok {
				return false
			}
			if r.peek() != ':' {
				return r.expected("':' after a key")
			}
			r.pos++
		}
		if !r.value(key, line, depth) {
			return false
		}
		switch r.peek() {
		case ',':
			r.pos++
		case end:
			more = false
		default:
			return r.expected("',' or '" + string(end) + "'")
		}
	}
	r.pos++
	r.tree.close(at)
	return true
}

// quoted reads the string that starts at r.pos.
func (r *jsonReader) quoted() (string, bool) {
	text, start, escaped := r.text, r.pos, false
	for pos := start + 1; ; {
		pos += unescapedSize(text[pos:])
		switch {
		case pos < len(text)-1 && text[pos] == '\\':
			escaped = true
			pos += 2
		case pos < len(text) && text[pos] == '"':
			r.pos = pos + 1
			if !escaped {
				return text[start+1 : pos], true
			}
			var unescaped string
			if json.Unmarshal([]byte(text[start:r.pos]), &unescaped) != nil {
				r.pos = start
				return "", r.expected(`a valid escape after '\'`)
			}
			return unescaped, true
		default:
			r.pos = pos
			return "", r.expected("a closing quote before any line break or control character")
		}
	}
}

// unescapedSize counts the leading bytes that stand for themselves in a string.
func unescapedSize(s string) int {
	for i := range len(s) {
		if needsEscape[s[i]] {
			return i
		}
	}
	return len(s)
}

var needsEscape = func() (table [256]bool) {
	for c := range ' ' {
		table[c] = true
	}
	table['"'], table['\\'] = true, true
	return table
}()

// literal returns the number, boolean or null that s starts with, or "".
func literal(s string) (Kind, string) {
	switch {
	case strings.HasPrefix(s, "true"):
		return Bool, "true"
	case strings.HasPrefix(s, "false"):
		return Bool, "false"
	case strings.HasPrefix(s, "null"):
		return Null, "null"
	}
	return Number, s[:numberSize(s)]
}

// numberSize returns the length of the JSON number that s starts with, or 0.
func numberSize(s string) int {
	pos := 0
	take := func(set string) bool {
		if pos < len(s) && strings.IndexByte(set, s[pos]) >= 0 {
			pos++
			return true
		}
		return false
	}
	digits := func() bool {
		start := pos
		for pos < len(s) && '0' <= s[pos] && s[pos] <= '9' {
			pos++
		}
		return pos > start
	}
	take("-")
	if !take("0") && !digits() || take(".") && !digits() {
		return 0
	}
	if take("eE") {
		if take("+-"); !digits() {
			return 0
		}
	}
	return pos
}
