package request

import "fmt"

// Error says why a request is refused. Its message starts with the field's name.
type Error struct {
	Kind    ErrorKind
	Message string
}

// ErrorKind is what the edge of the program turns into a status.
type ErrorKind uint8

// The kinds of error.
const (
	Malformed ErrorKind = iota
	NotFound            // it names a catalog that is not served
	OverLimit
)

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error.
func Errorf(kind ErrorKind, format string, args ...any) error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

func malformed(format string, args ...any) error { return Errorf(Malformed, format, args...) }
