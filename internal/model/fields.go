package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-resolver/tenon/internal/text"
)

// fields reads an object in canonical JSON. Keys are matched exactly, null is as
// good as absent, and the first fault is kept in err.
type fields struct {
	members []member
	err     error
}

func readFields(value json.RawMessage) fields {
	if value[0] != '{' {
		return fields{err: fmt.Errorf("want an object, got %s", excerpt(value))}
	}
	return fields{members: appendMembers(make([]member, 0, 3), value)}
}

func (f *fields) fail(format string, args ...any) {
	if f.err == nil {
		f.err = fmt.Errorf(format, args...)
	}
}

func (m member) is(key string) bool { return string(m.key[1:len(m.key)-1]) == key }

// raw returns the value of key, or nil.
func (f *fields) raw(key string) json.RawMessage {
	for _, m := range f.members {
		if m.is(key) && m.value[0] != 'n' {
			return m.value
		}
	}
	return nil
}

// text returns the value of key as text, or "".
func (f *fields) text(key string) string {
	s, err := readText(f.raw(key))
	if err != nil {
		f.fail("%s: %w", key, err)
	}
	return s
}

// need is text for a key that must have a value.
func (f *fields) need(key string) string {
	s := f.text(key)
	if s == "" {
		f.fail("%s is missing", key)
	}
	return s
}

// list returns the elements of the list at key.
func (f *fields) list(key string) []json.RawMessage {
	value := f.raw(key)
	if value == nil {
		return nil
	}
	if value[0] != '[' {
		f.fail("%s: want a list, got %s", key, excerpt(value))
		return nil
	}
	return elements(value)
}

// strangers returns the keys that are not among known.
func (f *fields) strangers(known []string) []string {
	var keys []string
	for _, m := range f.members {
		if !slices.ContainsFunc(known, m.is) {
			keys = append(keys, unquote(m.key))
		}
	}
	return keys
}

// only fails if there is a key that is not among known.
func (f *fields) only(known ...string) {
	if keys := f.strangers(known); len(keys) > 0 {
		f.fail("unknown key %q%s", clip(keys[0]), hint(keys[0], known))
	}
}

// api reads the keys group, version and kind.
func (f *fields) api() API {
	api, err := checkedAPI(f.text("group"), f.text("version"), f.text("kind"))
	if err != nil {
		f.fail("%w", err)
	}
	return api
}

func checkedAPI(group, version, kind string) (API, error) {
	api := NewAPI(group, version, kind)
	switch g, v, _ := api.Split(); {
	case version == "":
		return api, errors.New("version is missing")
	case kind == "":
		return api, errors.New("kind is missing")
	case !api.Valid() || g != group || v != version || v == AnyVersion:
		return api, fmt.Errorf("%q is not a group, a version and a kind", clip(string(api)))
	}
	return api, nil
}

// readText returns a scalar as it was written, so that a bare 4.10 is "4.10".
func readText(value json.RawMessage) (string, error) {
	switch {
	case len(value) == 0 || value[0] == 'n':
		return "", nil
	case value[0] == '"':
		return unquote(value), nil
	case value[0] == '{' || value[0] == '[':
		return "", fmt.Errorf("want text, got %s", excerpt(value))
	}
	return string(value), nil
}

// hint completes a message about an unknown word.
func hint(word string, known []string) string {
	if near := text.Nearest(word, slices.Values(known)); near != "" {
		return " (did you mean " + near + "?)"
	}
	return " (want " + text.List(known, "or", len(known)) + ")"
}

// clip shortens a piece of input for a message.
func clip(s string) string { return text.Clip(s, 100) }

// excerpt names the kind of a collection, and shows a scalar.
func excerpt(value json.RawMessage) string {
	switch value[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case 'n':
		return "nothing"
	}
	return clip(string(value))
}
