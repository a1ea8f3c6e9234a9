package fbc

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/tenon-resolver/tenon/internal/decode"
)

var streams = []string{
	"a: 1\n---\nb: |\n  ---\n  c\n--- # d\ne: 2\r\n---\r\nf: 3\n---g: 4\n",
	"\ufeff{\n  \"a\": [\n{},\n{}]\n}\n{\"b\": 1}\r\n\r\n{\"c\": [\n// {}\n{}]}\n{}\n/*\n{}\n{}\n*/",
	"a: 1\n...\n%YAML 1.1\n---\nb: 2\n---\nc: 3",
}

// documents reads data in pieces of some size.
func documents(data []byte, size int) (all []string, pieces int, err error) {
	failed := split("c", bytes.NewReader(data), size, func(piece Piece) bool {
		defer piece.Release()
		pieces++
		if !bytes.HasPrefix(data[piece.Offset:], piece.Data) {
			err = fmt.Errorf("the piece at %d is not there", piece.Offset)
			return false
		}
		var docs decode.Value
		docs, err = new(decode.Parser).Parse("c", piece.Line, piece.Data)
		for _, doc := range docs.Items() {
			all = append(all, fmt.Sprintf("%d: %s", doc.Line(), doc.JSON()))
		}
		return err == nil
	})
	if failed != nil {
		err = failed
	}
	return all, pieces, err
}

func TestSplitKeepsDocumentsWhole(t *testing.T) {
	for _, stream := range streams {
		want, _, _ := documents([]byte(stream), len(stream)+1)
		most := 0
		for size := 4; size <= len(stream); size++ {
			got, pieces, err := documents([]byte(stream), size)
			if most = max(most, pieces); err != nil || !slices.Equal(got, want) {
				t.Errorf("%q in pieces of %d: got %q and the error %v, want %q", stream, size, got, err, want)
			}
		}
		if most < 2 {
			t.Errorf("%q was never split", stream)
		}
	}
}

// FuzzSplit checks that where a file is cut never changes what it means.
func FuzzSplit(f *testing.F) {
	for _, stream := range streams {
		f.Add([]byte(stream), uint8(4))
	}
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		want, _, whole := documents(data, len(data)+1)
		got, _, err := documents(data, int(size)+4)
		// To YAML these end a line too, so they leave line numbers in doubt.
		oddLines := bytes.ContainsAny(bytes.ReplaceAll(data, []byte("\r\n"), nil), "\r\u0085\u2028\u2029")
		if err == nil && whole == nil && !slices.Equal(got, want) && (!oddLines || len(got) != len(want)) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
