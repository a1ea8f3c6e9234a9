package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/internal/batch"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/limits"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// itemReader reads a batch, holding one line at a time.
type itemReader struct {
	path   string
	in     *bufio.Reader
	number int
	begun  bool
}

var (
	arrayStart = regexp.MustCompile(`^\s*\[\s*([{\]]|$)`)
	errArray   = errors.New("this is a JSON array, but a batch has one item on each line: convert it with jq -c '.[]'")
)

func newItemReader(path string, r io.Reader) *itemReader {
	return &itemReader{path: path, in: bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)}
}

// next returns the next item or, for a line that is none, its answer. After the
// last line it returns io.EOF.
func (r *itemReader) next() (*tenonv1.ResolveBatchRequest, *tenonv1.ResolveBatchResponse, error) {
	line, err := r.line()
	if err != nil {
		return nil, nil, err
	}
	first := !r.begun
	r.begun = true
	if first && arrayStart.Match(line) && !json.Valid(line) {
		// Its other lines would each fail, but for one without a comma.
		return nil, nil, fmt.Errorf("%s: %w", inputName(r.path), errArray)
	}
	item, name := &tenonv1.ResolveBatchRequest{}, r.place()
	if arrayStart.Match(line) {
		err = status.Errorf(codes.InvalidArgument, "%s: %v", name, errArray)
	} else if string(bytes.TrimSpace(line)) == "{" {
		err = status.Errorf(codes.InvalidArgument, "%s: each item must be on one line, as jq -c prints it", name)
	} else if len(line) > limits.RequestBytes {
		err = tooLarge(name)
	} else if err = decode.Message(name, line, item); err != nil {
		if fault, ok := errors.AsType[*decode.Error](err); ok {
			fault.Line = 0 // the name has it
		}
		err = status.Error(codes.InvalidArgument, strings.ToValidUTF8(err.Error(), "?"))
	} else if err = checkSize(name, item); err == nil {
		return item, nil, nil
	}
	return nil, batch.Answer(idOf(line), nil, err), nil
}

// place names the latest line.
func (r *itemReader) place() string { return fmt.Sprintf("%s:%d", inputName(r.path), r.number) }

// line returns the next line that is not blank. Of one that is over the limit
// it keeps only enough to tell.
func (r *itemReader) line() ([]byte, error) {
	for {
		r.number++
		var line []byte
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			if part, err = r.in.ReadSlice('\n'); len(line) <= limits.RequestBytes {
				line = append(line, bytes.TrimSuffix(part, []byte("\n"))...)
			}
		}
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, readError(r.path, err)
		case len(line) > limits.RequestBytes || len(bytes.TrimSpace(line)) > 0:
			return line, nil
		case err != nil:
			return nil, err
		}
	}
}

// eachRequest gives use each line of a batch's file: its id or else its place, and
// its request or its fault. It stops at the first error.
func eachRequest(in *inputs, path string, use func(id string, req *tenonv1.ResolveRequest, fault error) error) error {
	file, err := in.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := newItemReader(path, file); ; {
		item, failure, err := lines.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case failure != nil:
			err = use(cmp.Or(failure.Id, lines.place()), nil, errors.New(failure.GetError().GetMessage()))
		case err == nil && item.Request == nil:
			err = use(cmp.Or(item.Id, lines.place()), nil, errors.New(lines.place()+": the request is missing"))
		case err == nil:
			err = use(cmp.Or(item.Id, lines.place()), item.Request, nil)
		}
		if err != nil {
			return err
		}
	}
}

// idOf finds the id of a line that is not an item, if it comes before the fault.
func idOf(line []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(line))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return ""
	}
	for {
		var value json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return ""
		}
		if key == "id" {
			var id string
			if json.Unmarshal(value, &id) != nil && json.Unmarshal(value, new(json.Number)) == nil {
				return string(value)
			}
			return id
		}
	}
}
