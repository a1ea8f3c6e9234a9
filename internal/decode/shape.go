package decode

// Shape reads fields of known kinds from a file's values, and keeps the first
// fault, so that its user checks once.
type Shape struct {
	File  string
	fault *Error
}

// Err returns the first fault, or nil.
func (s *Shape) Err() error { return s.fault.in(s.File) }

// Failf records a fault in v.
func (s *Shape) Failf(v Value, format string, args ...any) {
	s.fail(v, v.errorf(format, args...))
}

func (s *Shape) fail(v Value, err *Error) {
	if s.fault != nil {
		return
	}
	if len(v) > 0 && v[0].key != "" {
		err = err.under(pathKey(v[0].key))
	}
	s.fault = err
}

// Text returns the text of v, which must be a scalar or absent.
func (s *Shape) Text(v Value) string {
	if v.Kind() == List || v.Kind() == Map {
		s.fail(v, v.mismatch("text"))
	}
	return v.Text()
}

// Need returns the text of a key that a map must have.
func (s *Shape) Need(v Value, key string) string {
	text := s.Text(s.Map(v).Get(key))
	if text == "" {
		s.Failf(v, "%s is missing", key)
	}
	return text
}

// Texts returns the texts of v, which must be a list of scalars or absent.
func (s *Shape) Texts(v Value) []string {
	var texts []string
	for item := range s.List(v).Items() {
		if text := s.Text(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// List returns v, which must be a list or absent.
func (s *Shape) List(v Value) Value { return s.expect(v, List) }

// Map returns v, which must be a map or absent.
func (s *Shape) Map(v Value) Value { return s.expect(v, Map) }

func (s *Shape) expect(v Value, kind Kind) Value {
	if v.Kind() == kind {
		return v
	}
	if v.Kind() != Null {
		s.fail(v, v.mismatch(kind.String()))
	}
	return nil
}
