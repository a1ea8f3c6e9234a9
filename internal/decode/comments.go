package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/tidwall/jsonc"
)

// commentBlanker turns the comments and trailing commas of a JSON stream into
// spaces, and drops the indents. The library works on a slice, so it is given some
// lines at a time: no JSON string spans two lines.
type commentBlanker struct {
	text    bufio.Reader
	atLeast int          // bytes to give the library at a time
	pending bytes.Buffer // read, and not yet blanked
	ready   bytes.Buffer // blanked, and not yet given out
	err     error
}

func (b *commentBlanker) reset(text io.Reader) {
	b.text.Reset(text)
	b.pending.Reset()
	b.ready.Reset()
	b.atLeast, b.err = 16<<10, nil
}

func (b *commentBlanker) Read(p []byte) (int, error) {
	for b.ready.Len() == 0 {
		if b.err != nil {
			return 0, b.err
		}
		b.blankMore()
	}
	return b.ready.Read(p)
}

func (b *commentBlanker) blankMore() {
	// Doubling what is pending keeps a long comment from taking quadratic time.
	for enough := b.pending.Len() + max(b.atLeast, b.pending.Len()); b.err == nil && b.pending.Len() < enough; {
		b.err = b.readLine()
	}
	endLinesAtCR(b.pending.Bytes())
	b.ready.Reset()
	b.ready.Write(b.pending.Bytes())
	blanked := jsonc.ToJSONInPlace(b.ready.Bytes()) // each byte keeps its offset
	if b.err == nil {
		// What a last comma or an open comment means depends on the next lines.
		blanked = bytes.TrimRight(blanked, ",/* \t\r\n")
	}
	b.pending.Next(len(blanked))
	b.ready.Truncate(min(len(blanked), b.ready.Len()))
}

// readLine adds a line to what is pending, without the indent that is half of most files.
func (b *commentBlanker) readLine() error {
	part, err := b.text.ReadSlice('\n')
	for b.pending.Write(bytes.TrimLeft(part, " ")); errors.Is(err, bufio.ErrBufferFull); b.pending.Write(part) {
		part, err = b.text.ReadSlice('\n')
	}
	return err
}

// endLinesAtCR turns each lone "\r" into "\n", where the library ends a comment.
func endLinesAtCR(text []byte) {
	for at := bytes.IndexByte(text, '\r'); at >= 0; at = bytes.IndexByte(text, '\r') {
		if !bytes.HasPrefix(text[at+1:], newline) {
			text[at] = '\n'
		}
		text = text[at+1:]
	}
}
