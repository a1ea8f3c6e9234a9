package jsonvalue

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
)

// Fields reads an object. Keys are matched exactly, null is as
// good as absent, and the first fault is kept in Err.
type Fields struct {
	members []member
	Err     error
}

// ReadFields starts to read value, which should be an object.
func ReadFields(value json.RawMessage) Fields {
	if value[0] != '{' {
		return Fields{Err: fmt.Errorf("want an object, got %s", describe(value))}
	}
	return Fields{members: appendMembers(make([]member, 0, 3), split(make([]json.RawMessage, 0, 8), value))}
}

// Fail records a fault, unless there is one already.
func (f *Fields) Fail(format string, args ...any) {
	if f.Err == nil {
		f.Err = fmt.Errorf(format, args...)
	}
}

// Raw returns the value of key, or nil.
func (f *Fields) Raw(key string) json.RawMessage {
	for _, m := range f.members {
		if m.is(key) && m.value[0] != 'n' {
			return m.value
		}
	}
	return nil
}

// Text returns the value of key as text, or "".
func (f *Fields) Text(key string) string {
	s, err := Text(f.Raw(key))
	if err != nil {
		f.Fail("%s: %w", key, err)
	}
	return s
}

// Need is Text for a key that must have a value.
func (f *Fields) Need(key string) string {
	s := f.Text(key)
	if s == "" {
		f.Fail("%s is missing", key)
	}
	return s
}

// List returns the elements of the list at key.
func (f *Fields) List(key string) []json.RawMessage {
	value := f.Raw(key)
	if value == nil {
		return nil
	}
	if value[0] != '[' {
		f.Fail("%s: want a list, got %s", key, describe(value))
		return nil
	}
	return split(nil, value)
}

// Keep returns the object with only these keys.
func (f *Fields) Keep(keys []string) json.RawMessage {
	return appendObject(nil, slices.DeleteFunc(slices.Clone(f.members), func(m member) bool { return !slices.ContainsFunc(keys, m.is) }))
}

// UnknownKeys returns the keys that are not among known.
func (f *Fields) UnknownKeys(known []string) []string {
	var keys []string
	for _, m := range f.members {
		if !slices.ContainsFunc(known, m.is) {
			keys = append(keys, unquote(m.key))
		}
	}
	return keys
}

// Only fails if there is a key that is not among known.
func (f *Fields) Only(known ...string) {
	if keys := f.UnknownKeys(known); len(keys) > 0 {
		f.Fail("unknown key %q%s", text.Excerpt(keys[0]), text.Hint(keys[0], known))
	}
}

// Text returns a scalar as it was written, so that a bare 4.10 is "4.10".
func Text(value json.RawMessage) (string, error) {
	switch {
	case len(value) == 0 || value[0] == 'n':
		return "", nil
	case value[0] == '"':
		return unquote(value), nil
	case value[0] == '{' || value[0] == '[':
		return "", fmt.Errorf("want text, got %s", describe(value))
	}
	return string(value), nil
}

// describe names the kind of a collection, and shows a scalar.
func describe(value json.RawMessage) string {
	switch value[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case 'n':
		return "nothing"
	}
	return text.Excerpt(string(value))
}
