package manifest

import "bytes"

// Nearly all the bytes of real bundles are the schemas in CRDs, which no plan
// needs, and parsing YAML is slow. So a schema is cut out by its indentation
// before the parser sees the file.

const (
	schemaKey = "openAPIV3Schema"
	// cutMark stands in for a schema. Its brackets make it an error in flow
	// style, where indentation means nothing.
	cutMark = "cut[by tenon]"
)

// Skim is Read, except that the schemas of CRDs may be missing from the result,
// and a fault within one may go unseen.
func (r *Reader) Skim(name string, data []byte) ([]Object, error) {
	if objects, ok := r.skim(name, data); ok {
		return objects, nil
	}
	return r.Read(name, data)
}

// skim succeeds only if each cut proves to be where a CRD has its schema.
func (r *Reader) skim(name string, data []byte) ([]Object, bool) {
	var cuts int
	if r.short, cuts = cutSchemas(r.short[:0], data); cuts == 0 {
		return nil, false
	}
	objects, err := r.Read(name, r.short)
	for _, o := range objects {
		if !o.isCRD() {
			continue
		}
		spec := o.Value.Get("spec")
		if spec.Get("validation").Get(schemaKey).Is(cutMark) {
			cuts--
		}
		for _, version := range spec.Get("versions").Items() {
			if version.Get("schema").Get(schemaKey).Is(cutMark) {
				cuts--
			}
		}
	}
	return objects, err == nil && cuts == 0
}

// cutSchemas appends data to dst with a mark in place of each schema, and
// counts the marks. It gives up, with none, on whatever it is not sure of.
func cutSchemas(dst, data []byte) ([]byte, int) {
	cuts, key := 0, []byte(schemaKey+":")
	for rest := data; ; cuts++ {
		at := bytes.Index(rest, key)
		if at < 0 {
			if cuts == 0 || hasRareLineBreak(data) {
				return dst, 0
			}
			return append(dst, rest...), cuts
		}
		start := bytes.LastIndexByte(rest[:at], '\n') + 1
		after, below := cutLine(rest[at+len(key):])
		after = bytes.TrimSpace(after)
		if indentation(rest[start:]) != at-start || len(after) > 0 && string(after) != "{}" ||
			bytes.Contains(rest[:at], []byte(cutMark)) {
			return dst, 0
		}
		dst = append(append(dst, rest[:at+len(key)]...), " "+cutMark+"\n"...)
		var ok bool
		if rest, ok = skipBlock(below, at-start); !ok {
			return dst, 0
		}
	}
}

// hasRareLineBreak reports whether YAML ends a line anywhere but at "\n".
func hasRareLineBreak(data []byte) bool {
	if n := bytes.Count(data, []byte("\r")); n > 0 && n != bytes.Count(data, []byte("\r\n")) {
		return true
	}
	return bytes.Contains(data, []byte("\u0085")) || bytes.Contains(data, []byte("\u2028")) || bytes.Contains(data, []byte("\u2029"))
}

// skipBlock returns text from its first line that is indented by no more than
// outer. Only quotes and brackets can carry a value across such a line, so it
// follows the text just closely enough to tell where those open.
func skipBlock(text []byte, outer int) (rest []byte, ok bool) {
	parent := outer   // the column of the last key or dash
	inScalar := false // deeper lines continue a scalar, and have no syntax
	for len(text) > 0 {
		column := indentation(text)
		line, below := cutLine(text[column:])
		switch {
		case len(line) == 0 || line[0] == '\r' || line[0] == '#' || inScalar && column > parent:
			text = below
			continue
		case line[0] == '\t':
			return nil, false
		case column <= outer:
			return text, true
		}
		// Dashes, a key and a value may follow each other on the line.
		start := len(text)
		text, inScalar = text[column:], false
		for len(text) > 0 && text[0] != '\n' {
			column, size := start-len(text), 0
			switch c := text[0]; {
			case c == ' ' || c == '\t' || c == '\r':
				size = 1
			case c == '-' && endsToken(text[1:]):
				parent, size = column, 1
			case c == '#':
				size = lineSize(text)
			case c == '|' || c == '>':
				inScalar, size = true, lineSize(text)
			case c == '&' || c == '!' || c == '*' || (c == '?' || c == ':') && endsToken(text[1:]):
				return nil, false
			default:
				if size = scalarSize(text); size == 0 {
					return nil, false
				}
				size += indentation(text[size:])
				if size < len(text) && text[size] == ':' {
					parent, size = column, size+1
				} else {
					inScalar = true
				}
			}
			text = text[size:]
		}
		text = text[min(1, len(text)):]
	}
	return nil, true
}

// scalarSize returns the length of the key or value that text starts with: to
// its closing quote or bracket, or else to a colon or the end of the line. It
// returns 0 if it cannot tell.
func scalarSize(text []byte) int {
	switch text[0] {
	case '"', '\'':
		return quotedSize(text)
	case '[', '{':
		return flowSize(text)
	}
	for i, c := range text {
		switch {
		case c > ':':
		case c == '\n', c == ':' && endsToken(text[i+1:]), c == '#' && (text[i-1] == ' ' || text[i-1] == '\t'):
			return i
		}
	}
	return len(text)
}

func quotedSize(text []byte) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && bytes.HasPrefix(text[i:], []byte("''")):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return 0
}

// flowSize handles a list or map in brackets that has no comment, anchor or
// tag, and quotes only where a value starts.
func flowSize(text []byte) int {
	depth, atStart := 0, true
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
		case '[', '{':
			depth, atStart = depth+1, true
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case ',':
			atStart = true
		case ':':
			atStart = endsToken(text[i+1:])
		case '"', '\'':
			size := quotedSize(text[i:])
			if !atStart || size == 0 {
				return 0
			}
			i, atStart = i+size-1, false
		case '#', '&', '!', '*', '?':
			return 0
		default:
			atStart = false
		}
	}
	return 0
}

func endsToken(text []byte) bool {
	return len(text) == 0 || text[0] == ' ' || text[0] == '\n' || text[0] == '\r' || text[0] == '\t'
}

func indentation(text []byte) int {
	n := 0
	for len(text)-n >= 8 && string(text[n:n+8]) == "        " {
		n += 8
	}
	for n < len(text) && text[n] == ' ' {
		n++
	}
	return n
}

func lineSize(text []byte) int {
	line, _ := cutLine(text)
	return len(line)
}

func cutLine(text []byte) (line, below []byte) {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}
