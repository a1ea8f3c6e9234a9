package render

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// yamlPiece is the most bytes of JSON that the encoder gets at once, if they can be
// split. It keeps some hundred bytes for each value until it is done.
const yamlPiece = 64 << 10

// YAML writes what JSON would, as YAML.
func YAML(w io.Writer, m proto.Message) error {
	data, err := protojson.Marshal(m)
	if err != nil {
		return err
	}
	return writeYAML(w, data)
}

// Document writes a JSON object as one document of a YAML stream.
func Document(w io.Writer, object []byte) error {
	if _, err := io.WriteString(w, "---\n"); err != nil {
		return err
	}
	return writeYAML(w, object)
}

// writeYAML keeps the order of keys and the digits of numbers.
func writeYAML(w io.Writer, jsonText []byte) error {
	return writeInPieces(w, bytes.TrimSpace(jsonText), yamlPiece)
}

func writeInPieces(w io.Writer, value jsontext.Value, piece int) error {
	y := yamlWriter{out: bufio.NewWriter(w), piece: piece}
	if y.splits(value) {
		return cmp.Or(y.writeMembers(value, ""), y.out.Flush())
	}
	node, err := readNode(newDecoder(value))
	if err != nil {
		return err
	}
	return cmp.Or(y.write(node, "", ""), y.out.Flush())
}

// yamlWriter writes a large map or list one member at a time.
type yamlWriter struct {
	out    *bufio.Writer
	piece  int
	dashes int // of the list items that the next line begins
}

func (y *yamlWriter) splits(value jsontext.Value) bool {
	return len(value) > y.piece && (value.Kind() == '{' || value.Kind() == '[') && len(bytes.TrimSpace(value[1:])) > 1
}

func (y *yamlWriter) writeMembers(container jsontext.Value, indent string) error {
	decoder := newDecoder(container)
	_, err := decoder.ReadToken()
	for err == nil && more(decoder) {
		var key *yaml.Node
		var value jsontext.Value
		if container.Kind() == '{' {
			key, err = readNode(decoder)
		}
		if err == nil {
			value, err = decoder.ReadValue()
		}
		if err == nil {
			err = y.writeMember(key, value, indent)
		}
	}
	return err
}

// writeMember writes an entry of a map or, with no key, an item of a list.
func (y *yamlWriter) writeMember(key *yaml.Node, value jsontext.Value, indent string) error {
	alone := func(node *yaml.Node) *yaml.Node {
		if key == nil {
			return &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
		}
		return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, node}}
	}
	if !y.splits(value) {
		node, err := readNode(newDecoder(value))
		if err != nil {
			return err
		}
		return y.write(alone(node), indent, "")
	}
	if key == nil {
		y.dashes++
	} else if err := y.write(alone(&yaml.Node{Kind: yaml.MappingNode}), indent, " {}"); err != nil {
		return err
	}
	if key == nil || value.Kind() == '{' {
		indent += "  "
	}
	return y.writeMembers(value, indent)
}

// write encodes node, and indents its lines. It leaves out a placeholder at the end.
func (y *yamlWriter) write(node *yaml.Node, indent, placeholder string) error {
	var encoded bytes.Buffer
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := cmp.Or(encoder.Encode(node), encoder.Close()); err != nil {
		return err
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(string(escapeQuoted(encoded.Bytes())), placeholder+"\n"), "\n") {
		if line != "" {
			line = indent[2*y.dashes:] + strings.Repeat("- ", y.dashes) + line
		}
		y.dashes = 0
		if _, err := y.out.WriteString(line + "\n"); err != nil {
			return err
		}
	}
	return nil
}

// newDecoder reads value in place.
func newDecoder(value jsontext.Value) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func more(decoder *jsontext.Decoder) bool {
	next := decoder.PeekKind()
	return next != '}' && next != ']'
}

func readNode(decoder *jsontext.Decoder) (*yaml.Node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	switch token.Kind() {
	case '{':
	case '[':
		node.Kind = yaml.SequenceNode
	case '"':
		s := token.String()
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s, Style: stringStyle(s)}, nil
	case '0':
		return &yaml.Node{Kind: yaml.ScalarNode, Value: oldNumber(token.String())}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: token.String()}, nil
	}
	for more(decoder) {
		child, err := readNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.ReadToken()
	return node, err
}

var exponential = regexp.MustCompile(`^(-?\d+)(\.\d+)?([eE])([-+]?)(\d+)$`)

// oldNumber gives a number with an exponent the point and the sign without which
// YAML 1.1 reads it as text.
func oldNumber(number string) string {
	if m := exponential.FindStringSubmatch(number); m != nil {
		return m[1] + cmp.Or(m[2], ".0") + m[3] + cmp.Or(m[4], "+") + m[5]
	}
	return number
}

// oldBooleans are strings in YAML 1.2, but not to kubectl or Helm.
var oldBooleans = []string{"y", "n", "yes", "no", "on", "off"}

// stringStyle quotes every string that some reader would take for something else.
func stringStyle(s string) yaml.Style {
	switch {
	case s == "" || strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && unsafeRune(r) }):
		return yaml.DoubleQuotedStyle
	case s[0] == '{' && !strings.Contains(s, "\n"):
		return yaml.SingleQuotedStyle // JSON reads better without backslashes
	case s[0] != '/' && !unicode.IsLetter(rune(s[0])) || s[0] > unicode.MaxASCII:
		return yaml.DoubleQuotedStyle
	case len(s) <= len("yes") && slices.Contains(oldBooleans, strings.ToLower(s)):
		return yaml.DoubleQuotedStyle
	}
	return 0
}
