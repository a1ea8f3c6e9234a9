package decode

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
	"slices"
)

// Lists gives add the documents of a stream whose Kubernetes Lists may be of any
// length. A long one comes as several, each with some of its items and with the
// fields that stand before them. A YAML alias does not reach from one to another.
func Lists(name string, content io.Reader, add func(Value) error) error {
	return pieces{json: &jsonCutter{long: jsonItems}, yaml: new(yamlCutter), limit: MaxDocument, what: "the object"}.parse(name, content, add)
}

var (
	jsonItems = regexp.MustCompile(`"items"\s*:\s*\[$`)
	yamlItems = regexp.MustCompile(`^items:\s*$`)
	yamlEntry = regexp.MustCompile(`^ *-\s`)
	yamlKey   = regexp.MustCompile(`^\w`)
)

// yamlCutter cuts between documents, and between the items of one in block style.
type yamlCutter struct {
	head  []byte // of a document, up to its items; nil outside them
	entry []byte // how each of them starts
}

func (c *yamlCutter) next(in *bufio.Reader, piece []byte) (_, head []byte, err error) {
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
		lineStart := len(piece)
		if piece, err = appendLine(in, piece); err != nil {
			return piece, nil, err
		}
		if yamlItems.Match(piece[lineStart:]) && len(piece)-start < pieceBytes/2 {
			c.head, c.entry = slices.Clone(piece[start:]), nil
		}
	}
	return piece, nil, nil
}
