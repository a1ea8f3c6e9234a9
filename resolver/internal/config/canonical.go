package config

import (
	"maps"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// appendCanonical appends n in the form of RFC 8785. It takes the text of defaults
// as it was written once, since most of a chart's values are those.
func (n *node) appendCanonical(out []byte) []byte {
	if n.memo != nil {
		return append(out, n.memo.canonical...)
	}
	return n.write(out, (*node).appendCanonical)
}

// write appends n, with each value within it appended by inner.
func (n *node) write(out []byte, inner func(*node, []byte) []byte) []byte {
	switch {
	case n.fields != nil:
		names := slices.AppendSeq(make([]string, 0, len(n.fields)), maps.Keys(n.fields))
		sortAsUTF16(names)
		out = append(out, '{')
		for i, name := range names {
			if i > 0 {
				out = append(out, ',')
			}
			out = inner(n.fields[name], append(appendString(out, name), ':'))
		}
		return append(out, '}')
	case n.items != nil:
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = inner(item, out)
		}
		return append(out, ']')
	}
	switch scalar := n.scalar.(type) {
	case string:
		return appendString(out, scalar)
	case float64:
		return append(out, jsontext.Float(scalar).String()...)
	case bool:
		return strconv.AppendBool(out, scalar)
	}
	return append(out, "null"...)
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // a layer is valid UTF-8
	return out
}

// sortAsUTF16 sorts by code units, whose order differs from that of bytes only past U+FFFF.
func sortAsUTF16(names []string) {
	slices.Sort(names)
	if slices.ContainsFunc(names, func(name string) bool { return utf8.RuneCountInString(name) < len(name) }) {
		slices.SortFunc(names, func(a, b string) int { return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))) })
	}
}

// memo is what is worked out once of a map or list in a bundle's defaults.
type memo struct {
	plain     any
	canonical []byte
}

// memoize gives a memo to each map and list in n, before n is shared.
func (n *node) memoize() {
	var visit func(*node, []byte) []byte
	visit = func(n *node, out []byte) []byte {
		start := len(out)
		if out = n.write(out, visit); n.fields != nil || n.items != nil {
			n.memo = &memo{n.plain(), out[start:]}
		}
		return out
	}
	visit(n, make([]byte, 0, len(n.appendCanonical(nil))))
}
