package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

var jsonNull = json.RawMessage("null")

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
	return literalLength(data)
}

func literalLength(data []byte) int {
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
	_ = json.Unmarshal(token, &s) // it is valid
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
