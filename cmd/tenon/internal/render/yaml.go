package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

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
	decoder := json.NewDecoder(bytes.NewReader(jsonText))
	decoder.UseNumber()
	node, err := readNode(decoder)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(node); err != nil {
		return err
	}
	if err := encoder.Close(); err != nil {
		return err
	}
	_, err = w.Write(escapeQuoted(out.Bytes()))
	return err
}

func readNode(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.MappingNode}
		if token == '[' {
			node.Kind = yaml.SequenceNode
		}
		for decoder.More() {
			child, err := readNode(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err := decoder.Token()
		return node, err
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: token, Style: stringStyle(token)}, nil
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}, nil
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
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
