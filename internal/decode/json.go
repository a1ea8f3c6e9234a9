package decode

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"
	"regexp"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// jsonReader copies the library's tokens into a tree.
type jsonReader struct {
	tree     tree
	blanker  commentBlanker
	decoder  jsontext.Decoder
	unquoted []byte
	recent   [4096]struct{ written, text string } // by hash

	// The decoder tells offsets, and a Value needs lines.
	offset int64
	line   int32        // at offset
	ahead  bytes.Buffer // what the decoder has read past offset
}

var textSeed = maphash.MakeSeed()

// jsonReaders keeps the buffers of one file for the next.
var jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}

func (r *jsonReader) reset(text io.Reader) {
	r.offset, r.line = 0, 1
	r.ahead.Reset()
	r.blanker.reset(text)
	// The text is valid UTF-8, so the second option only lets an escape that is
	// half a surrogate pair stand for U+FFFD, as in encoding/json.
	r.decoder.Reset(io.TeeReader(&r.blanker, &r.ahead), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// jsonDocuments yields the values of a JSON stream, up to the first fault. The
// stream may have comments and trailing commas.
func jsonDocuments(text io.Reader) iter.Seq2[Value, *Error] {
	return func(yield func(Value, *Error) bool) {
		r := jsonReaders.Get().(*jsonReader)
		defer jsonReaders.Put(r)
		r.reset(text)
		for {
			r.tree = r.tree[:0]
			if err := r.value(node{}, false); errors.Is(err, io.EOF) && len(r.tree) == 0 {
				return
			} else if err != nil {
				yield(nil, r.fault(err))
				return
			}
			if !yield(Value(r.tree), nil) {
				return
			}
		}
	}
}

// lineAt returns the line of an offset, which is not before the last one given.
func (r *jsonReader) lineAt(offset int64) int32 {
	r.line += int32(bytes.Count(r.ahead.Next(int(offset-r.offset)), newline))
	r.offset = offset
	return r.line
}

// value adds the next value as n. That has its key and line already if it is a map's entry.
func (r *jsonReader) value(n node, isEntry bool) (err error) {
	switch r.decoder.PeekKind() {
	case '{':
		n.kind = Map
	case '[':
		n.kind = List
	case '"':
		n.kind = String
	case '0':
		n.kind = Number
	case 't', 'f':
		n.kind = Bool
	}
	if n.kind == String || n.kind == Number || n.kind == Bool {
		n.text, err = r.scalar()
	} else {
		_, err = r.decoder.ReadToken()
	}
	if err != nil {
		return err
	}
	if !isEntry {
		n.line = r.lineAt(r.decoder.InputOffset())
	}
	if n.kind == Map || n.kind == List {
		return r.collection(n)
	}
	n.size = 1
	r.tree = append(r.tree, n)
	return nil
}

// scalar reads the text of a scalar or a key. Most short ones recur, and then share one string.
func (r *jsonReader) scalar() (string, error) {
	const longestShared = 48
	written, err := r.decoder.ReadValue()
	switch {
	case err != nil:
		return "", err
	case len(written) > longestShared:
		return r.text(written), nil
	}
	kept := &r.recent[maphash.Bytes(textSeed, written)%uint64(len(r.recent))]
	if kept.written != string(written) {
		kept.written, kept.text = string(written), r.text(written)
	}
	return kept.text, nil
}

func (r *jsonReader) text(written jsontext.Value) string {
	if written.Kind() != '"' {
		return string(written)
	}
	r.unquoted, _ = jsontext.AppendUnquote(r.unquoted[:0], written) // it mends half a surrogate pair
	return string(r.unquoted)
}

func (r *jsonReader) collection(n node) (err error) {
	if r.decoder.StackDepth() > limits.Nesting {
		return errTooDeep
	}
	at := r.tree.open(n)
	for next := r.decoder.PeekKind(); next != '}' && next != ']'; next = r.decoder.PeekKind() {
		var child node
		if n.kind == Map {
			if next != '"' {
				break // the fault is in this token, and scalar would read on through a list or a map
			}
			if child.key, err = r.scalar(); err != nil {
				return err
			}
			child.line = r.lineAt(r.decoder.InputOffset())
		}
		if err := r.value(child, n.kind == Map); err != nil {
			return err
		}
	}
	r.tree.close(at)
	_, err = r.decoder.ReadToken()
	return err
}

// jsonQuotation matches where the library's errors quote the text, which may be a secret.
var jsonQuotation = regexp.MustCompile(`^(invalid (?:character|escape sequence|surrogate pair)) .+? (in|at|after) `)

// fault gives an error its line.
func (r *jsonReader) fault(err error) *Error {
	offset := r.decoder.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = max(offset, syntax.ByteOffset)
		cause := jsonQuotation.ReplaceAllString(syntax.Err.Error(), "$1 $2 ")
		if errors.Is(err, io.ErrUnexpectedEOF) {
			cause = "the text ends in the middle of a value"
		}
		err = fmt.Errorf("%w: %s", errInvalidJSON, cause)
	}
	return &Error{Line: int(r.lineAt(offset)), Err: err}
}
