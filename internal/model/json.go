package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tenon-resolver/tenon/internal/limits"
)

var jsonNull = json.RawMessage("null")

// canonicalJSON returns a copy of raw with no white space, one spelling of each
// string, and each object's keys sorted; of equal keys the last is kept. Numbers
// keep their digits, and an absent value is null.
func canonicalJSON(raw []byte) (json.RawMessage, error) {
	if len(raw) == 0 {
		return jsonNull, nil
	}
	if !json.Valid(raw) {
		return jsonNull, errors.New("its value is not JSON")
	}
	var scratch [256]byte
	c := canonicalizer{in: raw}
	out := c.value(scratch[:0], 0)
	if c.tooDeep {
		return jsonNull, fmt.Errorf("its value is nested more than %d levels deep", limits.Nesting)
	}
	return bytes.Clone(out), nil
}

// canonicalizer reads JSON that is known to be valid.
type canonicalizer struct {
	in      []byte
	at      int
	tooDeep bool
}

// peek skips white space and separators, and returns the next byte.
func (c *canonicalizer) peek() byte {
	for c.in[c.at] <= ' ' || c.in[c.at] == ',' || c.in[c.at] == ':' {
		c.at++
	}
	return c.in[c.at]
}

func (c *canonicalizer) value(out []byte, depth int) []byte {
	first := c.peek()
	if depth < limits.Nesting && first == '{' {
		return c.object(out, depth+1)
	}
	if depth < limits.Nesting && first == '[' {
		return c.array(out, depth+1)
	}
	c.tooDeep = c.tooDeep || first == '{' || first == '['
	token := c.in[c.at : c.at+valueLength(c.in[c.at:])]
	c.at += len(token)
	if first == '"' && !isPlainString(token) {
		return append(out, quote(unquote(token))...)
	}
	return append(out, token...)
}

func (c *canonicalizer) array(out []byte, depth int) []byte {
	out = append(out, '[')
	c.at++
	for n := 0; c.peek() != ']'; n++ {
		if n > 0 {
			out = append(out, ',')
		}
		out = c.value(out, depth)
	}
	c.at++
	return append(out, ']')
}

func (c *canonicalizer) object(out []byte, depth int) []byte {
	out = append(out, '{')
	c.at++
	start, sorted := len(out)-1, true
	var last []byte
	for c.peek() != '}' {
		if last != nil {
			out = append(out, ',')
		}
		keyStart := len(out)
		out = c.value(out, depth)
		sorted = sorted && bytes.Compare(last, out[keyStart:]) < 0
		last = out[keyStart:]
		out = c.value(append(out, ':'), depth)
	}
	c.at++
	out = append(out, '}')
	if sorted {
		return out
	}
	members := appendMembers(nil, bytes.Clone(out[start:]))
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
	return appendObject(out[:start], slices.CompactFunc(members, func(a, b member) bool { return bytes.Equal(a.key, b.key) }))
}

// valueLength returns the length of the valid JSON value that data starts with.
func valueLength(data []byte) int {
	switch data[0] {
	case '"':
		return stringLength(data)
	case '{', '[':
		for at, depth := 0, 0; ; at++ {
			switch data[at] {
			case '"':
				at += stringLength(data[at:]) - 1
			case '{', '[':
				depth++
			case '}', ']':
				if depth--; depth == 0 {
					return at + 1
				}
			}
		}
	}
	for at, b := range data {
		if b <= ' ' || b == ',' || b == '}' || b == ']' {
			return at
		}
	}
	return len(data)
}

func stringLength(data []byte) int {
	for end := 1; ; end++ {
		end += bytes.IndexByte(data[end:], '"')
		escapes := 0
		for data[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end + 1
		}
	}
}

// isPlainString reports whether a JSON string is spelt as quote would spell it.
func isPlainString(token []byte) bool {
	for rest := token; ; {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			return utf8.Valid(token)
		}
		if escape := rest[at+1]; escape != '"' && escape != '\\' && escape != 'n' {
			return false
		}
		rest = rest[at+2:]
	}
}

// quote returns s as a JSON string, with no needless escape.
func quote(s string) json.RawMessage {
	out := append(make([]byte, 0, len(s)+2), '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r < ' ':
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

// unquote returns the text of a valid JSON string.
func unquote(token []byte) string {
	if bytes.IndexByte(token, '\\') < 0 {
		return string(token[1 : len(token)-1])
	}
	var s string
	_ = json.Unmarshal(bytes.Clone(token), &s) // the clone keeps callers' buffers off the heap
	return s
}

// member is a key, with its quotes, and its value.
type member struct{ key, value json.RawMessage }

// appendMembers splits an object that has no white space.
func appendMembers(members []member, object []byte) []member {
	for rest := object[1:]; len(rest) > 1; {
		key := stringLength(rest)
		end := key + 1 + valueLength(rest[key+1:])
		members = append(members, member{rest[:key:key], rest[key+1 : end : end]})
		rest = rest[end+1:]
	}
	return members
}

func appendObject(out []byte, members []member) []byte {
	out = append(out, '{')
	for i, m := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, m.key...), ':'), m.value...)
	}
	return append(out, '}')
}

// elements splits a list that has no white space.
func elements(list json.RawMessage) []json.RawMessage {
	var all []json.RawMessage
	for rest := list[1:]; len(rest) > 1; {
		end := valueLength(rest)
		all = append(all, rest[:end:end])
		rest = rest[end+1:]
	}
	return all
}
