package decode

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/tenon-resolver/tenon/internal/limits"
)

// What aliases may add, so that a small file cannot fill the memory. In a
// stream, each aliasPeriod bytes of documents earn the whole allowance back.
const (
	aliasValues = 250_000
	aliasBytes  = 16 << 20
	aliasPeriod = 256 << 10
)

var errAliasGrowth = fmt.Errorf("YAML aliases grow %w of %d values or %d MiB", ErrLimit, aliasValues, aliasBytes>>20)

// yamlReader copies the library's nodes into a tree, expanding aliases and
// merge keys.
type yamlReader struct {
	tree    tree
	inAlias bool
	// What aliases have used of their allowance.
	values, bytes int64
}

// The library drops the first character of some lines if a U+FEFF in the text
// happens to start its buffer. So it is given a noncharacter in its place, which
// Unicode sets aside for such uses.
const (
	byteOrderMark = '\ufeff'
	markStandIn   = '\ufdd0'
)

func newYAMLDecoder(text io.Reader) *yaml.Decoder {
	hideMarks := runes.Map(func(c rune) rune {
		if c == byteOrderMark {
			return markStandIn
		}
		return c
	})
	return yaml.NewDecoder(transform.NewReader(text, transform.Chain(unicode.BOMOverride(transform.Nop), hideMarks)))
}

// scalarText returns a scalar's text as the file has it.
func scalarText(y *yaml.Node) string {
	return strings.ReplaceAll(y.Value, string(markStandIn), string(byteOrderMark))
}

// yamlDocuments yields the documents of a YAML stream, up to the first fault.
func (f File) yamlDocuments(text *textReader) iter.Seq2[Value, *Error] {
	return func(yield func(Value, *Error) bool) {
		var r yamlReader
		decoder := newYAMLDecoder(text)
		for lastGood := 1; ; {
			var doc yaml.Node
			if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(nil, f.yamlSyntaxError(err, lastGood))
				return
			}
			lastGood = doc.Line
			if !f.keptWhole {
				r.restoreAllowance(text.documentSize())
			}
			r.tree = r.tree[:0]
			root := doc.Content[0]
			fault := r.value(root, node{line: int32(root.Line)}, 0)
			if !yield(Value(r.tree), fault) || fault != nil {
				return
			}
		}
	}
}

func (r *yamlReader) restoreAllowance(bytesRead int64) {
	r.values = max(0, r.values-bytesRead*aliasValues/aliasPeriod)
	r.bytes = max(0, r.bytes-bytesRead*aliasBytes/aliasPeriod)
}

// follow returns what y stands for, and counts it if an alias led there. The
// caller restores r.inAlias when it is done with the result.
func (r *yamlReader) follow(y *yaml.Node, depth int) (*yaml.Node, *Error) {
	line := y.Line
	if y.Kind == yaml.AliasNode {
		y, r.inAlias = y.Alias, true
	}
	if r.inAlias {
		r.values++
		r.bytes += int64(len(y.Value))
	}
	switch {
	case r.values > aliasValues || r.bytes > aliasBytes:
		return nil, &Error{Line: line, Err: errAliasGrowth}
	case depth >= limits.Nesting && y.Kind != yaml.ScalarNode:
		return nil, &Error{Line: line, Err: errTooDeep}
	}
	return y, nil
}

// value adds y as n, which has its key and line already.
func (r *yamlReader) value(y *yaml.Node, n node, depth int) *Error {
	defer func(was bool) { r.inAlias = was }(r.inAlias)
	y, err := r.follow(y, depth)
	if err != nil {
		return err
	}
	switch y.Kind {
	case yaml.MappingNode:
		n.kind = Map
		at := r.tree.open(n)
		if err := r.entries(y, depth+1); err != nil {
			return err
		}
		r.tree.close(at)
	case yaml.SequenceNode:
		n.kind = List
		at := r.tree.open(n)
		for _, item := range y.Content {
			if err := r.value(item, node{line: int32(item.Line)}, depth+1); err != nil {
				return err
			}
		}
		r.tree.close(at)
	default:
		if err := n.setScalar(y); err != nil {
			return err
		}
		r.tree = append(r.tree, n)
	}
	return nil
}

func (r *yamlReader) entries(y *yaml.Node, depth int) *Error {
	for i := 0; i+1 < len(y.Content); i += 2 {
		was := r.inAlias
		key, err := r.follow(y.Content[i], depth)
		r.inAlias = was
		switch {
		case err != nil:
		case key.Kind != yaml.ScalarNode:
			err = &Error{Line: key.Line, Err: errors.New("a key must be text, not a list or a map (is this a template?)")}
		case key.Tag == "!!merge" && key.Value == "<<":
			err = r.merge(y.Content[i+1], depth)
		default:
			n := node{key: scalarText(key), line: int32(y.Content[i].Line)}
			if key.Style == 0 {
				n.flags = plainKey
			}
			err = r.value(y.Content[i+1], n, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// merge adds the entries of a map, or of a list of maps of which the first wins.
func (r *yamlReader) merge(y *yaml.Node, depth int) *Error {
	sources := []*yaml.Node{y}
	if y.Kind == yaml.SequenceNode {
		sources = y.Content
	}
	for i := len(sources) - 1; i >= 0; i-- {
		at := len(r.tree)
		if err := r.value(sources[i], node{}, depth); err != nil {
			return err
		}
		if r.tree[at].kind != Map {
			return &Error{Line: y.Line, Err: errors.New("<< merges only a map or a list of maps")}
		}
		for entry := range Value(r.tree[at:]).children {
			entry[0].flags |= merged
		}
		r.tree = append(r.tree[:at], r.tree[at+1:]...)
	}
	return nil
}

func (n *node) setScalar(y *yaml.Node) *Error {
	n.size, n.kind, n.text = 1, String, scalarText(y)
	switch tagged := y.Style&yaml.TaggedStyle != 0; {
	case y.Style == 0, tagged && (y.Tag == "!!int" || y.Tag == "!!float" || y.Tag == "!!bool" || y.Tag == "!!null"):
		n.kind, n.flags = plainKind(n.text), n.flags|plain
	case tagged && y.Tag == "!!binary":
		data, err := base64.StdEncoding.DecodeString(y.Value)
		if err != nil {
			return &Error{Line: y.Line, Err: errors.New("a !!binary value is not base64")}
		}
		n.text = string([]rune(string(data))) // each stray byte becomes U+FFFD
	}
	return nil
}

// plainKind reads an unquoted scalar as JSON would where it can: 0x1F and yes
// stay text.
func plainKind(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if isJSONNumber(text) {
		return Number
	}
	return String
}
