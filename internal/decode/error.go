package decode

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// ErrLimit is wrapped by each error for input that is past a limit.
var ErrLimit = errors.New("past the limit")

// ErrTooLarge is the error for what passes MaxDocument.
var ErrTooLarge = fmt.Errorf("its size is %w of %d MiB", ErrLimit, MaxDocument>>20)

var (
	errTooDeep     = fmt.Errorf("nesting is %w of %d levels", ErrLimit, limits.Nesting)
	errNotText     = errors.New("this is not UTF-8 text: save the file as UTF-8")
	errInvalidJSON = errors.New("invalid JSON")
	errInvalidYAML = errors.New("invalid YAML")
)

// Error is a fault at a place in a file.
type Error struct {
	File string // empty if the input has no name
	Line int    // 0 if the fault is in no one line
	Path string // of the field, such as "installs[0].channel", or empty
	Err  error
}

func (e *Error) Error() string {
	var b strings.Builder
	switch {
	case e.File != "" && e.Line > 0:
		fmt.Fprintf(&b, "%s:%d: ", e.File, e.Line)
	case e.File != "":
		b.WriteString(e.File + ": ")
	case e.Line > 0:
		fmt.Fprintf(&b, "line %d: ", e.Line)
	}
	if e.Path != "" {
		b.WriteString(e.Path + ": ")
	}
	return b.String() + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// under puts a field's name, or an index in brackets, before the path.
func (e *Error) under(step string) *Error {
	if e.Path != "" && e.Path[0] != '[' {
		step += "."
	}
	e.Path = step + e.Path
	return e
}

// in names the file, and returns e as an error that is nil if e is.
func (e *Error) in(file string) error {
	if e == nil {
		return nil
	}
	e.File = file
	return e
}
