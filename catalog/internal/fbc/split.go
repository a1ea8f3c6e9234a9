package fbc

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/decode"
)

// pieceSize is small enough to share one file between cores, and large enough
// that doing so costs nothing.
const pieceSize = 256 << 10

// Piece is a run of whole documents from a file.
type Piece struct {
	File   string
	Offset int64
	Line   int // of its first byte
	Data   []byte
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Release gives back the memory of p.Data.
func (p Piece) Release() { buffers.Put(&p.Data) }

// Split reads a file in pieces, so that a large one is parsed in parallel and
// is never in memory whole. It stops when use returns false.
func Split(name string, r io.Reader, use func(Piece) bool) error {
	return split(name, r, pieceSize, use)
}

func split(name string, r io.Reader, size int, use func(Piece) bool) error {
	piece := Piece{File: name, Line: 1, Data: (*buffers.Get().(*[]byte))[:0]}
	var lastStart func([]byte) int
	for {
		// Doubling keeps the search of one long document linear.
		have := len(piece.Data)
		want := min(have+max(size, have), tree.MaxWhole+1)
		piece.Data = slices.Grow(piece.Data, want-have)
		n, err := io.ReadFull(r, piece.Data[have:want])
		piece.Data = piece.Data[:have+n]
		if len(piece.Data) > tree.MaxWhole {
			return &decode.Error{File: name, Line: piece.Line, Path: "the document", Err: tree.ErrTooLarge}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			use(piece)
			return nil
		} else if err != nil {
			return err
		}
		if lastStart == nil {
			lastStart = boundaryOf(piece.Data)
		}
		cut := lastStart(piece.Data)
		if cut <= 0 {
			continue
		}
		next := Piece{
			File:   name,
			Offset: piece.Offset + int64(cut),
			Line:   piece.Line + bytes.Count(piece.Data[:cut], []byte("\n")),
			Data:   append((*buffers.Get().(*[]byte))[:0], piece.Data[cut:]...),
		}
		if piece.Data = piece.Data[:cut]; !use(piece) {
			return nil
		}
		piece = next
	}
}

// boundaryOf returns the function that finds where the last document starts in
// a part of the file that begins with head.
func boundaryOf(head []byte) func([]byte) int {
	head = bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n")
	switch {
	case decode.HasByteOrderMark(head):
		return func([]byte) int { return 0 } // UTF-16 is read whole
	case bytes.HasPrefix(head, []byte("{")):
		return lastJSONStart
	}
	return lastYAMLStart
}

// lastJSONStart finds a "{" that starts a line after a "}". Within a document a
// comma would stand between them, unless they are commented out.
func lastJSONStart(data []byte) int {
	if comment := bytes.Index(data, []byte("\n/*")); comment >= 0 {
		data = data[:comment]
	}
	for end := len(data); ; {
		if end = bytes.LastIndex(data[:end], []byte("\n{")); end < 0 {
			return 0
		}
		before := bytes.TrimRight(data[:end], " \t\r\n")
		if bytes.HasSuffix(before, []byte("}")) && !bytes.HasPrefix(bytes.TrimSpace(lastLine(before)), []byte("//")) {
			return end + 1
		}
	}
}

func lastLine(data []byte) []byte { return data[bytes.LastIndexByte(data, '\n')+1:] }

// lastYAMLStart finds a "---" line, which always starts a document, unless a
// directive for that document stands before it.
func lastYAMLStart(data []byte) int {
	for end := len(data); ; {
		if end = bytes.LastIndex(data[:end], []byte("\n---")); end < 0 {
			return 0
		}
		after := end + len("\n---")
		if after < len(data) && bytes.IndexByte([]byte(" \r\n"), data[after]) >= 0 && !bytes.HasPrefix(lastLine(data[:end]), []byte("%")) {
			return end + 1
		}
	}
}
