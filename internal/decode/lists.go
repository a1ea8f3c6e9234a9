package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// pieceBytes is how much of a List is parsed at once. A parsed document takes many
// times the memory of its text.
const pieceBytes = 1 << 20

// Lists gives add the documents of a stream whose Kubernetes Lists may be of any
// length. A long one comes as several, each with some of its items and with the
// fields that stand before them. A YAML alias does not reach from one to another.
func Lists(name string, content io.Reader, add func(Value) error) error {
	in := bufio.NewReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	start, _ := in.Peek(in.Size())
	cut := new(yamlCutter).next
	if jsonStart.Match(start) {
		cut = new(jsonCutter).next
	}
	var head []byte // what the next piece starts with
	for skipped := 0; ; {
		piece, nextHead, err := cut(in, slices.Clone(head))
		switch {
		case len(piece) > MaxDocument:
			return &Error{File: name, Line: skipped + 1, Path: "the object", Err: ErrTooLarge}
		case err != nil && !errors.Is(err, io.EOF):
			return &Error{File: name, Err: err}
		}
		if fault := addAll(name, piece, add); fault != nil {
			if located, ok := errors.AsType[*Error](fault); ok && located.Line > 0 {
				located.Line += skipped
			}
			return fault
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		skipped += bytes.Count(piece, newline) - bytes.Count(nextHead, newline)
		head = nextHead
	}
}

func addAll(name string, piece []byte, add func(Value) error) error {
	docs, err := Parse(name, piece)
	for doc := range docs.Items() {
		if err := add(doc); err != nil {
			return err
		}
	}
	return err
}

var (
	jsonStart = regexp.MustCompile(`^\s*\{\s*"`)
	jsonItems = regexp.MustCompile(`"items"\s*:\s*\[$`)
	yamlItems = regexp.MustCompile(`^items:\s*$`)
	yamlEntry = regexp.MustCompile(`^ *-\s`)
	yamlStart = regexp.MustCompile(`^---\s`)
	yamlKey   = regexp.MustCompile(`^\w`)
)

// jsonCutter cuts between documents, and between the items of one.
type jsonCutter struct {
	depth            int
	quoted, escaping bool
	head             []byte // of a document, up to the bracket of its items; nil outside them
}

// next appends to piece up to a cut, and returns what the rest needs before it to be whole.
func (c *jsonCutter) next(in *bufio.Reader, piece []byte) (_, head []byte, _ error) {
	for start := 0; len(piece) <= MaxDocument; {
		b, err := in.ReadByte()
		if err != nil {
			return piece, nil, err
		}
		piece = append(piece, b)
		switch full := len(piece) > pieceBytes; {
		case c.quoted:
			c.quoted, c.escaping = c.escaping || b != '"', !c.escaping && b == '\\'
		case b == '"':
			c.quoted = true
		case b == '{' || b == '[':
			if c.depth++; c.depth == 1 {
				start = len(piece) - 1
			} else if c.depth == 2 && jsonItems.Match(piece[max(start, len(piece)-64):]) && len(piece)-start < pieceBytes/2 {
				c.head = slices.Clone(piece[start:])
			}
		case b == '}' || b == ']':
			if c.depth--; c.depth == 1 {
				c.head = nil
			} else if c.depth == 0 && full {
				return piece, nil, nil
			}
		case b == ',' && c.depth == 2 && c.head != nil && full:
			return append(piece[:len(piece)-1], "]}"...), c.head, nil
		}
	}
	return piece, nil, nil
}

// yamlCutter cuts between documents, and between the items of one in block style.
type yamlCutter struct {
	head  []byte // of a document, up to its items; nil outside them
	entry []byte // how each of them starts
}

// next appends to piece up to a cut, and returns what the rest needs before it to be whole.
func (c *yamlCutter) next(in *bufio.Reader, piece []byte) (_, head []byte, _ error) {
	for start := 0; len(piece) <= MaxDocument; {
		ahead, _ := in.Peek(16)
		switch full := len(piece) > pieceBytes; {
		case yamlStart.Match(ahead) && full:
			return piece, nil, nil
		case yamlStart.Match(ahead):
			start, c.head = len(piece), nil
		case yamlKey.Match(ahead):
			c.head = nil
		case c.head != nil && c.entry == nil:
			c.entry = slices.Clone(yamlEntry.Find(ahead))
		case c.head != nil && full && bytes.HasPrefix(ahead, c.entry):
			return piece, c.head, nil
		}
		lineStart, err := len(piece), bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) && len(piece) <= MaxDocument {
			var part []byte
			part, err = in.ReadSlice('\n')
			piece = append(piece, part...)
		}
		if err != nil {
			return piece, nil, err
		}
		if yamlItems.Match(piece[lineStart:]) && len(piece)-start < pieceBytes/2 {
			c.head, c.entry = slices.Clone(piece[start:]), nil
		}
	}
	return piece, nil, nil
}
