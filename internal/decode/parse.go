// Package decode reads JSON and YAML as people save them. Both become one tree
// of Values, which keeps each scalar as it was written; what a scalar means is
// decided by whoever reads it, as a protobuf message, as Helm values or as JSON.
package decode

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// ErrLimit is wrapped by each error for input that is past a limit.
var ErrLimit = errors.New("past the limit")

var errTooDeep = fmt.Errorf("nesting is %w of %d levels", ErrLimit, limits.Nesting)

// Error is a fault at a place in a file.
type Error struct {
	File string // empty if the input has no name
	Line int    // 0 if the fault is in no one line
	Path string // of the field, such as "installs[0].channel", or empty
	Err  error
}

func (e *Error) Error() string {
	var b strings.Builder
	switch {
	case e.File != "" && e.Line > 0:
		fmt.Fprintf(&b, "%s:%d: ", e.File, e.Line)
	case e.File != "":
		b.WriteString(e.File + ": ")
	case e.Line > 0:
		fmt.Fprintf(&b, "line %d: ", e.Line)
	}
	if e.Path != "" {
		b.WriteString(e.Path + ": ")
	}
	return b.String() + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// under puts a field's name, or an index in brackets, before the path.
func (e *Error) under(step string) *Error {
	if e.Path != "" && e.Path[0] != '[' {
		step += "."
	}
	e.Path = step + e.Path
	return e
}

// in names the file, and returns e as an error that is nil if e is.
func (e *Error) in(file string) error {
	if e == nil {
		return nil
	}
	e.File = file
	return e
}

// Text returns a file's content as UTF-8 with no byte-order mark. Bytes that
// are not text are an error, since any guess at them could be wrong.
func Text(name string, data []byte) (string, error) {
	data, err := toUTF8(name, data)
	return string(data), err
}

func toUTF8(name string, data []byte) ([]byte, error) {
	if HasByteOrderMark(data) {
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return nil, &Error{File: name, Err: err}
		}
	}
	if !utf8.Valid(data) {
		line := 1
		for text := range bytes.Lines(data) {
			if !utf8.Valid(text) {
				break
			}
			line++
		}
		return nil, &Error{File: name, Line: line, Err: errNotText}
	}
	return data, nil
}

var errNotText = errors.New("this is not UTF-8 text: save the file as UTF-8")

// HasByteOrderMark reports whether data starts with the mark of UTF-8 or UTF-16.
func HasByteOrderMark(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) ||
		bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// Parse returns the documents of a file as a list, less the empty ones.
func Parse(name string, data []byte) (Value, error) {
	return new(Parser).Parse(name, 1, bytes.Clone(data))
}

// Parser parses one input after another in the same memory.
type Parser struct{ tree tree }

// Parse is like the function Parse, for a part of a file that starts at
// firstLine. The result points into data, since a copy would be a third of all
// that a load allocates: it is valid until data changes, or the next call.
func (p *Parser) Parse(name string, firstLine int, data []byte) (Value, error) {
	data, err := toUTF8(name, data)
	if err == nil {
		text := unsafe.String(unsafe.SliceData(data), len(data))
		err = p.parse(name, text, firstLine).withHint(text).in(name)
	}
	if fault := (*Error)(nil); errors.As(err, &fault) {
		if fault.Line > 0 {
			fault.Line += firstLine - 1
		}
		return nil, fault
	}
	return Value(p.tree), nil
}

// parse tells the two syntaxes apart by content. YAML would read much broken
// JSON as something else, so it gets no second try at a file named as JSON.
func (p *Parser) parse(name, text string, firstLine int) *Error {
	namedJSON := strings.EqualFold(path.Ext(name), ".json")
	start := strings.TrimLeft(text, " \t\r\n")
	bracketed := start != "" && strings.IndexByte("{[/", start[0]) >= 0
	if !namedJSON && !bracketed {
		return p.tree.readYAML(text, firstLine)
	}
	notJSON := p.tree.readJSON(text, firstLine)
	if notJSON == nil || namedJSON && bracketed || errors.Is(notJSON, ErrLimit) {
		return notJSON
	}
	notYAML := p.tree.readYAML(text, firstLine)
	if notYAML == nil {
		for _, doc := range Value(p.tree).Items() {
			if doc.Kind() != Map && (namedJSON || start[0] == '/') {
				return notJSON
			}
		}
		return nil
	}
	if errors.Is(notYAML, ErrLimit) || !namedJSON && !strings.HasPrefix(strings.TrimLeft(start, "{[ \t\r\n"), `"`) {
		return notYAML
	}
	return notJSON
}
