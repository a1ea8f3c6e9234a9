package decode

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// pieceBytes is how much of a long document is parsed at once. A parsed document takes
// many times the memory of its text.
const pieceBytes = 1 << 20

// cutter finds where one kind of document can be cut.
type cutter interface {
	// next appends to piece up to a cut, and returns what the rest needs before it to be whole.
	next(in *bufio.Reader, piece []byte) (_, head []byte, _ error)
}

// pieces parses long documents as several short ones.
type pieces struct {
	json, yaml cutter
	limit      int    // on the bytes of a piece
	what       string // names a piece that is past it
}

var (
	jsonStart = regexp.MustCompile(`^\s*\{\s*"`)
	yamlStart = regexp.MustCompile(`^---\s`)
)

func (p pieces) parse(name string, content io.Reader, add func(Value) error) error {
	in := bufio.NewReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	start, _ := in.Peek(in.Size())
	cut := p.yaml.next
	if jsonStart.Match(start) {
		cut = p.json.next
	}
	var head []byte // what the next piece starts with
	for skipped := 0; ; {
		piece, nextHead, err := cut(in, slices.Clone(head))
		switch {
		case len(piece) > p.limit:
			return &Error{File: name, Line: skipped + 1, Path: p.what, Err: fmt.Errorf("its size is %w of %d MiB", ErrLimit, p.limit>>20)}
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

// appendLine stops early once piece is past MaxDocument.
func appendLine(in *bufio.Reader, piece []byte) ([]byte, error) {
	for len(piece) <= MaxDocument {
		part, err := in.ReadSlice('\n')
		if piece = append(piece, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return piece, err
		}
	}
	return piece, nil
}

// jsonCutter cuts between documents, and within one long field of each: between the items
// of a list, or between the entries of a map and the items of the lists in it.
type jsonCutter struct {
	long *regexp.Regexp // matches text that ends with the field's opening bracket

	depth            int
	quoted, escaping bool
	head             []byte // of a document, up to that bracket; nil outside the field
	entry            []byte // of a list in the field, from its key to its bracket; nil outside one
}

func (c *jsonCutter) next(in *bufio.Reader, piece []byte) (_, head []byte, _ error) {
	for start, entryStart := 0, len(piece); len(piece) <= MaxDocument; {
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
			switch c.depth++; {
			case c.depth == 1:
				start = len(piece) - 1
			case c.depth == 2 && c.long.Match(piece[max(start, len(piece)-64):]) && len(piece)-start < pieceBytes/2:
				c.head, entryStart = slices.Clone(piece[start:]), len(piece)
			case c.depth == 3 && b == '[' && c.inMap() && len(piece)-entryStart < pieceBytes/4:
				c.entry = slices.Clone(piece[entryStart:])
			}
		case b == '}' || b == ']':
			switch c.depth--; {
			case c.depth == 2:
				c.entry = nil
			case c.depth == 1:
				c.head = nil
			case c.depth == 0 && full:
				return piece, nil, nil
			}
		case b != ',' || c.head == nil:
		case full && (c.depth == 2 || c.depth == 3 && c.entry != nil):
			return append(piece[:len(piece)-1], c.closing()...), slices.Concat(c.head, c.entry), nil
		case c.depth == 2:
			entryStart = len(piece)
		}
	}
	return piece, nil, nil
}

func (c *jsonCutter) inMap() bool { return bytes.HasSuffix(c.head, []byte("{")) }

// closing returns the brackets that end a document at a cut.
func (c *jsonCutter) closing() string {
	switch {
	case c.entry != nil:
		return "]}}"
	case c.inMap():
		return "}}"
	}
	return "]}"
}
