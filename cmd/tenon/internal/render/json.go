package render

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// JSON writes m as indented protobuf JSON. Unlike protojson's, its white space
// is the same in every build.
func JSON(w io.Writer, m proto.Message) error {
	return writeJSON(w, m, func(dst *bytes.Buffer, src []byte) error { return json.Indent(dst, src, "", "  ") })
}

// JSONLine writes m as one line of protobuf JSON.
func JSONLine(w io.Writer, m proto.Message) error {
	return writeJSON(w, m, json.Compact)
}

func writeJSON(w io.Writer, m proto.Message, format func(*bytes.Buffer, []byte) error) error {
	data, err := protojson.Marshal(m)
	if err != nil {
		return err
	}
	var formatted bytes.Buffer
	if err := format(&formatted, data); err != nil {
		return err
	}
	formatted.WriteByte('\n')
	_, err = w.Write(escapeQuoted(formatted.Bytes()))
	return err
}

// compact returns a value as JSON, for a line of text.
func compact(value *structpb.Value) string {
	var line strings.Builder
	if err := JSONLine(&line, value); err != nil {
		return "null" // the value is not set
	}
	return strings.TrimSpace(line.String())
}
