package decode

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// Kind is the shape of a Value.
type Kind uint8

// The kinds of Value. What is absent is Null.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "a boolean", "a number", "text", "a list", "a map"}[k]
}

type flags uint8

const (
	plain    flags = 1 << iota // a YAML scalar with no quotes, which YAML 1.1 may read otherwise
	plainKey                   // the same of its key
	merged                     // a map's entry that a merge key brought
	hidden                     // a map's entry that loses to another of the same key
	repeated                   // a map's entry whose key was written before
)

type node struct {
	key   string // in its map
	text  string // of a scalar
	size  int32  // how many nodes it spans, itself included
	line  int32
	kind  Kind
	flags flags
}

// Value is a JSON or YAML value: its own node, then those of all that it
// holds. The nil Value is one that is absent.
type Value []node

// Kind returns v's shape.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Null
	}
	return v[0].kind
}

func (v Value) isScalar() bool { return v.Kind() == Bool || v.Kind() == Number || v.Kind() == String }

// Line returns the line that v, or its key, starts on; 0 if v is absent.
func (v Value) Line() int {
	if len(v) == 0 {
		return 0
	}
	return int(v[0].line)
}

// Is reports whether v is a scalar written as text.
func (v Value) Is(text string) bool { return v.Text() == text }

// Text returns a scalar as it was written, so 4.10 is "4.10"; for anything
// else it returns "".
func (v Value) Text() string {
	if v.Kind() == Null {
		return ""
	}
	return v[0].text
}

// children yields all that v holds directly, hidden entries too.
func (v Value) children(yield func(Value) bool) {
	for i := 1; i < len(v); {
		end := i + int(v[i].size)
		if !yield(v[i:end]) {
			return
		}
		i = end
	}
}

// Len counts the items of a list or the entries of a map.
func (v Value) Len() int {
	n := 0
	for child := range v.children {
		if child[0].flags&hidden == 0 {
			n++
		}
	}
	return n
}

// Items yields the items of a list, and nothing for any other kind.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() == List {
			v.children(yield)
		}
	}
}

// Fields yields the entries of a map, and nothing for any other kind. Of two
// with one key, the last wins.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Map {
			return
		}
		for entry := range v.children {
			if entry[0].flags&hidden == 0 && !yield(entry[0].key, entry) {
				return
			}
		}
	}
}

// Get returns the value of a key in a map, or nil.
func (v Value) Get(key string) Value {
	for name, entry := range v.Fields() {
		if name == key {
			return entry
		}
	}
	return nil
}

func (v Value) errorf(format string, args ...any) *Error {
	return &Error{Line: v.Line(), Err: fmt.Errorf(format, args...)}
}

// mismatch never quotes v, which may be a secret in the wrong place.
func (v Value) mismatch(want string) *Error {
	return v.errorf("expected %s, found %s", want, v.Kind())
}

// tree is a Value that is being parsed.
type tree []node

// open adds a list or map, and returns its position for close.
func (t *tree) open(n node) int {
	*t = append(*t, n)
	return len(*t) - 1
}

// close ends the list or map at a position, and settles which entries count.
func (t tree) close(at int) {
	v := Value(t[at:])
	v[0].size = int32(len(v))
	if v[0].kind != Map {
		return
	}
	entries := make([]int, 0, 16)
	for i := 1; i < len(v); i += int(v[i].size) {
		if v[i].flags&hidden == 0 {
			entries = append(entries, i)
		}
	}
	slices.SortFunc(entries, func(a, b int) int { return cmp.Or(strings.Compare(v[a].key, v[b].key), a-b) })
	var last *node
	for _, i := range entries {
		last = winner(last, &v[i])
	}
}

// winner returns later, unless the two entries have one key. Then it returns the one
// that counts, and hides the other. The later wins, except that what is merged loses
// to what is written.
func winner(earlier, later *node) *node {
	switch {
	case earlier == nil || earlier.key != later.key:
		return later
	case earlier.flags&merged != 0:
	case later.flags&merged != 0:
		later.flags |= hidden
		return earlier
	default:
		later.flags |= repeated
	}
	earlier.flags |= hidden
	return later
}
