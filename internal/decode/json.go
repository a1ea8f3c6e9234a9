package decode

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// jsonReader copies the library's tokens into a tree.
type jsonReader struct {
	tree    tree
	blanker commentBlanker
	decoder jsontext.Decoder
	recent  [512]string // by hash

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
			first, err := r.decoder.ReadToken()
			if errors.Is(err, io.EOF) {
				return
			} else if err == nil {
				err = r.value(first, node{line: r.lineAt(r.decoder.InputOffset())})
			}
			if err != nil {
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

// value adds the value that starts with first as n, which has its key and line already.
func (r *jsonReader) value(first jsontext.Token, n node) error {
	switch first.Kind() {
	case '{':
		n.kind = Map
		return r.collection(n, '}')
	case '[':
		n.kind = List
		return r.collection(n, ']')
	case '"':
		n.kind = String
	case '0':
		n.kind = Number
	case 't', 'f':
		n.kind = Bool
	}
	n.size, n.text = 1, r.text(first)
	r.tree = append(r.tree, n)
	return nil
}

// text returns a token's text. Most recur, and then share one string.
func (r *jsonReader) text(token jsontext.Token) string {
	text := token.String()
	kept := &r.recent[maphash.String(textSeed, text)%uint64(len(r.recent))]
	if *kept != text {
		*kept = strings.Clone(text)
	}
	return *kept
}

func (r *jsonReader) collection(n node, end jsontext.Kind) error {
	if r.decoder.StackDepth() > limits.Nesting {
		return errTooDeep
	}
	at := r.tree.open(n)
	for {
		token, err := r.decoder.ReadToken()
		if err != nil {
			return err
		}
		if token.Kind() == end {
			r.tree.close(at)
			return nil
		}
		child := node{line: r.lineAt(r.decoder.InputOffset())}
		if n.kind == Map {
			child.key = r.text(token)
			if token, err = r.decoder.ReadToken(); err != nil {
				return err
			}
		}
		if err := r.value(token, child); err != nil {
			return err
		}
	}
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
