package decode

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's content as UTF-8 with no byte-order mark. Bytes that
// are not text are an error, since any guess at them could be wrong.
func Text(name string, data []byte) (string, error) {
	text := newTextReader(bytes.NewReader(data))
	all, _ := io.ReadAll(text)
	if err := text.fault(name); err != nil {
		return "", err
	}
	return string(all), nil
}

// textReader reads UTF-8 or UTF-16 as valid UTF-8, and stops at a document that
// is longer than MaxDocument.
type textReader struct {
	utf8   io.Reader
	peeked []byte // what start has read, and Read has yet to give
	err    error  // why reading has stopped

	now, documentStart position
}

// position counts what has been read.
type position struct{ bytes, lines int64 }

func newTextReader(content io.Reader) *textReader { return &textReader{utf8: toUTF8(content)} }

func toUTF8(content io.Reader) io.Reader {
	return transform.NewReader(content, transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator))
}

func (r *textReader) Read(p []byte) (n int, _ error) {
	switch {
	case len(r.peeked) > 0:
		n = copy(p, r.peeked)
		r.peeked = r.peeked[n:]
		return n, nil
	case r.err != nil:
		return 0, r.err
	}
	n, r.err = r.utf8.Read(p)
	r.now.bytes += int64(n)
	r.now.lines += int64(bytes.Count(p[:n], newline))
	if r.documentSize() > MaxDocument {
		r.err = ErrTooLarge
	}
	return n, r.err
}

var newline = []byte("\n")

// start returns the brackets that the text opens with and the byte after them,
// without consuming anything. It passes over white space.
func (r *textReader) start() string {
	const space = " \t\r\n"
	var read []byte
	for next := make([]byte, 1); ; {
		n, _ := io.ReadFull(r, next)
		if read = append(read, next[:n]...); n == 0 || strings.IndexByte("{["+space, next[0]) < 0 {
			r.peeked = read
			return string(bytes.TrimLeft(read, space))
		}
	}
}

// documentSize counts the bytes read since endDocument. Parsers read a little ahead.
func (r *textReader) documentSize() int64 { return r.now.bytes - r.documentStart.bytes }

func (r *textReader) endDocument() { r.documentStart = r.now }

// fault returns what kept the text from being read to its end, or nil.
func (r *textReader) fault(name string) error {
	switch {
	case errors.Is(r.err, io.EOF):
		return nil
	case errors.Is(r.err, encoding.ErrInvalidUTF8):
		return &Error{File: name, Line: int(r.now.lines) + 1, Err: errNotText}
	case errors.Is(r.err, ErrTooLarge):
		return &Error{File: name, Line: int(r.documentStart.lines) + 1, Path: "the document", Err: ErrTooLarge}
	}
	return r.err
}
