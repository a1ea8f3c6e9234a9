// Package jsonvalue reads the values of properties and constraints. Canonical
// checks a value; all else here takes only what Canonical has returned.
package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// Null is the value of what is absent.
var Null = json.RawMessage("null")

var (
	errNotJSON = errors.New("its value is not JSON")
	errTooDeep = fmt.Errorf("its value is nested more than %d levels deep", limits.Nesting)
)

// Canonical returns a copy of raw in which equal values have equal bytes: it has
// no white space, one spelling of each string, and sorted keys, with the last of
// equal keys kept. An absent or faulty value is null.
//
// This is not RFC 8785, which would turn the version 4.10 into 4.1: numbers keep
// their digits. Catalogs' digests cover these bytes, so the form cannot change.
func Canonical(raw []byte) (json.RawMessage, error) {
	if len(raw) == 0 {
		return Null, nil
	}
	d := newDecoder(raw)
	defer decoders.Put(d)
	d.out = d.out[:0]
	if err := d.copyValue(); errors.Is(err, errTooDeep) {
		return Null, err
	} else if _, end := d.ReadToken(); err != nil || !errors.Is(end, io.EOF) {
		return Null, errNotJSON
	}
	return bytes.Clone(d.out), nil
}

// decoder is a jsontext.Decoder with buffers that are worth using again.
type decoder struct {
	jsontext.Decoder
	in            bytes.Buffer
	out, unquoted []byte
}

var (
	decoders = sync.Pool{New: func() any { return new(decoder) }}
	lenient  = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

func newDecoder(data []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.in = *bytes.NewBuffer(data)
	d.Reset(&d.in, lenient...)
	return d
}

// copyValue adds the next value to d.out, in canonical form.
func (d *decoder) copyValue() error {
	kind := d.PeekKind()
	if kind != '{' && kind != '[' {
		scalar, err := d.ReadValue()
		if err == nil && kind == '"' {
			d.unquoted, _ = jsontext.AppendUnquote(d.unquoted[:0], scalar) // it mends invalid UTF-8
			d.out = appendQuoted(d.out, d.unquoted)
		} else {
			d.out = append(d.out, scalar...)
		}
		return err
	}
	if d.StackDepth() == limits.Nesting {
		return errTooDeep
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	// Write the parts one after another, then join them, and move that over them.
	start, parts := len(d.out), make([]json.RawMessage, 0, 8)
	for next := d.PeekKind(); next != '}' && next != ']'; next = d.PeekKind() {
		from := len(d.out)
		if err := d.copyValue(); err != nil {
			return err
		}
		parts = append(parts, d.out[from:])
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	end := len(d.out)
	if kind == '[' {
		d.out = appendList(d.out, parts)
	} else {
		d.out = appendObject(d.out, sortMembers(appendMembers(make([]member, 0, 4), parts)))
	}
	d.out = append(d.out[:start], d.out[end:]...)
	return nil
}

// sortMembers sorts by key, and keeps the last of equal keys.
func sortMembers(members []member) []member {
	slices.Reverse(members)
	slices.SortStableFunc(members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
	return slices.CompactFunc(members, func(a, b member) bool { return bytes.Equal(a.key, b.key) })
}
