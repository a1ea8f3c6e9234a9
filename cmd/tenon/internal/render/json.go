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
func JSON(w io.Writer, m proto.Message) error { return writeMessage(w, m, "  ") }

// JSONLine writes m as one line of protobuf JSON.
func JSONLine(w io.Writer, m proto.Message) error { return writeMessage(w, m, "") }

// JSONDocuments writes a stream of JSON documents, indented as opm writes them.
func JSONDocuments(w io.Writer, documents []json.RawMessage) error {
	for _, document := range documents {
		if err := writeJSON(w, document, "    "); err != nil {
			return err
		}
	}
	return nil
}

func writeMessage(w io.Writer, m proto.Message, indent string) error {
	data, err := protojson.Marshal(m)
	if err != nil {
		return err
	}
	return writeJSON(w, data, indent)
}

// writeJSON puts data on one line if there is no indent.
func writeJSON(w io.Writer, data []byte, indent string) (err error) {
	var formatted bytes.Buffer
	if indent == "" {
		err = json.Compact(&formatted, data)
	} else {
		err = json.Indent(&formatted, bytes.TrimSpace(data), "", indent)
	}
	if err != nil {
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
