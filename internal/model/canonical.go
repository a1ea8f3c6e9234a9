package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tenon-resolver/tenon/internal/limits"
)

var (
	errNotJSON = errors.New("its value is not JSON")
	errTooDeep = fmt.Errorf("its value is nested more than %d levels deep", limits.Nesting)
)

// canonicalizer checks JSON and respells it in one pass, so that equal values
// have equal bytes and the rest of this package can slice them without a decoder.
// Its zero value is ready, and it reuses its buffers.
type canonicalizer struct {
	in, out  []byte // what is left to read, and what has been written
	unsorted []byte
	members  []member
}

// canonical returns a copy of raw with no white space, one spelling of each
// string, and each object's keys sorted; of equal keys the last is kept. Numbers
// keep their digits. An absent or faulty value is null.
func (c *canonicalizer) canonical(raw []byte) (json.RawMessage, error) {
	if len(raw) == 0 {
		return jsonNull, nil
	}
	c.in, c.out = raw, c.out[:0]
	if err := c.value(0); err != nil {
		return jsonNull, err
	}
	if c.peek(); len(c.in) > 0 {
		return jsonNull, errNotJSON
	}
	return bytes.Clone(c.out), nil
}

// peek skips white space, and returns the next byte or 0.
func (c *canonicalizer) peek() byte {
	for i, b := range c.in {
		if b != ' ' && b != '\n' && b != '\t' && b != '\r' {
			c.in = c.in[i:]
			return b
		}
	}
	c.in = nil
	return 0
}

// take copies the next byte if it is b.
func (c *canonicalizer) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.in, c.out = c.in[1:], append(c.out, b)
	return true
}

func (c *canonicalizer) value(depth int) error {
	switch first := c.peek(); {
	case first == '"':
		return c.text()
	case first != '{' && first != '[':
		return c.literal()
	case depth == limits.Nesting:
		return errTooDeep
	case first == '{':
		return c.object(depth + 1)
	}
	c.take('[')
	for n := 0; !c.take(']'); n++ {
		if n > 0 && !c.take(',') {
			return errNotJSON
		}
		if err := c.value(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func (c *canonicalizer) literal() error {
	token := c.in[:literalLength(c.in)]
	if s := string(token); s != "true" && s != "false" && s != "null" && !json.Valid(token) {
		return errNotJSON
	}
	c.in, c.out = c.in[len(token):], append(c.out, token...)
	return nil
}

func (c *canonicalizer) text() error {
	in, plain, seen := c.in, true, byte(0)
	end := 1
	for ; end < len(in) && in[end] != '"'; end++ {
		seen |= in[end]
		if in[end] < ' ' {
			return errNotJSON
		}
		if in[end] == '\\' && end+1 < len(in) {
			end++
			plain = plain && (in[end] == '"' || in[end] == '\\' || in[end] == 'n')
		}
	}
	if end == len(in) {
		return errNotJSON
	}
	token := in[:end+1]
	c.in = in[end+1:]
	if !plain || seen >= utf8.RuneSelf && !utf8.Valid(token) {
		var s string
		if json.Unmarshal(token, &s) != nil {
			return errNotJSON
		}
		token = quote(s)
	}
	c.out = append(c.out, token...)
	return nil
}

func (c *canonicalizer) object(depth int) error {
	start, sorted := len(c.out), true
	c.take('{')
	for last := []byte(nil); !c.take('}'); {
		if last != nil && !c.take(',') {
			return errNotJSON
		}
		keyStart := len(c.out)
		if c.peek() != '"' || c.text() != nil {
			return errNotJSON
		}
		key := c.out[keyStart:]
		sorted, last = sorted && bytes.Compare(last, key) < 0, key
		if !c.take(':') {
			return errNotJSON
		}
		if err := c.value(depth); err != nil {
			return err
		}
	}
	if !sorted {
		c.sortObject(start)
	}
	return nil
}

// sortObject sorts the object at the end of the output.
func (c *canonicalizer) sortObject(start int) {
	c.unsorted = append(c.unsorted[:0], c.out[start:]...)
	c.members = appendMembers(c.members[:0], c.unsorted)
	slices.Reverse(c.members)
	slices.SortStableFunc(c.members, func(a, b member) int { return bytes.Compare(a.key, b.key) })
	c.out = appendObject(c.out[:start], slices.CompactFunc(c.members, func(a, b member) bool { return bytes.Equal(a.key, b.key) }))
}
